"""Finding where a document's topics change. `counts` is sentences × topics: Σ_w n_sw p(t|d,w)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.e_kernels import Cuts
from artm_engine.em.order.places import Ints, Sentences
from artm_engine.em.simd import Floats, load, log, row, store, total, zero
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import claimed
from artm_engine.jit import inlined, kernel

# The starts of the current segment that are kept in mind. Up to so many sentences, the search is exact.
BEAM = 96
# Pseudo-counts in each segment, over all topics.
SMOOTHING = 5.0
PENALTY_RANGE, PENALTY_STEPS = 1e4, 16


@kernel
def sentence_topics(
    sentences: Sentences, words: NDArray[np.int32], phi: Floats, theta: Floats, wanted: Floats, counts: Floats
) -> None:
    """`wanted` is a row with 1 for each topic to count."""
    indptr, bounds = sentences
    for d in range(len(indptr) - 1):
        for s in range(indptr[d], indptr[d + 1]):
            for i in range(bounds[s], bounds[s + 1]):
                phi_w, sums = row(phi, words[i]), zero()
                for t in range(0, phi.shape[1], LANES):
                    sums += load(phi_w, t) * load(row(theta, d), t)
                chance = total(sums)
                for t in range(0, phi.shape[1] if chance > 1e-30 else 0, LANES):
                    p = load(phi_w, t) * load(row(theta, d), t) / chance
                    store(row(counts, s), t, load(row(counts, s), t) + p * load(row(wanted, 0), t))


@kernel
def valleys(indptr: Ints, counts: Floats, window: int, cosines: Floats, depths: Floats) -> None:
    """Before each sentence: the cosine of the windows on either side, and the depth of a local minimum."""
    for d in range(len(indptr) - 1):
        first, end = indptr[d], indptr[d + 1]
        for s in range(first + 1, end):
            both, left, right = zero(), zero(), zero()
            for t in range(0, counts.shape[1], LANES):
                x, y = _sum(counts, max(first, s - window), s, t), _sum(counts, s, min(end, s + window), t)
                both, left, right = both + x * y, left + x * x, right + y * y
            size = np.sqrt(np.float64(total(left)) * total(right))
            cosines[s] = total(both) / size if size > 0 else 1
        for s in range(first + 1, end):
            # A level bottom counts once, at its start.
            if (s > first + 1 and cosines[s - 1] <= cosines[s]) or (
                s + 1 < end and cosines[s + 1] < cosines[s]
            ):
                continue
            before = after = s
            while before > first + 1 and cosines[before - 1] >= cosines[before]:
                before -= 1
            while after + 1 < end and cosines[after + 1] >= cosines[after]:
                after += 1
            depths[s] = (cosines[before] + cosines[after]) / 2 - cosines[s]


@inlined
def _sum(counts: Floats, first: int, end: int, t: int) -> Any:
    sums = zero()
    for s in range(first, end):
        sums += load(row(counts, s), t)
    return sums


@kernel
def best_cuts(
    counter: Cuts,
    cuts: Cuts,
    indptr: Ints,
    counts: Floats,
    n_topics: int,
    penalties: NDArray[np.float64],
    wanted: int,
    starts: Ints,
    opens: NDArray[np.bool_],
    beam: tuple[Floats, Ints, NDArray[np.float64]],
) -> None:
    """Mark the sentences that open a segment. For a `wanted` number, the penalty is searched for.

    No penalty may give that number, and then there are fewer.
    """
    for chunk in claimed(counter, len(cuts) - 1):
        for d in range(cuts[chunk], cuts[chunk + 1]):
            first, end, penalty = indptr[d], indptr[d + 1], penalties[d]
            low, high = penalty / PENALTY_RANGE, penalty * PENALTY_RANGE
            for step in range(PENALTY_STEPS):
                found = _search(counts, first, end, n_topics, penalty, starts, beam)
                if not wanted or found == min(wanted, end - first):
                    break
                low, high = (penalty, high) if found > wanted else (low, penalty)
                penalty = np.sqrt(low * high) if step < PENALTY_STEPS - 2 else high
            while end > first:
                end = starts[end - 1]
                opens[end] = True


@kernel
def _search(
    counts: Floats, first: int, end: int, n_topics: int, penalty: float, starts: Ints, beam: Any
) -> int:
    """Set `starts[s]` to the start of the last segment, were the text to end with s; count the segments."""
    sums, origins, before = beam
    best, slot = 0.0, 0
    for s in range(first, end):
        origins[slot], before[slot] = s, best - penalty
        for t in range(0, counts.shape[1], LANES):
            store(row(sums, slot), t, zero())
        best, worst = -np.inf, np.inf
        for k in range(min(BEAM, s - first + 1)):
            value = before[k] + _grow(row(sums, k), row(counts, s), counts.shape[1], n_topics)
            if value > best:
                best, starts[s] = value, origins[k]
            # A recent start has had no time to earn its penalty back.
            if value < worst and s - origins[k] >= BEAM // 2:
                worst, slot = value, k
        if s - first + 1 < BEAM:
            slot = s - first + 1
    found = 0
    while end > first:
        end, found = starts[end - 1], found + 1
    return found


@inlined
def _grow(sums: Any, sentence: Any, width: int, n_topics: int) -> float:
    """Add a sentence to a segment, and give the smoothed Σ_t n_t ln(n_t / n), less that of no sentence."""
    a = np.float32(SMOOTHING / n_topics)
    logs, size = zero(), zero()
    for t in range(0, width, LANES):
        n_t = load(sums, t) + load(sentence, t)
        store(sums, t, n_t)
        logs, size = logs + (n_t + a) * log(n_t + a), size + n_t
    n = total(size) + SMOOTHING
    return float(total(logs) - width * a * np.log(a) - n * np.log(n) + SMOOTHING * np.log(SMOOTHING))
