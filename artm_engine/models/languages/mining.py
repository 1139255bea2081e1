"""Finding translations in parallel documents: words that come and go together."""

from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.identity import Hashes
from artm_engine.corpus.languages.pairs import word_hashes
from artm_engine.em.cluster_start import sample_documents
from artm_engine.em.translation.kernels import best_partners

MINED = "parallel_pairs"
PARTNERS, LEAST_DOCUMENTS, LEAST_DICE = 3, 3, 0.2
# Of the best coefficient of each of the two words. A word's second meaning is found from the other side.
NEAR_BEST, NEAR_OTHER_BEST = 0.95, 0.5
# The most pairs of words that are counted for two languages.
MOST_COUNTED = 500_000_000


def mined_pairs(corpus: Corpus) -> Hashes:
    """By the Dice coefficient of the documents that hold each word, among those in both languages."""
    words, found = corpus.vocabulary, [np.zeros((0, 2), np.intp)]
    counts = sample_documents(corpus, np.random.default_rng(0)).matrix()
    parts = {name: counts[:, words.modalities[name]] for name in corpus.encoder.languages}
    for a, b in combinations(parts, 2):
        work = np.diff(parts[a].indptr).astype(np.int64) * np.diff(parts[b].indptr)
        rows = np.random.default_rng(0).permutation(np.flatnonzero(work))
        rows = rows[work[rows].cumsum() <= MOST_COUNTED]
        if len(rows) >= LEAST_DOCUMENTS:
            left, right = parts[a][rows], parts[b][rows]
            forth, back = _partners(left, right), _partners(right, left)
            first = np.array([words.modalities[a].start, words.modalities[b].start])
            found += [_mutual(forth, back) + first, _mutual(back, forth)[:, ::-1] + first]
    return word_hashes(words)[np.unique(np.concatenate(found), axis=0)]


Partners = tuple[NDArray[np.intp], NDArray[np.float32]]


def _partners(own: Any, other: Any) -> Partners:
    by_word, n_others = own.tocsc(), other.shape[1]
    a, b, c, d = (x.astype(np.intp) for x in (by_word.indptr, by_word.indices, other.indptr, other.indices))
    frequencies = np.bincount(other.indices, minlength=n_others)
    partners = np.zeros((own.shape[1], PARTNERS), np.intp)
    scores, (together, met) = np.zeros(partners.shape, np.float32), np.zeros((2, n_others + 1), np.intp)
    best_partners(a, b, c, d, frequencies, LEAST_DOCUMENTS, together, met, partners, scores)
    return partners, scores


def _mutual(forth: Partners, back: Partners) -> NDArray[np.intp]:
    partners, scores = forth
    least = np.maximum(NEAR_BEST * scores[:, :1], NEAR_OTHER_BEST * back[1][partners, 0])
    words, places = np.nonzero(scores >= np.maximum(least, LEAST_DICE))
    return np.stack([words, partners[words, places]], axis=1)
