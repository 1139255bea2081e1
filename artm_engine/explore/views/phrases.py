"""The phrases of each topic, for a model that counts only single words: runs that recur in a sample."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine.corpus.batch import TokenOrder
from artm_engine.explore.views.words import Lexis

NAME = "phrases"
MOST_WORDS, MOST_PHRASES = 4, 5000
LEAST_DOCUMENTS, LEAST_NPMI = 4, 0.3
SPELLINGS = 5


def find_phrases(
    order: TokenOrder, texts: list[str], theta: NDArray[np.float32], words: Lexis, first: int
) -> Lexis | None:
    """The phrases of some documents as tokens numbered from `first`, or None if they have none.

    A phrase is shared among the topics in proportion to its documents' θ and its words' mean log φ.
    """
    if order.starts is None or order.ends is None or order.sentences is None:
        return None
    document = np.repeat(np.arange(len(texts)), np.diff(order.indptr))
    gaps = order.starts[1:] - order.ends[:-1]
    joined = (gaps <= 1) & (np.diff(document) == 0) & (np.diff(order.sentences) == 0)
    found = sorted(_runs(order.words, document, joined), key=lambda run: -len(run[1]))[:MOST_PHRASES]
    labels, kept = [], []
    for size, places in found:
        some = places[:: -(-len(places) // SPELLINGS)]
        spans = zip(
            document[some].tolist(),
            order.starts[some].tolist(),
            order.ends[some + size - 1].tolist(),
            strict=True,
        )
        label = Counter(" ".join(texts[d][start:end].split()) for d, start, end in spans).most_common(1)[0][0]
        # One character between two words may also be the dot of an address, or a slash.
        if label.replace(" ", "").replace("-", "").isalnum():
            labels.append(label)
            kept.append((size, places))
    if not kept:
        return None
    counts = np.array([len(places) for _, places in kept])
    uses = document[np.concatenate([places for _, places in kept])]
    in_documents = csr_array(
        (np.ones(len(uses), np.float32), uses, np.append(0, counts.cumsum())), (len(kept), len(texts))
    )
    n_pt = np.asarray(in_documents @ theta, np.float64)
    for row, (size, places) in zip(n_pt, kept, strict=True):
        row *= words.phi[order.words[places[0] : places[0] + size]].prod(axis=0, dtype=float) ** (1 / size)
    n_pt *= (counts / np.maximum(n_pt.sum(axis=1), 1e-300))[:, None]
    # A topic has a phrase only if about two of the phrase's uses are its own.
    n_pt[n_pt < 1.5] = 0
    n_t = n_pt.sum(axis=0)
    phi, shares = n_pt / np.maximum(n_t, 1), n_t / max(n_t.sum(), 1)
    names = [""] * first + labels
    return Lexis(NAME, first, names, phi.astype(np.float32), counts.astype(float), shares.astype(np.float32))


def _runs(
    words: NDArray[np.int32], document: NDArray[np.int_], joined: NDArray[np.bool_]
) -> list[tuple[int, NDArray[np.intp]]]:
    """Each phrase's number of words and its places, but for the uses that are inside a longer phrase."""
    n, n_w = len(words), np.bincount(words)
    follows = np.append(joined & (words[1:] != words[:-1]), False)
    places, codes, levels = np.arange(n), words.astype(np.int64), []
    for size in range(2, MOST_WORDS + 2):
        longer = follows[places + size - 2]
        places, codes = places[longer], codes[longer] * len(n_w) + words[places[longer] + size - 1]
        by_code = np.argsort(codes, kind="stable")
        places, codes = places[by_code], np.unique(codes, return_inverse=True)[1][by_code]
        uses = np.bincount(codes)[codes]
        is_new = (np.diff(codes, prepend=-1) != 0) | (np.diff(document[places], prepend=-1) != 0)
        good = np.bincount(codes, is_new)[codes] >= LEAST_DOCUMENTS
        if size == 2:
            chance = n_w[words[places]] / n * n_w[words[places + 1]]
            good &= np.log(uses / chance) >= -LEAST_NPMI * np.log(uses / n)
            follows[places[~good]] = False
        places, codes = places[good], codes[good]
        levels.append((size, places, codes))
    found, taken = [], np.zeros(n, bool)
    for size, places, codes in reversed(levels):
        free = ~taken[places[:, None] + np.arange(size)].any(axis=1)
        good = free & (np.bincount(codes, free)[codes] >= LEAST_DOCUMENTS)
        places, codes = places[good], codes[good]
        taken[places[:, None] + np.arange(size)] = True
        # A still longer run is a formula or a signature, and its pieces are no phrases.
        if size <= MOST_WORDS and len(places):
            found += [(size, each) for each in np.split(places, np.flatnonzero(np.diff(codes)) + 1)]
    return found
