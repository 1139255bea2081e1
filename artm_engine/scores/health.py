"""Which topics are not worth reading: the dead, the duplicates and the junk."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.simd import Floats
from artm_engine.scores.kernels import Ints
from artm_engine.scores.topics import top_words
from artm_engine.scores.view import CELLS_AT_ONCE, TOP_WORDS

# Each limit is a plain point on a scale that does not depend on the corpus or the number of topics.
LEAST_COHESION = 0.02
"""A fiftieth of the way from words that meet by chance to words that always meet, as a broad topic's are."""
LEAST_IN_SHORT_TEXTS = 0.05
"""Texts that are shorter than a window differ in size, so their shuffled words can get more than 0."""
LEAST_SHARE = 0.01
"""Of an even share of the subject topics' tokens."""
MOST_COMMONNESS = 2 / 3
"""Twice as much probability in common with the rest of the collection as of its own."""
MOST_SIMILARITY = 0.5**0.5
"""The cosine at which one topic accounts for half of the other's squared length."""
MOST_SHARED_WORDS = 0.5


def diagnose(
    phi: Floats,
    shares: NDArray[np.float64],
    n_subjects: int,
    cohesion: NDArray[np.float64],
    ids: Sequence[int] | None = None,
    *,
    short_texts: bool = False,
) -> dict[str, Any]:
    """Columns with a row per topic: `status`, its `reason`, and the figures behind it. Φ has no padding.

    `ids` are what the columns are called, by default their numbers.
    """
    top = top_words(np.ascontiguousarray(phi), len(shares), TOP_WORDS)
    dead, subject = top[:, 0] < 0, np.arange(len(shares)) < n_subjects
    twin, similarity = _nearest_larger(phi, shares, np.flatnonzero(subject & ~dead))
    commonness = _commonness(phi, shares)
    least_cohesion = LEAST_IN_SHORT_TEXTS if short_texts else LEAST_COHESION
    rules = [
        ("dead", "it has no words", dead),
        ("background", "", ~subject),
        ("junk", "it holds almost no tokens", shares < LEAST_SHARE * shares[subject].mean()),
        (
            "duplicate",
            "it repeats topic {twin}",
            (similarity > MOST_SIMILARITY) & (_shared_words(top, top[twin]) > MOST_SHARED_WORDS),
        ),
        ("junk", "its words are those of the whole collection", commonness > MOST_COMMONNESS),
        ("junk", "its top words do not occur together", cohesion < least_cohesion),
        ("ok", "", np.ones_like(dead)),
    ]
    first = np.argmax([holds for *_, holds in rules], axis=0)
    twins = [None if s < 0 else ids[s] if ids else s for s in twin.tolist()]
    return {
        "status": [rules[rule][0] for rule in first],
        "reason": [rules[rule][1].format(twin=s) or None for rule, s in zip(first, twins, strict=True)],
        "share": shares,
        "cohesion": cohesion,
        "commonness": commonness,
        "resembles": twins,
        "similarity": similarity,
    }


def _nearest_larger(
    phi: Floats, shares: NDArray[np.float64], topics: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """For each of `topics`, the larger one of them with the highest cosine; −1 and 0 if there is none.

    Looking only at larger topics leaves one of every group of copies unflagged.
    """
    order = topics[np.argsort(-shares[topics], kind="stable")]
    unit = phi[:, order]
    unit /= np.linalg.norm(unit, axis=0)
    twin, similarity = np.full(len(shares), -1), np.zeros(len(shares))
    step = max(1, CELLS_AT_ONCE // len(shares))
    for start in range(1, len(order), step):
        cosines = np.tril(unit[:, start : start + step].T @ unit, start - 1)
        rows = order[start : start + step]
        twin[rows], similarity[rows] = order[cosines.argmax(axis=1)], cosines.max(axis=1).clip(max=1)
    return twin, similarity


def _shared_words(ours: Ints, theirs: Ints) -> NDArray[np.float64]:
    found = (ours[:, :, None] == theirs[:, None, :]).any(axis=2) & (ours >= 0)
    return np.asarray(found.sum(axis=1) / np.maximum(1, (ours >= 0).sum(axis=1)))


def _commonness(phi: Floats, shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Σ_w min(φ_wt, p(w | not t)): the probability that a topic has in common with all the others."""
    p_w = phi @ shares
    return np.array(
        [
            np.minimum(column, (p_w - share * column).clip(0) / (1 - share)).sum() if share < 1 - 1e-6 else 0
            for column, share in zip(phi.T, shares, strict=True)
        ],
        np.float64,
    )
