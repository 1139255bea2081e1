"""How well the words of unseen documents tell their links and their places."""

from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import Regularization
from artm_engine.em.inference import infer
from artm_engine.em.simd import Floats
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted
from artm_engine.models.links.settings import KINDS
from artm_engine.regularizers.graphs.base import OnTheta
from artm_engine.regularizers.graphs.neighbours import stored_records

STRANGERS = 10


def theta_from_words(fitted: Fitted, corpus: Corpus, unseen: list[str], workers: Workers) -> Floats:
    """Θ without links and places, and without the modalities `unseen`."""
    state = fitted.delivered
    state = replace(state, weighting=replace(state.weighting, hidden=unseen).for_inference)
    others = fitted.regularizers([*fitted.training_only, *KINDS])
    regularization = Regularization(others, state.n_topics, state.n_background)
    return infer(state, regularization, corpus, fitted.settings.inference_passes, workers).theta


def neighbour_auc(regularizer: OnTheta, fitted: Fitted, corpus: Corpus, theta: Floats) -> float | None:
    """The chance that a document is more like its own neighbours than like another document's."""
    records = regularizer.gather(corpus, stored_records(fitted.state, regularizer.slot), False)
    graph, everyone = regularizer.neighbours(records), regularizer.surroundings(fitted.state, records)
    everyone[: len(corpus)] = theta
    around = graph.total(graph.of_vertices(everyone))
    around = (around if graph.groups is None else graph.of_documents(around, False))[: len(corpus)]
    sums = around.sum(axis=1, keepdims=True)
    if len(rows := np.flatnonzero(sums > 1e-3 * graph.unit)) < 2:
        return None
    rows = np.random.default_rng(0).permutation(rows)
    own, around = np.sqrt(theta[rows]), np.sqrt(around[rows] / sums[rows])
    shifts = range(min(STRANGERS + 1, len(rows)))
    alike = np.concatenate([(own * np.roll(around, shift, axis=0)).sum(axis=1) for shift in shifts])
    n = len(rows)
    return float((rankdata(alike)[:n].mean() - (n + 1) / 2) / (len(alike) - n))
