"""The pass loop that a model's settings ask for."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.gibbs.sampler import Sampler
from artm_engine.em.hooks import Regularization
from artm_engine.em.loop import Loop, keeps_theta, loop_for
from artm_engine.em.remote.crew import Cluster
from artm_engine.em.remote.loop import RemoteLoop
from artm_engine.em.remote.needs import obstacle
from artm_engine.em.remote.pieces import share_out
from artm_engine.em.shard import Online, Plan
from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError
from artm_engine.models.fitted import Fitted
from artm_engine.models.fitting.resolved import Resolved


def make_loop(
    fitted: Fitted, corpus: Corpus, workers: Workers, cluster: Cluster | None = None
) -> Loop | Sampler:
    """What the state keeps for each document is dropped unless it belongs to these."""
    settings, state = fitted.settings, fitted.state
    plan = _plan(settings)
    if settings.algorithm == "gibbs":
        _claim(fitted, f"{corpus.key} gibbs {sorted(state.weighting.modalities.items())}")
        return Sampler(state, corpus, plan.seed, plan.informed_start, workers)
    regularizers = [each.among(fitted.roster.ids) for each in settings.regularizers]
    regularization = Regularization(regularizers, state.n_topics, state.n_background)
    keeps = keeps_theta(plan, regularization)
    if cluster and not _obstacle(settings):
        # A fit that has fewer workers than it began with keeps its shares, and so its Θ.
        progress = fitted.progress
        n_shares = max(cluster.size, progress.theta_shares if progress.theta_owner == corpus.key else 0)
        _claim(fitted, corpus.key if keeps else "", n_shares)
        return RemoteLoop(state, regularization, corpus, plan, workers, cluster, share_out(corpus, n_shares))
    _claim(fitted, f"{corpus.key} {plan.online and (plan.online.size, plan.seed)}" if keeps else "")
    return loop_for(workers)(state, regularization, corpus, plan, workers)


@contextmanager
def running(fitted: Fitted, loop: Loop | Sampler) -> Iterator[None]:
    """Within, `fitted.collect` reaches the loop. The state is whole afterwards, unless an error ends it."""
    if not isinstance(loop, Loop):
        yield
        return
    fitted.loop = loop
    try:
        # Whoever takes the passes one by one may stop early.
        with suppress(GeneratorExit):
            yield
        loop.collect()
    finally:
        fitted.loop = None
        loop.close()


def check_distributable(settings: Resolved) -> None:
    if reason := _obstacle(settings):
        raise SettingsError(f"this model cannot be distributed: {reason}; leave out workers and scheduler")


def _obstacle(settings: Resolved) -> str | None:
    if settings.algorithm in ("online", "gibbs"):
        return f"the algorithm {settings.algorithm} changes Φ within a pass"
    name = obstacle(settings.regularizers)
    return name and f"the regularizer {name} needs more of the documents than a worker has"


def _claim(fitted: Fitted, owner: str, n_shares: int = 0) -> None:
    progress = fitted.progress
    if (owner, n_shares) != (progress.theta_owner, progress.theta_shares):
        fitted.state.thetas, fitted.state.assignments = [], []
        progress.theta_owner, progress.theta_shares = owner, n_shares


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
