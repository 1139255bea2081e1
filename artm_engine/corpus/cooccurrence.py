"""How often tokens stand near the frequent words, counted within a fixed amount of memory."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.corpus import Corpus
from artm_engine.jit import kernel

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

# Past either limit, an even sample of the documents is counted.
MOST_TOKENS = 20_000_000
MOST_STEPS = 2_000_000_000
# Past this, the rarest pairs are dropped.
MOST_PAIRS = 10_000_000


class Pairs(NamedTuple):
    """Tokens of one modality against words of the main one. A word makes no pair with itself."""

    tokens: Longs
    """The rows' ids in the vocabulary, in its order."""
    words: Longs
    """The same for the columns."""
    counts: Any
    """Sparse, float32; symmetric if the tokens are the words."""
    totals: Doubles
    """The sums of the rows, with the dropped pairs included."""
    frequencies: Longs
    """The counted documents that have each token."""
    n_documents: int
    """All the counted documents."""
    share: float
    """Their share of the corpus. Nothing is scaled up to the whole."""


class _Text(NamedTuple):
    indptr: Longs
    places: Ints
    weights: Floats


class _Sources(NamedTuple):
    """Row u's token is at the entries `entries[first[u] : first[u + 1]]` of a text.

    Their documents and weights are in the same order, so that reading them does not wait for memory.
    """

    first: Longs
    entries: Ints
    documents: Ints
    weights: Floats


def has_order(corpus: Corpus) -> bool:
    return all(batch.order for batch in corpus.batches)


def count_pairs(
    corpus: Corpus,
    n_words: int,
    window: int | None,
    *,
    modality: str | None = None,
    least: float = 0,
    once: bool = False,
    most_pairs: int = MOST_PAIRS,
) -> Pairs:
    """The `n_words` most frequent tokens of a modality, the main one by default, against as many words.

    Two words are near if they fit in the `window`. With none, without word order, or for another modality's
    token, a whole document is near. Each pair of places counts, or each document `once`.
    Pairs with a count under `least` are dropped, and so are the rarest until at most `most_pairs` are left.
    """
    main = corpus.vocabulary.main
    words = tokens = _most_frequent(corpus, main, n_words)
    same = modality in (None, main)
    window = window if same and has_order(corpus) else None
    every = _sampling_step(corpus, window)
    text = own = _text(corpus, words, every, ordered=bool(window))
    if modality and not same:
        tokens = _most_frequent(corpus, modality, n_words)
        own = _text(corpus, tokens, every, ordered=False)
    sources = _sources(own, len(tokens))
    totals, frequencies = np.zeros(len(tokens)), np.zeros(len(tokens), np.int64)
    scratch = (
        np.zeros(len(words) + 1),
        np.full(len(words) + 1, -1, np.int32),
        np.empty(len(words) + 2, np.int32),
    )
    room = min(2 * most_pairs, len(tokens) * len(words)) + len(words) + 1
    found = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.float32)
    row, n, rule = 0, 0, (window or len(text.places), same, once)
    while row < len(tokens):
        row, n = _count_rows(text, sources, rule, float(least), scratch, totals, frequencies, found, row, n)
        if n > most_pairs:
            least = np.nextafter(np.partition(found[2][:n], -most_pairs - 1)[-most_pairs - 1], np.inf)
            kept = found[2][:n] >= least
            n = int(np.count_nonzero(kept))
            for column in found:
                column[:n] = column[: len(kept)][kept]
    indptr = found[0][:n].searchsorted(np.arange(len(tokens) + 1, dtype=np.int32)).astype(np.int32)
    arrays: Any = found[2][:n].copy(), found[1][:n].copy(), indptr
    counts, n_documents = csr_array(arrays, (len(tokens), len(words))), len(text.indptr) - 1
    return Pairs(tokens, words, counts, totals, frequencies, n_documents, n_documents / len(corpus))


def _most_frequent(corpus: Corpus, modality: str, n: int) -> Longs:
    ids = corpus.vocabulary.modalities[modality]
    return np.asarray(ids.start + np.sort(np.argsort(-corpus.word_counts[ids], kind="stable")[:n]))


def _sampling_step(corpus: Corpus, window: int | None) -> int:
    n_tokens = n_steps = 0.0
    for batch in corpus.batches:
        lengths = np.diff(batch.order.indptr if window and batch.order else batch.indptr).astype(np.float64)
        n_tokens += lengths.sum()
        n_steps += float(lengths @ (np.minimum(lengths, 2 * window) if window else lengths))
    return int(max(n_tokens / MOST_TOKENS, n_steps / MOST_STEPS)) + 1


def _text(corpus: Corpus, ids: Longs, every: int, ordered: bool) -> _Text:
    """Every so many documents, with each token as its place in `ids`. The others share one last place."""
    place = np.full(len(corpus.vocabulary), len(ids), np.int32)
    place[ids] = np.arange(len(ids))
    lengths, places, weights, first = [np.zeros(1, np.int64)], [], [], 0
    for batch in corpus.batches:
        text = Batch(batch.indptr, batch.words, batch.counts)
        if ordered and batch.order:
            text = Batch(batch.order.indptr, batch.order.words, np.ones(len(batch.order.words), np.float32))
        if every > 1:
            text = text.take(slice(-first % every, None, every))
        first += batch.n_documents
        lengths.append(np.diff(text.indptr))
        places.append(place[text.words])
        weights.append(text.counts)
    return _Text(np.concatenate(lengths).cumsum(), np.concatenate(places), np.concatenate(weights))


def _sources(text: _Text, n_rows: int) -> _Sources:
    first = np.append(0, np.bincount(text.places, minlength=n_rows).cumsum())
    # A narrow type makes the stable sort a radix sort.
    entries = np.argsort(text.places.astype(np.min_scalar_type(n_rows)), kind="stable").astype(np.int32)
    documents = np.repeat(np.arange(len(text.indptr) - 1, dtype=np.int32), np.diff(text.indptr))
    return _Sources(first, entries, documents.take(entries), text.weights.take(entries))


@kernel
def _count_rows(
    text: _Text,
    sources: _Sources,
    rule: tuple[int, bool, bool],
    least: float,
    scratch: tuple[Doubles, Ints, Ints],
    totals: Doubles,
    frequencies: Longs,
    found: tuple[Ints, Ints, Floats],
    row: int,
    n: int,
) -> tuple[int, int]:
    """Add rows, from `row`, to the `n` pairs in `found` while there is room. Gives the new `row` and `n`."""
    (reach, same, once), (sums, last_seen, touched), (rows, columns, counts) = rule, scratch, found
    n_words = len(sums) - 1
    while row < len(totals) and n + n_words < len(rows):
        n_touched, previous = np.uint64(0), -1
        for k in range(sources.first[row], sources.first[row + 1]):
            i, d, weight = sources.entries[k], sources.documents[k], np.float64(sources.weights[k])
            frequencies[row] += d != previous
            previous, start, stop = d, text.indptr[d], text.indptr[d + 1]
            if same:
                start, stop = max(start, i - reach + 1), min(stop, i + reach)
            # Neither loop branches on what it finds, which the processor could not foresee.
            for j in range(np.uint64(start), np.uint64(stop)):
                v = np.uint32(text.places[j])
                touched[n_touched] = v
                n_touched += np.uint64(last_seen[v] < 0)
                sums[v] += (last_seen[v] != d) if once else weight * text.weights[j]
                last_seen[v] = d
        total = 0.0
        for place in range(n_touched):
            v = np.uint32(touched[place])
            is_pair = (v < n_words) & ((v != row) | (not same))
            total += sums[v] * is_pair
            rows[n], columns[n], counts[n] = row, v, sums[v]
            n += is_pair & (np.float32(sums[v]) >= least)
            sums[v], last_seen[v] = 0, -1
        totals[row] = total
        row += 1
    return row, n
