"""The two halves of the collapsed E-step over a packed Θ.

A topic outside a document's slots has n_td = 0, so its weight for a token is α·φ_wt. Together such topics
weigh α·(Σ_t φ_wt − Σ_slots φ_wt), which needs no look at any of them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.e_kernels import SMALLEST, Cuts
from artm_engine.em.row_sums import LARGEST_RATIO, LEAST_LEFT, Rows
from artm_engine.em.simd import Floats, above, load, maximum, prefetch, row, store, total, zero
from artm_engine.em.slots.layout import SLOTS, Places
from artm_engine.em.slots.picking import pick, set_topic, topic_at
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import claimed
from artm_engine.jit import inlined, kernel

# An opened row holds its topics, n_td, and θ_td's counts times the topic's share.
COUNTS, SHARED, OPEN_COLUMNS = SLOTS, 2 * SLOTS, 3 * SLOTS
# The rows of a thread's buffer.
WEIGHTS, SUMS, OUTSIDE, BUFFER_ROWS = 0, 1, 2, 3
# Documents are fetched this many tokens ahead.
AHEAD = 6
TINY = 1e-12


class Model(NamedTuple):
    """Φ, its sums over topics, and one token's share of the counts behind φ_wt, by word and by topic."""

    phi: Floats
    sums: Floats
    word_shares: Floats
    topic_shares: Floats
    alpha: np.float32


@inlined
def _open(model: Model, packed: Any, opened: Any) -> None:
    for i in range(SLOTS):
        set_topic(opened, i, np.int64(packed[i]))
    for i in range(0, SLOTS, LANES):
        n = load(packed, COUNTS + i)
        store(opened, COUNTS + i, n)
        store(opened, SHARED + i, (n + model.alpha) * pick(row(model.topic_shares, 0), opened, i))


@inlined
def _weigh(
    model: Model, w: int, n: Any, opened: Floats, first: int, n_rows: int, weights: Any, whole: np.bool_
) -> Any:
    """Leave in `weights` each slot's weight for a token without its own share; less α·φ_wt, unless `whole`.

    Gives Σ_t φ_wt·(n_td + α), and `n` over the sum of all topics' weights.
    """
    phi_w, alpha, products = row(model.phi, w), model.alpha, zero()
    for k in range(n_rows):
        slots = row(opened, first + k)
        for i in range(0, SLOTS, LANES):
            phi = pick(phi_w, slots, i)
            store(weights, k * SLOTS + i, phi)
            products += phi * load(slots, COUNTS + i)
    everywhere = alpha * model.sums[w]
    p = total(products) + everywhere
    own = min(n, np.float32(1)) / max(p, np.float32(1 / LARGEST_RATIO))
    of_word, left = own * model.word_shares[w], zero()
    for k in range(n_rows):
        slots = row(opened, first + k)
        for i in range(0, SLOTS, LANES):
            phi = load(weights, k * SLOTS + i)
            theta = (load(slots, COUNTS + i) + alpha) * maximum(1 - phi * own, LEAST_LEFT)
            weight = phi * (theta * maximum(1 - load(slots, SHARED + i) * of_word, LEAST_LEFT) - alpha)
            store(weights, k * SLOTS + i, weight + phi * alpha if whole else weight)
            left += weight
    ratio = n / (total(left) + everywhere)
    return p, ratio if 0 < ratio < LARGEST_RATIO else np.float32(0)


@kernel
def update_documents(
    counter: Cuts,
    cuts: Cuts,
    model: Model,
    by_document: Rows,
    theta: Floats,
    starts: Places,
    windows: Places,
    turns: Places,
    wiped: NDArray[np.bool_],
    own: tuple[Floats, Floats],
) -> None:
    """Update each document's n_td once. The topics of one window may take the slots of smaller ones."""
    (indptr, index, counts), (buffer, opened) = by_document, own
    weights, sums, outside = row(buffer, WEIGHTS), row(buffer, SUMS), row(buffer, OUTSIDE)
    for chunk in claimed(counter, len(cuts) - 1):
        for d in range(cuts[chunk], cuts[chunk + 1]):
            n_rows, window = starts[d + 1] - starts[d], turns[d] % (len(windows) - 1)
            low, high, assigned = windows[window], windows[window + 1], False
            for k in range(n_rows):
                _open(model, row(theta, starts[d] + k), row(opened, k))
            for j in range(indptr[d], indptr[d + 1]):
                w = index[j]
                _, ratio = _weigh(model, w, counts[j], opened, 0, n_rows, weights, np.bool_(True))
                assigned |= ratio > 0
                for i in range(0, n_rows * SLOTS, LANES):
                    store(sums, i, load(sums, i) + load(weights, i) * ratio)
                phi_w, ratio = row(model.phi, w), ratio * model.alpha
                for t in range(low, high, LANES):
                    store(outside, t, load(outside, t) + load(phi_w, t) * ratio)
            wiped[d] = not assigned
            _admit(opened, n_rows * SLOTS, sums, outside, low, high, weights)
            for i in range(n_rows * SLOTS):
                packed = row(theta, starts[d] + i // SLOTS)
                packed[i % SLOTS] = topic_at(weights, i)
                packed[COUNTS + i % SLOTS] = sums[i] if sums[i] > TINY else 0
                sums[i] = 0


@inlined
def _admit(opened: Floats, n_slots: int, sums: Any, outside: Any, low: int, high: int, topics: Any) -> None:
    """Leave the largest of the slots and the window in `topics` and `sums`, and `outside` all zero."""
    for i in range(n_slots):
        t = topic_at(row(opened, i // SLOTS), i % SLOTS)
        set_topic(topics, i, t)
        outside[t] = 0
    least = _least(sums, n_slots)
    for t in range(low, high):
        if outside[t] > sums[least]:
            set_topic(topics, least, t)
            sums[least] = outside[t]
            least = _least(sums, n_slots)
        outside[t] = 0


@inlined
def _least(values: Any, n: int) -> int:
    least, value = 0, values[0]
    for i in range(1, n):
        if values[i] < value:
            least, value = i, values[i]
    return least


@kernel
def open_documents(
    counter: Cuts, cuts: Cuts, model: Model, theta: Floats, starts: Places, opened: Floats, sizes: Floats
) -> None:
    """Ready Θ for `count_words`, and add each document's tokens in its slots to `sizes`."""
    for chunk in claimed(counter, len(cuts) - 1):
        for d in range(cuts[chunk], cuts[chunk + 1]):
            tokens = zero()
            for k in range(starts[d], starts[d + 1]):
                _open(model, row(theta, k), row(opened, k))
                for i in range(0, SLOTS, LANES):
                    tokens += load(row(theta, k), COUNTS + i)
            sizes[d] += total(tokens)


@kernel
def count_words(
    counter: Cuts,
    cuts: Cuts,
    model: Model,
    by_word: Rows,
    opened: Floats,
    starts: Places,
    sizes: Floats,
    floors: Floats,
    likelihood: NDArray[np.float64],
    n_wt: Floats,
    earlier: float,
    later: float,
    buffer: Floats,
) -> None:
    """As the dense `count_words`."""
    indptr, index, counts = by_word
    weights, sums = row(buffer, WEIGHTS), row(buffer, SUMS)
    for chunk in claimed(counter, len(cuts) - 1):
        for w in range(cuts[chunk], cuts[chunk + 1]):
            if earlier == 1 and indptr[w] == indptr[w + 1]:
                continue
            ratios, logs = 0.0, 0.0
            for j in range(indptr[w], indptr[w + 1]):
                coming = index[min(j + AHEAD, len(index) - 1)]
                for i in range(0, 2 * OPEN_COLUMNS, SLOTS):
                    prefetch(row(opened, starts[coming]), i)
                d = index[j]
                first, n_rows = starts[d], starts[d + 1] - starts[d]
                p, ratio = _weigh(model, w, counts[j], opened, first, n_rows, weights, np.bool_(False))
                logs += counts[j] * np.log(max(p / sizes[d], floors[w]))
                ratios += ratio
                for k in range(n_rows):
                    slots = row(opened, first + k)
                    for i in range(SLOTS):
                        sums[topic_at(slots, i)] += weights[k * SLOTS + i] * ratio
            likelihood[w] += logs
            everywhere = np.float32(ratios * model.alpha)
            for t in range(0, model.phi.shape[1], LANES):
                if len(n_wt):
                    n = (load(sums, t) + load(row(model.phi, w), t) * everywhere) * later
                    if earlier:
                        n += load(row(n_wt, w), t) * earlier
                    store(row(n_wt, w), t, above(n, SMALLEST))
                store(sums, t, zero())
