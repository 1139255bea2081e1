"""Consecutive documents as sparse rows of word counts, with their token order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from artm_engine.corpus.kernels import keep_entries, look_up, merge_repeats, renumber_entries

MAX_NONZEROS = 1 << 22
MAX_DOCUMENTS = 100_000
PIECE_NONZEROS = 1 << 18
JOINT_BITS = 3


@dataclass(frozen=True, eq=False)
class TokenOrder:
    """The kept tokens of the main modality as they follow in the text.

    Document d owns the tokens `indptr[d]:indptr[d + 1]`. `sentences` numbers each token's sentence within
    its document, and `text[starts[i]:ends[i]]` is token i as written. These three are None without raw text.
    """

    indptr: NDArray[np.int64]
    words: NDArray[np.int32]
    sentences: NDArray[np.int32] | None = None
    starts: NDArray[np.int32] | None = None
    ends: NDArray[np.int32] | None = None

    @property
    def columns(self) -> list[NDArray[np.int32]]:
        """The arrays that have a value per token, in the constructor's order."""
        return [array for array in (self.words, self.sentences, self.starts, self.ends) if array is not None]

    def renumber(self, new_ids: NDArray[np.int32]) -> "TokenOrder":
        """Replace word w by `new_ids[w]`, or drop it where that is negative."""
        indptr, columns = renumber_entries(self.indptr, new_ids, self.columns)
        return TokenOrder(indptr, *columns)

    def where(self, mask: NDArray[np.bool_]) -> "TokenOrder":
        """Only the marked tokens."""
        indptr, columns = keep_entries(self.indptr, mask, self.columns)
        return TokenOrder(indptr, *columns)

    def followed_by(self, other: "TokenOrder") -> "TokenOrder":
        """Each document with its tokens in `other` after these."""
        places = np.repeat(self.indptr[1:], np.diff(other.indptr))
        pairs = zip(self.columns, other.columns, strict=True)
        return TokenOrder(self.indptr + other.indptr, *(np.insert(own, places, more) for own, more in pairs))

    def take(self, rows: ArrayLike | slice) -> "TokenOrder":
        """Only the given documents."""
        indptr, tokens = _entries(self.indptr, rows)
        return TokenOrder(indptr, *(column[tokens] for column in self.columns))


@dataclass(frozen=True, eq=False)
class Batch:
    """Documents × words in CSR form. Counts are positive; a row holds a word once, in any order.

    `wording` is there only while phrases are to be found. It has every word of the raw text, dropped ones
    too, as the number of its written form followed by `JOINT_BITS` bits for the joint before it.
    Until a vocabulary is chosen, both orders have a document's other languages after its main one.
    """

    indptr: NDArray[np.int64]
    words: NDArray[np.int32]
    counts: NDArray[np.float32]
    order: TokenOrder | None = None
    wording: TokenOrder | None = None

    @property
    def n_documents(self) -> int:
        return len(self.indptr) - 1

    def take(self, rows: ArrayLike | slice) -> "Batch":
        """The given documents, in the given order. A slice of consecutive rows copies no words."""
        indptr, entries = _entries(self.indptr, rows)
        order, wording = (each and each.take(rows) for each in (self.order, self.wording))
        return Batch(indptr, self.words[entries], self.counts[entries], order, wording)

    def renumber(self, new_ids: NDArray[np.int32], main: slice, n_words: int) -> "Batch":
        """Replace word w by `new_ids[w]`, or drop it where that is negative; `main` is the main modality."""
        indptr, words, counts = merge_repeats(self.indptr, look_up(new_ids, self.words), self.counts, n_words)
        order = self.order and self.order.renumber(np.where(new_ids < main.stop, new_ids, np.int32(-1)))
        # A ready-made token such as word:3 has a count but no places, which leaves the order incomplete.
        if order and order.starts is None and len(order.words) != counts[words < main.stop].sum(dtype=float):
            order = None
        return Batch(indptr, words, counts, order)


@dataclass(frozen=True)
class Derived(Sequence[Batch]):
    """A batch for each of `sources`, made when it is asked for."""

    sources: Sequence[Any]
    make: Callable[[Any], Batch]

    def __len__(self) -> int:
        return len(self.sources)

    def __iter__(self) -> Iterator[Batch]:
        return map(self.make, self.sources)

    @overload
    def __getitem__(self, index: int) -> Batch: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Batch]: ...
    def __getitem__(self, index: Any) -> Any:
        found = self.sources[index]
        return Derived(found, self.make) if isinstance(index, slice) else self.make(found)


def concatenate(batches: Sequence[Batch]) -> Batch:
    """One batch with the documents of all."""
    if len(batches) == 1:
        return batches[0]
    return Batch(
        chain_rows([batch.indptr for batch in batches]),
        np.concatenate([batch.words for batch in batches]),
        np.concatenate([batch.counts for batch in batches]),
        _in_turn([batch.order for batch in batches]),
        _in_turn([batch.wording for batch in batches]),
    )


def side_by_side(left: Batch, right: Batch) -> Batch:
    """Each row of `left` followed by the same row of `right`."""
    places = np.repeat(left.indptr[1:], np.diff(right.indptr))
    words, counts = np.insert(left.words, places, right.words), np.insert(left.counts, places, right.counts)
    return Batch(left.indptr + right.indptr, words, counts, left.order, left.wording)


def recut(
    pieces: Iterable[Batch], max_nonzeros: int = MAX_NONZEROS, max_documents: int = MAX_DOCUMENTS
) -> Iterator[Batch]:
    """Fill batches up to the limits, so that the cuts depend on the documents and not on how they came."""
    return map(concatenate, regroup(pieces, max_nonzeros, max_documents))


def regroup(
    pieces: Iterable[Batch], max_nonzeros: int = MAX_NONZEROS, max_documents: int = MAX_DOCUMENTS
) -> Iterator[list[Batch]]:
    """The pieces of each batch that `recut` makes."""
    held: list[Batch] = []
    nonzeros = documents = 0
    for piece in pieces:
        start = 0
        while start < piece.n_documents:
            fits = int(piece.indptr.searchsorted(piece.indptr[start] + max_nonzeros - nonzeros, "right")) - 1
            stop = max(min(fits, start + max_documents - documents), start + (not held))
            if stop > start:
                held.append(piece if stop - start == piece.n_documents else piece.take(slice(start, stop)))
                nonzeros, documents, start = nonzeros + len(held[-1].words), documents + stop - start, stop
            if start < piece.n_documents:
                yield _emptied(held)
                nonzeros = documents = 0
    if held:
        yield _emptied(held)


def _emptied(held: list[Batch]) -> list[Batch]:
    """A waiting generator must not keep the pieces alive while their concatenation is used."""
    pieces, held[:] = held.copy(), []
    return pieces


def take_rows(batches: Iterable[Batch], rows: NDArray[np.int64]) -> Iterator[Batch]:
    """The documents with the given numbers in the whole sequence, in the given order.

    Rising numbers are streamed; any other order is gathered in memory.
    """
    by_number = np.argsort(rows, kind="stable")
    ascending = rows[by_number]
    pieces = _pieces(batches, ascending)
    if np.array_equal(rows, ascending):
        return recut(pieces)
    return recut([concatenate(list(pieces)).take(np.argsort(by_number))])


def _pieces(batches: Iterable[Batch], ascending: NDArray[np.int64]) -> Iterator[Batch]:
    first = 0
    for batch in batches:
        low, high = ascending.searchsorted([first, first + batch.n_documents])
        # Small pieces keep down the copies that are held while a batch fills.
        for rows in np.array_split(ascending[low:high] - first, 1 + len(batch.words) // PIECE_NONZEROS):
            if len(rows):
                yield batch.take(rows)
        first += batch.n_documents


def _entries(
    indptr: NDArray[np.int64], rows: ArrayLike | slice
) -> tuple[NDArray[np.int64], NDArray[np.int64] | slice]:
    """The row pointers of a selection of rows, and where its entries are."""
    if isinstance(rows, slice) and rows.step is None:
        start, stop, _ = rows.indices(len(indptr) - 1)
        kept = indptr[start : max(start, stop) + 1]
        return kept - kept[0], slice(kept[0], kept[-1])
    index = rows if isinstance(rows, slice) else np.asarray(rows, None if np.size(rows) else np.int64)
    starts = indptr[:-1][index]
    lengths = indptr[1:][index] - starts
    pointers = np.concatenate([[0], lengths.cumsum()])
    return pointers, np.repeat(starts - pointers[:-1], lengths) + np.arange(pointers[-1])


def _in_turn(orders: Sequence[TokenOrder | None]) -> TokenOrder | None:
    parts = list(filter(None, orders))
    if len(parts) < len(orders):
        return None
    columns = zip(*(part.columns for part in parts), strict=True)
    return TokenOrder(chain_rows([part.indptr for part in parts]), *map(np.concatenate, columns))


def chain_rows(pointers: Sequence[NDArray[np.int64]]) -> NDArray[np.int64]:
    return np.concatenate([[0], *map(np.diff, pointers)]).cumsum()
