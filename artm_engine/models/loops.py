"""The pass loop that a model's settings ask for."""

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.gibbs import Sampler
from artm_engine.em.hooks import Regularization
from artm_engine.em.loop import Loop, Online, Plan, keeps_theta
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted
from artm_engine.models.resolved import Resolved


def make_loop(fitted: Fitted, corpus: Corpus, workers: Workers) -> Loop | Sampler:
    """What the state keeps for each document is dropped unless it belongs to these."""
    settings, state = fitted.settings, fitted.state
    plan = _plan(settings)
    if settings.algorithm == "gibbs":
        _claim(fitted, f"{corpus.key} gibbs {sorted(state.weighting.modalities.items())}")
        return Sampler(state, corpus, plan.seed, plan.informed_start, workers)
    regularizers = [each.among(fitted.roster.ids) for each in settings.regularizers]
    regularization = Regularization(regularizers, state.n_topics, state.n_background)
    keeps = keeps_theta(plan, regularization)
    _claim(fitted, f"{corpus.key} {plan.online and (plan.online.size, plan.seed)}" if keeps else "")
    return Loop(state, regularization, corpus, plan, workers)


def _claim(fitted: Fitted, owner: str) -> None:
    if owner != fitted.progress.theta_owner:
        fitted.state.thetas, fitted.state.assignments, fitted.progress.theta_owner = [], [], owner


def _plan(settings: Resolved) -> Plan:
    size = settings.batch_size if settings.algorithm == "online" else None
    return Plan(
        document_passes=settings.document_passes,
        reuse_theta=settings.reuse_theta,
        collapsed=settings.algorithm == "collapsed",
        momentum=settings.momentum,
        online=Online(size, settings.learning_offset, settings.learning_decay) if size else None,
        seed=settings.random_state,
        informed_start=settings.init != "random",
    )
