"""How often a topic's top words occur together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.workers import Workers
from artm_engine.jit import read_only
from artm_engine.scores.kernels import Ints, Meetings, count_pairs

WINDOW = 10
# What Röder, Both and Hinneburg (2015) add to a pair's probability, as gensim and tomotopy do.
EPSILON = 1e-12
# Documents are alike in length within a factor of √2, or as many such steps as it takes to find this many.
N_LENGTHS, LEAST_ALIKE = 64, 30
# A fit to noise picks words that meet by up to about this many standard errors more than by chance.
LEAST_EXCESS = 0.5
CHUNK_TOKENS, STRETCH = 2**13, 1024


class Cooccurrence(NamedTuple):
    """`together[t, i, j]` of `n_units` hold words i and j of list t; the diagonal counts single words."""

    together: NDArray[np.int64]
    n_units: int
    listed: NDArray[np.bool_]
    by_length: NDArray[np.float64] | None = None
    """If the units are whole documents, p_uv for words that are independent among those alike in length."""

    def only(self, kept: NDArray[np.bool_]) -> "Cooccurrence":
        """The counts as if the other words had not been listed."""
        together = self.together * (kept[:, :, None] & kept[:, None, :])
        return self._replace(together=together, listed=self.listed & kept)


def count_together(
    words: Ints, corpus: Corpus, window: int | None = WINDOW, workers: Workers | None = None
) -> Cooccurrence:
    """Count in sliding windows; in whole documents if `window` is None or the corpus has no word order.

    Each row of `words` is one list of word ids, with −1 for none. An id past the vocabulary is never seen.
    """
    lists, ranks = np.nonzero(words >= 0)
    order = np.argsort(words[lists, ranks], kind="stable")
    first_place = np.searchsorted(words[lists, ranks][order], np.arange(len(corpus.vocabulary) + 1))
    listing = first_place.astype(np.int32), (lists << 32 | ranks)[order]
    shapes = (*words.shape, words.shape[1]), (*words.shape, N_LENGTHS), N_LENGTHS, 1, words.shape, STRETCH
    sums, by_thread = [np.zeros(shape, np.int64) for shape in shapes[:4]], list[Meetings]()

    def own() -> Meetings:
        by_thread.append(meetings := Meetings(*(np.zeros(shape, np.int64) for shape in shapes)))
        return meetings

    # A thread should have more tokens to read than counts to keep.
    step, workers = max(CHUNK_TOKENS, words.size * (words.shape[1] + N_LENGTHS)), workers or Workers(1)
    for batch in corpus.batches:
        text = batch.order if window and batch.order else batch
        size = window if window and batch.order else 0
        indptr, tokens = read_only(text.indptr, text.words)
        cuts = np.r_[0, indptr.searchsorted(np.arange(step, indptr[-1], step)), len(indptr) - 1]
        workers.run(count_pairs, cuts, indptr, tokens, size, *listing, own=own)
        while by_thread:
            for whole, part in zip(sums, by_thread.pop(), strict=False):
                whole += part
    together, holding, documents, [n_units] = sums
    both_orders = together + together.transpose(0, 2, 1) * ~np.eye(words.shape[1], dtype=np.bool_)
    by_length = _chance_by_length(holding, documents) if 0 < n_units == documents.sum() else None
    return Cooccurrence(both_orders, int(n_units), words >= 0, by_length)


def _chance_by_length(holding: NDArray[np.int64], documents: NDArray[np.int64]) -> NDArray[np.float64]:
    """From the documents of each length, and those of them that hold each listed word."""
    before, starts = documents.cumsum() - documents, [0]
    for k in range(N_LENGTHS):
        if min(before[k] - before[starts[-1]], documents.sum() - before[k]) >= LEAST_ALIKE:
            starts.append(k)
    held, sizes = (np.add.reduceat(each, starts, axis=-1, dtype=np.float64) for each in (holding, documents))
    return np.asarray(held / sizes @ held.transpose(0, 2, 1) / sizes.sum())


def npmi(counts: Cooccurrence, epsilon: float = 0.0) -> NDArray[np.float64]:
    """Each list's mean over pairs of ln(p_uv / p_u p_v) / −ln p_uv. A pair never seen together counts −1."""
    return _mean_of_pairs(_normalised(*_probabilities(counts), epsilon), counts.listed, -1)


def pmi(counts: Cooccurrence) -> NDArray[np.float64]:
    """Each list's mean over pairs of ln((p_uv + ε) / p_u p_v)."""
    joint, chance = _probabilities(counts)
    return _mean_log_ratio(joint, chance, counts.listed)


def umass(counts: Cooccurrence) -> NDArray[np.float64]:
    """Each list's mean over pairs of ln((p_uv + ε) / p_v), where v is the likelier word in the topic."""
    joint, _ = _probabilities(counts)
    return _mean_log_ratio(joint, np.diagonal(joint, axis1=1, axis2=2)[:, None, :], counts.listed)


def c_v(counts: Cooccurrence) -> NDArray[np.float64]:
    """Each list's mean cosine between a word's vector of NPMI with the listed words, and the vectors' sum."""
    joint, chance = _probabilities(counts)
    vectors = np.where(chance > 0, _normalised(joint, chance, EPSILON), 0)
    total = vectors.sum(axis=1, keepdims=True)
    norms = np.linalg.norm(vectors, axis=2) * np.linalg.norm(total, axis=2)
    cosines = (vectors * total).sum(axis=2) / np.where(norms, norms, 1)
    n_words = counts.listed.sum(axis=1)
    return np.where(n_words > 1, cosines.sum(axis=1) / np.maximum(1, n_words), 0)


def cohesion(counts: Cooccurrence) -> NDArray[np.float64]:
    """Each list's median over words of the NPMI of the word's mean p_uv and mean p_u p_v with the others.

    In short texts many pairs of a good topic are never seen, which sinks NPMI. Pooling a word's pairs
    before the logarithm asks only that it meets the rest of the list more often than by chance.

    Any words meet in long documents, so in whole documents chance allows for their lengths. A word that
    most of them hold says little there, and a few meetings may be the fit's luck.
    """
    joint, chance = _probabilities(counts)
    listed, whole = counts.listed, counts.by_length is not None
    if counts.by_length is not None:
        telling = listed & (np.diagonal(joint, axis1=1, axis2=2) <= 0.5)
        chance, listed = counts.by_length, np.where(telling.sum(axis=1, keepdims=True) > 1, telling, listed)
    n_words, others = listed.sum(axis=1), listed[:, None, :] & ~np.eye(listed.shape[1], dtype=np.bool_)
    joint, chance = ((p * others).sum(axis=2) / np.maximum(1, n_words - 1)[:, None] for p in (joint, chance))
    values = np.where(listed, _normalised(joint, chance, 0), -1)
    lucky = (joint - chance) ** 2 * counts.n_units < LEAST_EXCESS**2 * (joint + chance)
    best_first = -np.sort(-np.where(whole & lucky, values.clip(max=0), values), axis=1)
    lists = np.arange(len(n_words))
    return np.asarray((best_first[lists, (n_words - 1) // 2] + best_first[lists, n_words // 2]) / 2)


def _probabilities(counts: Cooccurrence) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """p_uv, and p_u p_v."""
    joint = counts.together / max(1, counts.n_units)
    single = np.diagonal(joint, axis1=1, axis2=2)
    return joint, single[:, :, None] * single[:, None, :]


def _normalised(
    joint: NDArray[np.float64], chance: NDArray[np.float64], epsilon: float
) -> NDArray[np.float64]:
    """Words that are in every unit say nothing of each other, and get 0."""
    smoothed = joint + epsilon
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.log(smoothed / chance) / -np.log(smoothed)
    return np.where((smoothed == 0) | (chance == 0), -1, np.where(joint == 1, 0, values))


def _mean_log_ratio(
    joint: NDArray[np.float64], divisor: NDArray[np.float64], listed: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Where the divisor's word never occurs, a pair gets the least value that any can, ln ε."""
    values = np.log((joint + EPSILON) / np.where(divisor, divisor, 1))
    return _mean_of_pairs(values, listed, np.log(EPSILON))


def _mean_of_pairs(
    values: NDArray[np.float64], listed: NDArray[np.bool_], worst: float
) -> NDArray[np.float64]:
    pairs = np.tril(listed[:, :, None] & listed[:, None, :], -1)
    n_pairs = pairs.sum(axis=(1, 2))
    return np.where(n_pairs, values.sum(axis=(1, 2), where=pairs) / np.maximum(1, n_pairs), worst)
