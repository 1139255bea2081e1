"""The log-normal prior's arithmetic. Each document is computed alone, so its θ does not depend on others."""

import numpy as np

from artm_engine.em.simd import Floats, load, log, maximum, minimum, row, store, total, zero
from artm_engine.em.vector_ir import LANES
from artm_engine.jit import kernel

# The addend takes at most this share of what a topic has above α. More would zero it, and α revive it.
MOST_TAKEN = 0.5


@kernel
def centred_logs(theta: Floats, lengths: Floats, offset: float, topics: Floats, eta: Floats) -> None:
    """η over the topics that are 1 in the row `topics`; zero for the others, and for empty documents."""
    mask, n_topics = row(topics, 0), np.float32(0)
    for t in range(0, eta.shape[1], LANES):
        n_topics += total(load(mask, t))
    for d in range(len(theta)):
        eta_d, sums = row(eta, d), zero()
        for t in range(theta.shape[1]):
            eta[d, t] = theta[d, t]
        for t in range(0, eta.shape[1], LANES):
            logs = log(load(eta_d, t) * lengths[d] + offset) * load(mask, t) * np.float32(lengths[d] > 0)
            store(eta_d, t, logs)
            sums += logs
        mean = total(sums) / max(n_topics, np.float32(1))
        for t in range(0, eta.shape[1], LANES):
            store(eta_d, t, (load(eta_d, t) - mean) * load(mask, t))


@kernel
def pull(
    theta: Floats,
    lengths: Floats,
    weights: Floats,
    offset: float,
    alpha: float,
    limit: float,
    precision: Floats,
    centre: Floats,
    eta: Floats,
    buffer: Floats,
) -> None:
    """Replace η by θ ∂R/∂θ = weight_d · θ/(θ + offset/n_d) · (centre − precision·η). `limit` is 1/τ or 0."""
    width = theta.shape[1]
    for d in range(len(theta)):
        for t in range(width):
            buffer[0, t], buffer[1, t] = eta[d, t], theta[d, t]
        with_alpha = lengths[d] + np.float32(alpha * width)
        for t in range(0, eta.shape[1], LANES):
            # Two sums, so that each multiply-add need not wait for the one before.
            even, odd = zero(), zero()
            for s in range(0, len(precision), 2):
                even += load(row(precision, s), t) * buffer[0, s]
                odd += load(row(precision, s + 1), t) * buffer[0, s + 1]
            share = load(row(buffer, 1), t)
            n = share * lengths[d]
            addend = (load(row(centre, 0), t) - even - odd) * n / (n + offset) * weights[d]
            if limit:
                addend = maximum(addend, minimum(alpha - share * with_alpha, 0) * (MOST_TAKEN * limit))
            store(row(eta, d), t, addend)
