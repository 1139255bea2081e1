"""How a linear function of θ answers to Φ."""

import numpy as np

from artm_engine.em.e_kernels import SMALLEST, Cuts
from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import Floats, load, prefetch, row, store, total, zero
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import claimed
from artm_engine.jit import kernel

# The rows of this many non-zeros further on are fetched meanwhile.
AHEAD = 8


@kernel
def add_pulls(
    counter: Cuts,
    cuts: Cuts,
    by_word: Rows,
    phi: Floats,
    theta: Floats,
    u: Floats,
    n_wt: Floats,
    pulls: Floats,
) -> None:
    """Add Σ_d n_dw p_tdw to n_wt, and Σ_d n_dw p_tdw (u_td − Σ_s p_sdw u_sd) to `pulls`.

    The second is the gradient of Σ_d Σ_t u_td n_td in ln φ_wt, with Θ held.
    """
    (indptr, index, counts), width = by_word, phi.shape[1]
    for chunk in claimed(counter, len(cuts) - 1):
        for w in range(cuts[chunk], cuts[chunk + 1]):
            phi_w, n_w, pull_w = row(phi, w), row(n_wt, w), row(pulls, w)
            for j in range(indptr[w], indptr[w + 1]):
                theta_d, u_d, joint, valued = row(theta, index[j]), row(u, index[j]), zero(), zero()
                coming = index[min(j + AHEAD, len(index) - 1)]
                for t in range(0, width, LANES):
                    prefetch(row(theta, coming), t, 1)
                    prefetch(row(u, coming), t, 1)
                    p = load(phi_w, t) * load(theta_d, t)
                    joint += p
                    valued += p * load(u_d, t)
                p_w = total(joint)
                if p_w > SMALLEST:
                    inverse = np.float32(1) / p_w
                    scale, mean = counts[j] * inverse, total(valued) * inverse
                    for t in range(0, width, LANES):
                        n = load(phi_w, t) * load(theta_d, t) * scale
                        store(n_w, t, load(n_w, t) + n)
                        store(pull_w, t, load(pull_w, t) + n * (load(u_d, t) - mean))
