"""The E-step of a mixture, in which one topic makes a whole document."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.mixture.lanes import first_reaching, largest
from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import Floats, load, maximum, row, store, total, where_not_negative, zero
from artm_engine.em.vector_ir import LANES
from artm_engine.jit import inlined, kernel

# Each step waits for the one before, so this many documents take it side by side.
TILE = 32
# A topic that is this far behind the best, in log-likelihood, gets nothing.
HOPELESS = 12
# Taking a smaller share out of φ_wt is not worth a logarithm.
NEGLIGIBLE = np.float32(1e-3)
# One more factor, which is at least 10⁻¹⁶, still leaves a float32.
LEAST_PRODUCT = np.float32(1e-20)


class Mixture(NamedTuple):
    """Matrices are words × topics, padded. A document's other tokens, past those words, are left out."""

    phi: Floats
    log_phi: Floats
    log_pi: Floats
    """One row, with −∞ for its padding."""
    own: Floats
    """What one token adds to a topic's φ_wt; zero if a document may vote for itself."""
    least: Floats
    """What is left of a topic's φ_wt in any case."""


@kernel
def count_mixture(
    documents: Rows, mixture: Mixture, topics: NDArray[np.int32], shares: Floats, n_wt: Floats, buffer: Floats
) -> None:
    """Add n_dw p(t|d) to n_wt. `topics` and `shares` hold each document's largest p(t|d), and are renewed.

    Those shares of a document are first taken out of Φ. The buffer has `TILE` rows.
    """
    (indptr, words, counts), (n_words, width) = documents, mixture.log_phi.shape
    for first in range(0, len(indptr) - 1, TILE):
        tile = range(first, min(first + TILE, len(indptr) - 1))
        for d in tile:
            p, start, end = row(buffer, d - first), np.uint64(indptr[d]), np.uint64(indptr[d + 1])
            for t in range(0, width, LANES):
                sums = load(row(mixture.log_pi, 0), t)
                for j in range(start, end):
                    if words[j] < n_words:
                        sums += load(row(mixture.log_phi, words[j]), t) * counts[j]
                store(p, t, sums)
            for k in range(topics.shape[1]):
                if shares[d, k]:
                    p[topics[d, k]] += _taken_out(documents, start, end, mixture, topics[d, k], shares[d, k])
        for d in tile:
            _softmax(row(buffer, d - first), width)
        for d in tile:
            p = row(buffer, d - first)
            for j in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
                if words[j] < n_words:
                    n_w, n = row(n_wt, words[j]), counts[j]
                    for t in range(0, width, LANES):
                        store(n_w, t, load(n_w, t) + load(p, t) * n)
        for k in range(topics.shape[1]):
            for d in tile:
                p = row(buffer, d - first)
                best = largest(p, width)
                top = first_reaching(p, width, best)
                topics[d, k], shares[d, k], p[top] = top, best, 0


@inlined
def _softmax(p: Any, width: int) -> None:
    best, sums = largest(p, width), zero()
    for t in range(0, width, LANES):
        behind = load(p, t) - best
        store(p, t, where_not_negative(behind + HOPELESS, _exp(maximum(behind, -HOPELESS))))
        sums += load(p, t)
    scale = np.float32(1) / total(sums)
    for t in range(0, width, LANES):
        store(p, t, load(p, t) * scale)


@inlined
def _taken_out(documents: Rows, first: Any, end: Any, mixture: Mixture, t: Any, share: Any) -> Any:
    """The change in topic t's log-likelihood. Words that come once share one logarithm."""
    (_, words, counts), (phi, _, _, own, least), one = documents, mixture, np.float32(1)
    own_t, least_t, change, product = share * own[t], least[t], np.float32(0), one
    for j in range(first, end):
        if words[j] < len(phi):
            n, whole = counts[j], row(phi, words[j])[t]
            matters = (n * own_t > NEGLIGIBLE * whole) & (whole > least_t)
            left = max(whole - n * own_t, least_t) / whole if matters else one
            if n == 1 and product > LEAST_PRODUCT:
                product *= left
            elif matters:
                change += n * np.log(left)
    return change + np.log(product)


@inlined
def _exp(x: Any) -> Any:
    """To five digits between −`HOPELESS` and 0: the series for x/16, squared four times."""
    x, y = x * (1 / 16), zero() + 1
    for n in range(8, 0, -1):
        y = y * x * (1 / n) + 1
    for _ in range(4):
        y = y * y
    return y
