"""Documents as vectors of BM25's weights, at unit length."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.glossary import Glossary, Weighted
from artm_engine.explore.search.kernels import Floats, Places, fetch_ahead, saturated
from artm_engine.explore.search.segment import Segment
from artm_engine.jit import kernel

Numbers = NDArray[np.int32]


class Vectors(NamedTuple):
    """An entry for each word of each document. A document's entries lie together."""

    owners: Numbers
    terms: Numbers
    weights: Floats

    @classmethod
    def of(
        cls, segment: Segment, owners: Places, places: Places, relative_lengths: Floats, glossary: Glossary
    ) -> "Vectors":
        """The documents at `places`, which are to be known as `owners`."""
        rows = segment.counts.indptr, segment.counts.words, segment.counts.counts
        size = (rows[0][places + 1] - rows[0][places]).sum()
        found = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.float32)
        size = _gather(
            *rows, places, owners, relative_lengths, glossary.shared[segment], glossary.idf, *found
        )
        return cls(found[0][:size], found[1][:size], found[2][:size])

    @classmethod
    def joined(cls, parts: Sequence["Vectors"]) -> "Vectors":
        if len(parts) == 1:
            return parts[0]
        none = np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.float32)
        return cls(*map(np.concatenate, zip(none, *parts, strict=True)))

    def summed(self, parts: NDArray[np.float64]) -> Weighted:
        """The sum of the documents, each times its part."""
        return Weighted.summed(self.terms.astype(np.int64), self.weights * parts[self.owners])

    def nearest(self, size: int, number: int, n_terms: int) -> tuple[Places, Floats]:
        """For each of `size` documents, the `number` others with the largest dot products, and those."""
        products, room = np.zeros((size, size), np.float32), 2 * len(self.terms)
        lists = np.zeros(n_terms, np.int32), np.empty(room, np.uint32), np.empty(room, np.float32)
        _multiply(*self, *lists, products)
        nearest, likeness = np.zeros((size, number), np.int64), np.zeros((size, number), np.float32)
        _keep_largest(products, nearest, likeness)
        return nearest, likeness


@kernel
def _gather(
    indptr: Places,
    own_terms: NDArray[np.int32],
    counts: Floats,
    places: Places,
    names: Places,
    relative_lengths: Floats,
    shared: Numbers,
    idf: NDArray[np.float64],
    owners: Numbers,
    terms: Numbers,
    weights: Floats,
) -> int:
    size = np.uint64(0)
    for j in range(len(places)):
        fetch_ahead(indptr, own_terms, counts, places, j)
        first, squares, length, name = size, np.float32(0), relative_lengths[names[j]], names[j]
        for i in range(np.uint64(indptr[places[j]]), np.uint64(indptr[places[j] + 1])):
            term = shared[np.uint32(own_terms[i])]
            weight = np.float32(idf[np.uint32(term)]) * saturated(counts[i], length)
            owners[size], terms[size], weights[size] = name, term, weight
            squares += weight * weight
            if weight > 0:
                size += np.uint64(1)
        scale = np.float32(1) / np.sqrt(squares)
        for i in range(first, size):
            weights[i] *= scale
    return int(size)


@kernel
def _multiply(
    owners: Numbers,
    terms: Numbers,
    weights: Floats,
    heads: NDArray[np.int32],
    listed: NDArray[np.uint32],
    values: Floats,
    products: Floats,
) -> None:
    """Each pair's dot product, on one side of the diagonal, from inverted lists that are made on the way.

    `heads` counts a term's entries, and then holds its list's place, inverted. A list begins with its end.
    """
    one, used = np.uint64(1), 0
    for term in terms:
        heads[np.uint32(term)] += 1
    for i in range(len(terms)):
        term, owner, weight = np.uint32(terms[i]), np.uint32(owners[i]), weights[i]
        length = heads[term]
        if length > 0:
            heads[term], listed[used] = ~used, used + 1
            used += length + 1
        head = np.uint64(~heads[term])
        end = np.uint64(listed[head])
        for k in range(head + one, end):
            products[owner, listed[k]] += weight * values[k]
        listed[end], values[end], listed[head] = owner, weight, end + one


@kernel
def _keep_largest(products: Floats, nearest: Places, likeness: Floats) -> None:
    """Of equals, the first stay."""
    last = nearest.shape[1] - 1
    for d in range(len(products)):
        for other in range(len(products)):
            product, k = products[d, other] + products[other, d], last
            if product > likeness[d, last]:
                while k and likeness[d, k - 1] < product:
                    nearest[d, k], likeness[d, k] = nearest[d, k - 1], likeness[d, k - 1]
                    k -= 1
                nearest[d, k], likeness[d, k] = other, product
