"""Passages that many otherwise different documents share: signatures, disclaimers, page footers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, count

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch, Derived, TokenOrder
from artm_engine.corpus.kernels import look_up, merge_repeats, sift_runs, subtract_tokens
from artm_engine.corpus.tokens import Terms, Tokens
from artm_engine.text.documents import count_marked
from artm_engine.text.scanning.codes import CodeTable, span_codes

RUN = 5
SAMPLE_TOKENS = 1 << 22
MIN_DOCUMENTS = 5
# A run that holds less of even its rarest word's documents is a turn of phrase, or chance.
MIN_SHARE_OF_WORD = 0.2
# With less of its own, a document is a copy of the others and not a carrier of their boilerplate.
MIN_OWN_WORDS, MIN_OWN_SHARE = 3, 0.1
# A shorter passage amid a sentence is a long name or a term, such as a treaty's title.
MIN_INLINE_WORDS = 12
# Where passages are much of short texts, each of several alternatives is what its documents are about.
SHORT_WORDS, MIN_SHARE_OF_SHORT = 10, 0.4
# Runs are first counted in this many cells, which is faster than sorting them all.
CELLS = 1 << 20


@dataclass(frozen=True)
class Boilerplate:
    """Runs of `RUN` consecutive tokens. A token that any of them covers is left out."""

    runs: Sequence[Sequence[str]] = ()
    share: float = field(default=0.0, compare=False)
    """About how much of the training text they cover."""

    def remove(self, tokens: Tokens, *, keep_order: bool = True) -> Tokens:
        """The same documents without these runs. A batch is cleaned when it is asked for."""
        if not self.runs:
            return tokens
        covered, n_terms = self.finder(tokens.terms), len(tokens.terms.tokens)

        def clean(batch: Batch) -> Batch:
            order = batch.order
            if order is None or not (gone := covered(order)).any():
                return batch
            counts = batch.counts.copy()
            scratch = np.zeros(n_terms, np.float32)
            subtract_tokens(batch.indptr, batch.words, counts, order.indptr, order.words, gone, scratch)
            return Batch(
                *merge_repeats(batch.indptr, batch.words, counts, n_terms),
                order.where(~gone) if keep_order else None,
            )

        return replace(tokens, batches=Derived(tokens.batches, clean))

    def finder(self, terms: Terms) -> Callable[[TokenOrder], NDArray[np.bool_]]:
        """A function that marks the covered ones among tokens that are numbered as in `terms`."""
        numbers, hashes, cells = self._index
        codes = np.full(len(terms.tokens), -1, np.int32)
        for term in compress(count(), map(numbers.__contains__, terms.tokens)):
            codes[term] = numbers[terms.tokens[term]]

        def covered(order: TokenOrder) -> NDArray[np.bool_]:
            places, found = _runs(order.indptr, look_up(codes, order.words), cells, 1)
            return _cover(places[hashes.take(hashes.searchsorted(found), mode="clip") == found], order)

        return covered

    @cached_property
    def _index(self) -> tuple[dict[str, int], NDArray[np.int64], NDArray[np.uint8]]:
        numbers: dict[str, int] = {}
        codes = [numbers.setdefault(token, len(numbers)) for run in self.runs for token in run]
        rows = np.arange(0, len(codes) + 1, RUN, dtype=np.int64), np.array(codes, np.int32)
        cells = _count_runs(*rows)
        return numbers, np.sort(_runs(*rows, cells, 1)[1]), cells


def find_boilerplate(tokens: Tokens) -> Boilerplate:
    """Learn from the distinct documents of a sample, so that memory does not grow with the collection.

    Each language has a sample of its own, as a footer is counted against the documents that could have it.
    """
    runs, lost, total = set[tuple[str, ...]](), 0.0, 0
    for name in tokens.terms.languages or [tokens.terms.main]:
        sample, size = _sample(tokens.in_language(name).batches)
        found = _in_sample(sample, tokens.terms)
        runs.update(map(tuple, found.runs))
        lost, total = lost + found.share * size, total + size
    return Boilerplate(sorted(map(list, runs)), lost / total) if runs else Boilerplate()


def _in_sample(sample: TokenOrder, terms: Terms) -> Boilerplate:
    n_documents = len(sample.indptr) - 1
    enough = max(MIN_DOCUMENTS, round(n_documents**0.5 / 3))
    if n_documents < enough:
        return Boilerplate()
    cells = _count_runs(sample.indptr, sample.words)
    often = max(MIN_DOCUMENTS, enough // 2)
    places, hashes = _runs(sample.indptr, sample.words, cells, min(often, 255))
    _, first, run = np.unique(hashes, return_index=True, return_inverse=True)
    rows = sample.indptr.searchsorted(places, "right") - 1
    # A run counts once in a document.
    once = np.unique(run * n_documents + rows, return_index=True)[1]
    frequency = np.bincount(run[once], minlength=len(first))

    lengths = np.diff(sample.indptr)
    shared = _cover(places[frequency[run] >= often], sample)
    own = lengths - count_marked(shared, sample.indptr)
    is_carrier = own >= np.maximum(MIN_OWN_WORDS, MIN_OWN_SHARE * lengths)
    is_carrier[_with_stock_remainders(shared, np.flatnonzero((own < lengths) & (own < RUN)), sample)] = False
    repeated = frequency[run] >= enough
    is_carried = repeated & is_carrier[rows]
    is_carried[repeated] &= _stands_apart(places[repeated], rows[repeated], sample)
    carriers = np.bincount(run[once], is_carried[once], len(first))
    chosen = np.flatnonzero((carriers >= enough) & (2 * carriers >= frequency))
    if not len(chosen):
        return Boilerplate()

    words = sample.words[places[first[chosen], None] + np.arange(RUN)]
    # Only the words of these runs are counted.
    wanted = np.full(len(terms.tokens), -1, np.int32)
    wanted[words] = words
    rest = TokenOrder(sample.indptr, sample.words).renumber(wanted)
    present = merge_repeats(rest.indptr, rest.words, np.ones(len(rest.words), np.float32), len(wanted))[1]
    word_frequency = np.bincount(present)
    chosen = chosen[frequency[chosen] >= MIN_SHARE_OF_WORD * word_frequency[words].min(axis=1)]

    lost = count_marked(_cover(places[np.isin(run, chosen)], sample), sample.indptr)
    left = (lengths - lost)[lost > 0]
    if len(left) and np.median(left) < SHORT_WORDS and 2 * lost.sum() > left.sum():
        chosen = chosen[frequency[chosen] >= MIN_SHARE_OF_SHORT * len(left)]
        lost = count_marked(_cover(places[np.isin(run, chosen)], sample), sample.indptr)
    words = sample.words[places[first[chosen], None] + np.arange(RUN)]
    runs = [[terms.tokens[w] for w in each] for each in words.tolist()]
    return Boilerplate(runs, float(lost.sum() / len(sample.words)))


def _with_stock_remainders(
    shared: NDArray[np.bool_], rows: NDArray[np.int64], sample: TokenOrder
) -> list[int]:
    """Those of `rows` whose other words, too few to make a run, are another's as well: filled-in forms."""
    spans = zip(sample.indptr[rows].tolist(), sample.indptr[rows + 1].tolist(), strict=True)
    remainders = [sample.words[start:stop][~shared[start:stop]].tobytes() for start, stop in spans]
    uses = Counter(remainders)
    return [row for row, remainder in zip(rows.tolist(), remainders, strict=True) if uses[remainder] > 1]


def _stands_apart(
    places: NDArray[np.int64], rows: NDArray[np.int64], sample: TokenOrder
) -> NDArray[np.bool_]:
    """Whether each run's passage is long, or is whole sentences, or ends its document."""
    assert sample.sentences is not None
    opens = (np.diff(places, prepend=-RUN - 1) > RUN) | (np.diff(rows, prepend=-1) > 0)
    starts, stops, row = places[opens], places[np.roll(opens, -1)] + RUN, rows[opens]
    sentence = sample.sentences
    begins_sentence = (starts == sample.indptr[row]) | (sentence[starts - 1] != sentence[starts])
    ends_sentence = sentence[stops - 1] != sentence.take(stops, mode="clip")
    ends_document = stops == sample.indptr[row + 1]
    apart = (stops - starts >= MIN_INLINE_WORDS) | (begins_sentence & ends_sentence) | ends_document
    return np.asarray(apart[opens.cumsum() - 1])


def _sample(batches: Sequence[Batch]) -> tuple[TokenOrder, int]:
    """About `SAMPLE_TOKENS` tokens at most, in whole documents without copies; and the number of all."""
    total, draws, random = 0, {}, np.random.default_rng(0)
    for number, batch in enumerate(batches):
        if batch.order:
            total, draws[number] = total + len(batch.order.words), random.random(batch.n_documents)
    seen, lengths, words, sentences = CodeTable(), [np.zeros(1, np.int64)], [], []
    # Of several copies, the last stands for all.
    for number, draw in reversed(draws.items()):
        order = batches[number].order
        assert order
        sizes = np.diff(order.indptr)
        rows = np.flatnonzero((draw * total < SAMPLE_TOKENS) & (sizes >= RUN))[::-1]
        ids = order.words.view(np.uint32)
        is_new = np.zeros(len(sizes), np.bool_)
        is_new[rows[seen.number(span_codes(ids, order.indptr[rows], order.indptr[rows + 1]))[1]]] = True
        taken = is_new.repeat(sizes)
        lengths.append(sizes[is_new])
        words.append(order.words[taken])
        sentences.append(np.zeros_like(words[-1]) if order.sentences is None else order.sentences[taken])
    columns = (np.concatenate([np.zeros(0, np.int32), *parts]) for parts in (words, sentences))
    return TokenOrder(np.concatenate(lengths).cumsum(), *columns), total


def _count_runs(indptr: NDArray[np.int64], codes: NDArray[np.int32]) -> NDArray[np.uint8]:
    cells, nothing = np.zeros(CELLS, np.uint8), np.zeros(0, np.int64)
    sift_runs(indptr, codes, RUN, cells, 0, nothing, nothing)
    return cells


def _runs(
    indptr: NDArray[np.int64], codes: NDArray[np.int32], cells: NDArray[np.uint8], least: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The starts and the hashes of the runs whose cells count `least` or more."""
    places, hashes = np.empty(len(codes), np.int64), np.empty(len(codes), np.int64)
    size = sift_runs(indptr, codes, RUN, cells, least, places, hashes)
    return places[:size], hashes[:size]


def _cover(places: NDArray[np.int64], order: TokenOrder) -> NDArray[np.bool_]:
    covered = np.zeros(len(order.words), bool)
    covered[places[:, None] + np.arange(RUN)] = True
    return covered
