"""In how many documents two frequent words stand near each other."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from artm_engine.corpus.batch import TokenOrder
from artm_engine.corpus.corpus import Corpus
from artm_engine.jit import kernel

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

# Past either limit, an even sample of the documents is counted.
MOST_TOKENS = 20_000_000
MOST_STEPS = 2_000_000_000
ROWS_AT_ONCE = 256


class Neighbours(NamedTuple):
    """Rows and columns are places in `words`."""

    words: Longs
    """The counted words of the main modality, in the vocabulary's order."""
    documents: Any
    """Sparse and symmetric: the documents in which two different words are near, if there are enough."""
    totals: Longs
    """The sums of the rows, with the rarer pairs included."""


def count_neighbours(corpus: Corpus, n_words: int, window: int, least: int) -> Neighbours:
    """Among the `n_words` most frequent words. Without word order, a whole document is near."""
    counts = corpus.word_counts[corpus.vocabulary.modalities[corpus.vocabulary.main]]
    words = np.sort(np.argsort(-counts, kind="stable")[:n_words])
    place = np.full(len(corpus.vocabulary), len(words), np.int32)
    place[words] = np.arange(len(words))
    ordered = all(batch.order for batch in corpus.batches)
    indptr, tokens = _text(corpus, place, window if ordered else None)
    document = np.repeat(np.arange(len(indptr) - 1, dtype=np.int32), np.diff(indptr))
    # A narrow type makes the stable sort a radix sort.
    positions = np.argsort(tokens.astype(np.min_scalar_type(len(words))), kind="stable")
    first = np.append(0, np.bincount(tokens, minlength=len(words) + 1).cumsum())
    reach, last_seen = window if ordered else len(tokens), np.empty(len(words) + 1, np.int32)
    blocks: list[Any] = []
    totals = []
    for start in range(0, len(words), ROWS_AT_ONCE):
        rows = np.zeros((min(ROWS_AT_ONCE, len(words) - start), len(words) + 1), np.int32)
        _count_rows(indptr, tokens, document, positions, first[start:], reach, last_seen, rows)
        rows = rows[:, :-1]
        np.fill_diagonal(rows[:, start:], 0)
        totals.append(rows.sum(axis=1, dtype=np.int64))
        kept: Any = np.nonzero(rows >= least)
        blocks.append(csr_array((rows[kept], kept), rows.shape))
    return Neighbours(words, vstack(blocks, format="csr"), np.concatenate(totals))


def _text(corpus: Corpus, place: Ints, window: int | None) -> tuple[Longs, Ints]:
    """Each document's words as places, in order if there is a window. The others share one last place."""
    texts = [
        batch.order if window and batch.order else TokenOrder(batch.indptr, batch.words)
        for batch in corpus.batches
    ]
    lengths = np.concatenate([np.diff(text.indptr) for text in texts]).astype(np.float64)
    steps = lengths @ (np.minimum(lengths, 2 * window) if window else lengths)
    every = int(max(lengths.sum() / MOST_TOKENS, steps / MOST_STEPS)) + 1
    texts = [text.take(slice(None, None, every if every > 1 else None)) for text in texts]
    indptr = np.concatenate([[0], *(np.diff(text.indptr) for text in texts)]).cumsum()
    return indptr, np.concatenate([place[text.words] for text in texts])


@kernel
def _count_rows(
    indptr: Longs,
    tokens: Ints,
    document: Ints,
    positions: Longs,
    first: Longs,
    reach: int,
    last_seen: Ints,
    rows: Ints,
) -> None:
    """Row u's word stands at `positions[first[u] : first[u + 1]]`; near is fewer than `reach` places away."""
    for u in range(len(rows)):
        for v in range(len(last_seen)):
            last_seen[v] = -1
        for i in range(first[u], first[u + 1]):
            position = positions[i]
            d = document[position]
            for j in range(max(indptr[d], position - reach + 1), min(indptr[d + 1], position + reach)):
                v = tokens[j]
                rows[u, v] += last_seen[v] != d
                last_seen[v] = d
