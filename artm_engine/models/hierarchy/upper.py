"""Training the levels above a model, from the top down."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.learned import Learned
from artm_engine.em.simd import Floats
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted
from artm_engine.models.fitting.resolved import Resolved
from artm_engine.models.fitting.training import Training
from artm_engine.models.hierarchy.links import LINKS, links_of
from artm_engine.models.settings import ModelSettings
from artm_engine.regularizers.hierarchy import PARENTS

# The regularizers that mean the same at any number of topics.
SHARED = {
    *("smooth_phi", "sparse_phi", "smooth_theta", "sparse_theta", "decorrelate", "select_topics"),
    *("fixed_sparsity", "thetaless", "sparse_assignments", "cohere"),
}
COPIED = (
    *("n_background", "algorithm", "momentum", "modality_weights", "document_weights", "max_passes"),
    *("document_passes", "reuse_theta", "batch_size", "learning_offset", "learning_decay", "random_state"),
)
# An upper level only guides the next, so it need not settle as fully.
LOOSER = 10
# A parent's pseudo-document leaves out the words of which it has less than this share.
LEAST_SHARE = 0.01


def train_upper_levels(fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
    """Give a fit that has had no pass its parents. Their own fit starts with this call too."""
    training = Training(_settings_above(fitted.settings), corpus, workers)
    above = training.start()
    for _ in training.passes(above):
        pass
    learned, roster = fitted.state.learned, fitted.roster
    learned[PARENTS] = as_parents(above.state.n_wt[:, : above.state.n_topics] * _living(above))
    for level, links in enumerate(links_of(above) if above.settings.levels else (), start=1):
        learned[f"{LINKS}{level}"] = Learned(links, "..")
    fitted.roster = roster.with_upper(_sizes(fitted.settings))


def as_parents(n_wt: Floats) -> Learned:
    kept = n_wt * (n_wt > LEAST_SHARE * np.abs(n_wt).sum(axis=1, keepdims=True))
    return Learned(kept.astype(np.float32), "w.")


def _living(fitted: Fitted) -> NDArray[np.bool_]:
    return fitted.state.n_t[: fitted.state.n_topics] > 0


def _sizes(settings: Resolved) -> list[int]:
    return (settings.levels or [])[:-1]


def _settings_above(settings: Resolved) -> ModelSettings:
    sizes = _sizes(settings)
    kinds = SHARED | {"parent_topics"} if len(sizes) > 1 else SHARED
    regularizers = [
        each
        for each in settings.regularizers
        if each.kind in kinds and isinstance(each.topics, str) and not getattr(each, "documents", None)
    ]
    options: dict[str, Any] = {name: getattr(settings, name) for name in COPIED}
    if settings.algorithm != "collapsed":
        options |= {"alpha": settings.alpha, "beta": settings.beta}
    options["init"] = "kmeans" if settings.init == "kmeans" else "clusters"
    options["levels"] = sizes if len(sizes) > 1 else None
    return ModelSettings(sizes[-1], regularizers=regularizers, tol=LOOSER * settings.tol, **options)
