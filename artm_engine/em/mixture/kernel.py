"""The E-step of a mixture, in which one topic makes a whole document."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import Floats, load, maximum, row, store, total, where_not_negative, zero
from artm_engine.em.vector_ir import LANES
from artm_engine.jit import inlined, kernel

# A topic that is this far behind the best, in log-likelihood, gets nothing.
HOPELESS = 12
# Taking a smaller share out of φ_wt is not worth a logarithm.
NEGLIGIBLE = 1e-3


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

    Those shares of a document are first taken out of Φ. The buffer has two rows.
    """
    (indptr, words, counts), (phi, log_phi, log_pi, own, least) = documents, mixture
    (n_words, width), p, spare = log_phi.shape, row(buffer, 0), row(buffer, 1)
    for d in range(len(indptr) - 1):
        for t in range(0, width, LANES):
            sums = load(row(log_pi, 0), t)
            for j in range(indptr[d], indptr[d + 1]):
                if words[j] < n_words:
                    sums += load(row(log_phi, words[j]), t) * counts[j]
            store(p, t, sums)
        for k in range(topics.shape[1]):
            t = topics[d, k]
            for j in range(indptr[d], indptr[d + 1] if shares[d, k] else 0):
                w, n = words[j], counts[j]
                taken = n * shares[d, k] * own[t]
                if w < n_words and taken > NEGLIGIBLE * phi[w, t] and phi[w, t] > least[t]:
                    p[t] += n * (np.log(max(phi[w, t] - taken, least[t])) - log_phi[w, t])
        best, sums = _largest(p, width, spare), zero()
        for t in range(0, width, LANES):
            behind = load(p, t) - best
            store(p, t, where_not_negative(behind + HOPELESS, _exp(maximum(behind, -HOPELESS))))
            sums += load(p, t)
        scale = np.float32(1) / total(sums)
        for j in range(indptr[d], indptr[d + 1]):
            if words[j] < n_words:
                n_w, n = row(n_wt, words[j]), counts[j] * scale
                for t in range(0, width, LANES):
                    store(n_w, t, load(n_w, t) + load(p, t) * n)
        for k in range(topics.shape[1]):
            best, top = _largest(p, width, spare), 0
            while p[top] < best:
                top += 1
            topics[d, k], shares[d, k], p[top] = top, best * scale, 0


@inlined
def _largest(p: Any, width: int, spare: Any) -> Any:
    lanes = load(p, 0)
    for t in range(LANES, width, LANES):
        lanes = maximum(load(p, t), lanes)
    store(spare, 0, lanes)
    half = LANES // 2
    while half:
        for i in range(half):
            spare[i] = max(spare[i], spare[i + half])
        half //= 2
    return spare[0]


@inlined
def _exp(x: Any) -> Any:
    """To five digits between −`HOPELESS` and 0: the series for x/16, squared four times."""
    x, y = x * (1 / 16), zero() + 1
    for n in range(8, 0, -1):
        y = y * x * (1 / n) + 1
    for _ in range(4):
        y = y * y
    return y
