"""LDA by collapsed Gibbs sampling."""

from artm_engine.em.gibbs.sampler import Sampler as Sampler
