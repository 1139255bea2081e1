"""The E-step of a mixture, in which one topic makes a whole document."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import Floats
from artm_engine.jit import kernel

# A topic that is this far behind the best, in log-likelihood, gets nothing.
HOPELESS = 12
# Taking a smaller share out of φ_wt is not worth a logarithm.
NEGLIGIBLE = 1e-3


class Mixture(NamedTuple):
    """Matrices are words × topics. A document's other tokens, past those words, are left out."""

    phi: Floats
    log_phi: Floats
    log_pi: Floats
    own: Floats
    """What one token adds to a topic's φ_wt; zero if a document may vote for itself."""
    least: Floats
    """What is left of a topic's φ_wt in any case."""


@kernel
def count_mixture(
    documents: Rows, mixture: Mixture, topics: NDArray[np.int32], shares: Floats, n_wt: Floats, p: Floats
) -> None:
    """Add n_dw p(t|d) to n_wt. `topics` and `shares` hold each document's largest p(t|d), and are renewed.

    Those shares of a document are first taken out of Φ. `p` is a buffer.
    """
    (indptr, words, counts), (phi, log_phi, log_pi, own, least) = documents, mixture
    n_words, width = log_phi.shape
    for d in range(len(indptr) - 1):
        for t in range(width):
            p[t] = log_pi[t]
        for j in range(indptr[d], indptr[d + 1]):
            w, n = words[j], counts[j]
            if w < n_words:
                for t in range(width):
                    p[t] += n * log_phi[w, t]
                for k in range(topics.shape[1]):
                    t = topics[d, k]
                    taken = n * shares[d, k] * own[t]
                    if taken > NEGLIGIBLE * phi[w, t] and phi[w, t] > least[t]:
                        p[t] += n * (np.log(max(phi[w, t] - taken, least[t])) - log_phi[w, t])
        best, total = p[0], np.float32(0)
        for t in range(width):
            best = max(best, p[t])
        for t in range(width):
            p[t] = np.exp(p[t] - best) if p[t] > best - HOPELESS else 0
            total += p[t]
        for t in range(width):
            p[t] /= total
        for j in range(indptr[d], indptr[d + 1]):
            w, n = words[j], counts[j]
            if w < n_words:
                for t in range(width):
                    n_wt[w, t] += n * p[t]
        for k in range(topics.shape[1]):
            top = 0
            for t in range(width):
                if p[t] > p[top]:
                    top = t
            topics[d, k], shares[d, k], p[top] = top, p[top], 0
