"""From a few seed words to what their topic should look like, and a first state with those topics.

Smoothing on the seed words alone does not hold a small topic: it keeps them and collects rare words of any
subject. So β is the words of the documents that match the seeds best.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.cluster_start import SHARED_AFTER_MERGE, k_means_start, plain_state, spread_counts
from artm_engine.em.hooks import ratio
from artm_engine.em.initialisation import random_start, take_counts
from artm_engine.em.learned import Learned
from artm_engine.em.state import State
from artm_engine.em.workers import Workers
from artm_engine.models.fitting.beginning import STARTS
from artm_engine.regularizers.guidance import (
    FIRST_PENALTY,
    MEMBERS,
    PENALTY,
    PRIOR,
    SEEDS,
    Lists,
    ids_of,
    listed,
)

# β is this many times the matching documents' tokens, and each guide's seed words get this share more.
MASS, SEED_SHARE = 3, 0.05
# A document weighs its BM25 score over that of the one at this rank, to this power.
SURE_RANK, POWER = 5, 3
# A guide that has only examples takes this many seeds from this many documents like them.
KEYWORDS, NEAREST = 20, 100
# A document is about a guide's subject if β gains on it this share of what it gains on the matching ones.
ALIKE = 0.5
# A word is a subject's own if those documents have this share of its uses.
OWN_WORD = 0.5
# A group is divided by the best matching documents, which hold this share of the weight.
CLUSTERED = 0.9

Vector = NDArray[np.float64]


class Evidence(NamedTuple):
    seeds: NDArray[np.intp]
    weights: Vector
    """How surely each document is about the subject."""
    example: Vector
    """The counts of the seed texts and fragments."""


def start_guided(
    state: State, guides: Sequence[Lists], corpus: Corpus, init: str, seed: int, workers: Workers
) -> None:
    """The guided topics come first. The others start as usual, from the documents that no guide claims."""
    words = corpus.vocabulary.modalities[corpus.vocabulary.main]
    counts = corpus.matrix()[:, words]
    lengths, present = counts.sum(axis=1), counts.sign()
    members, seeds = (
        np.zeros((len(guides), state.width), np.float32),
        np.zeros((len(state.phi), len(guides)), np.float32),
    )
    prior, claimed, t = (
        np.zeros((len(state.phi), state.width), np.float32),
        np.zeros(len(corpus), np.bool_),
        0,
    )
    by_word, alike = counts.tocsc(), np.zeros(len(corpus), np.bool_)
    for g, guide in enumerate(guides):
        evidence = _evidence(guide, corpus, by_word, lengths)
        members[g, t : t + guide.size], seeds[evidence.seeds, g] = 1, 1
        claimed |= evidence.weights > 0
        for weights in _shared_out(evidence.weights, guide.size, corpus, state, seed, workers).T:
            beta = present.T @ weights
            beta *= weights @ lengths / (beta.sum() or 1)
            beta += evidence.example / guide.size
            beta[evidence.seeds] += SEED_SHARE * max(beta.sum(), lengths.mean()) / max(1, len(evidence.seeds))
            prior[words, t], t = MASS * beta, t + 1
            alike |= _alike(beta, weights, counts, lengths, corpus.word_counts[words])
    state.learned |= {
        MEMBERS: Learned(members, ".m"),
        PRIOR: Learned(prior, "wt"),
        SEEDS: Learned(seeds, "w."),
        PENALTY: Learned(FIRST_PENALTY * (seeds.any(axis=0) @ members).astype(np.float64), "m"),
    }
    seeded = prior.sum(axis=0) > 0
    if init == "random":
        random_start(state, corpus, seed, workers)
        state.n_wt[words, : state.width] *= np.where(seeded, SHARED_AFTER_MERGE, 1).astype(np.float32)
        state.n_wt[:, : state.width] += prior
        take_counts(state, corpus, workers)
        return
    free = np.flatnonzero(~seeded[: state.n_topics])
    # A free topic that starts from even one document of a guide's subject can take all of it.
    others = ~alike & (lengths > 0)
    if (others & ~claimed).sum() > len(corpus) / 4:
        others &= ~claimed
    if len(free) and others.any():
        rest = corpus.subset(others)
        usual = plain_state(rest, len(free), state.weighting)
        STARTS[init](usual, rest, seed, workers)
        # So can one that starts with the subject's own words, from their stray uses elsewhere.
        usual.n_wt[words][counts.T @ alike > OWN_WORD * corpus.word_counts[words]] = 0
        state.n_wt[:, free] = usual.n_wt[:, : len(free)]
    state.n_wt[:, : state.width] += prior
    rng = np.random.default_rng(seed)
    spread_counts(state, corpus.word_counts.sum(), corpus, SHARED_AFTER_MERGE, rng, workers)


def coverage(guides: Sequence[Lists], corpus: Corpus) -> float:
    """About what share of the documents is on the guides' subjects.

    A long document may have a stray seed word, so at most twice those that are plainly alike are counted.
    """
    words = corpus.vocabulary.modalities[corpus.vocabulary.main]
    counts = corpus.matrix()[:, words]
    lengths, present, by_word = counts.sum(axis=1), counts.sign(), counts.tocsc()
    claimed, alike = np.zeros((2, len(corpus)), np.bool_)
    for guide in guides:
        weights = _evidence(guide, corpus, by_word, lengths).weights
        claimed |= weights > 0
        alike |= _alike(present.T @ weights, weights, counts, lengths, corpus.word_counts[words])
    return float(min(claimed.sum(), 2 * alike.sum()) / max(1, np.count_nonzero(lengths)))


def _evidence(guide: Lists, corpus: Corpus, by_word: Any, lengths: Vector) -> Evidence:
    shares, example = listed(guide, corpus), np.zeros(by_word.shape[1])
    example[ids_of(guide.example, corpus)] = list(guide.example.values())
    seeds, whole = ids_of(guide.words, corpus), (shares == 1).astype(np.float64)
    frequency = np.diff(by_word.indptr)
    if not len(seeds):
        seeds = _keywords(by_word, example, whole)
        seeds = np.setdiff1d(seeds, ids_of(guide.not_words, corpus))
    hits = by_word[:, seeds].tocoo()
    saturated = hits.data / (hits.data + 0.3 + 0.9 * lengths[hits.row] / lengths.mean())
    idf = np.log1p(len(lengths) / (1 + frequency[seeds]))
    scores = np.bincount(hits.row, saturated * idf[hits.col], len(lengths)) * (shares >= 0)
    best = np.sort(scores[scores > 0])[-SURE_RANK:]
    weights = np.maximum(np.minimum(1, scores / (best[0] if len(best) else 1)) ** POWER, whole)
    # One very long document must not make the topic its own.
    usual = 1.5 * np.median(lengths[lengths > 0])
    return Evidence(seeds, weights * usual / np.maximum(usual, lengths), example)


def _alike(beta: Vector, weights: Vector, counts: Any, lengths: Vector, n_w: Vector) -> NDArray[np.bool_]:
    """The documents that are plainly about β's subject, with a seed word or without."""
    lift = ratio(beta * n_w.sum(), n_w * beta.sum())
    gain = ratio(counts @ np.log((1 + lift) / 2), lengths)
    usual = weights @ gain / (weights.sum() or 1)
    return np.asarray((gain > ALIKE * usual) & (usual > 0))


def _keywords(by_word: Any, example: Vector, listed: Vector) -> NDArray[np.intp]:
    """The words that set apart the documents most like the examples, whose own are too often names."""
    from sklearn.preprocessing import normalize

    frequency = np.diff(by_word.indptr)
    idf = np.log((1 + len(listed)) / (1 + frequency))
    rows = normalize(by_word.log1p().multiply(idf).tocsr())
    centre = rows.T @ listed + normalize([np.log1p(example) * idf])[0] * max(1, listed.sum())
    likeness = rows @ (centre * np.log1p(frequency))
    nearest = np.argsort(-likeness, kind="stable")[: min(NEAREST, len(listed) // 20 + 1)]
    found = rows[nearest[likeness[nearest] > 0]].sign().sum(axis=0)
    lift = found / (found.sum() or 1) * frequency.sum() / np.maximum(frequency, 1)
    worth = found * np.log(np.maximum(lift / 2, 1))
    return np.argsort(-worth, kind="stable")[: min(KEYWORDS, np.count_nonzero(worth))]


def _shared_out(
    weights: Vector, n_topics: int, corpus: Corpus, state: State, seed: int, workers: Workers
) -> Vector:
    """Documents × the topics of a group, each of which gets one cluster of the matching documents."""
    rows = np.flatnonzero(weights)
    if n_topics == 1 or not len(rows):
        return np.repeat(weights[:, None], n_topics, axis=1)
    # Documents with a stray seed word are many, and would make a cluster of another subject.
    least = np.quantile(weights[rows], 1 - CLUSTERED, method="inverted_cdf", weights=weights[rows])
    sure = corpus.subset(weights >= min(least, np.sort(weights[rows])[-n_topics:][0]))
    clusters = plain_state(sure, n_topics, state.weighting)
    k_means_start(clusters, sure, seed, workers)
    likelihoods = corpus.subset(rows).matrix() @ np.log(clusters.phi[:, :n_topics] + 1e-12)
    shared = np.zeros((len(weights), n_topics))
    shared[rows, likelihoods.argmax(axis=1)] = weights[rows]
    return shared
