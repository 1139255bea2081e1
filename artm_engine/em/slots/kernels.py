"""The two halves of the collapsed E-step over a packed Θ."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.e_kernels import SMALLEST, Cuts
from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import Floats, above, load, log, maximum, minimum, prefetch, row, store, total, zero
from artm_engine.em.slots.layout import SLOTS, Places
from artm_engine.em.slots.picking import set_topic, topic_at
from artm_engine.em.slots.tiles import (
    COUNTS,
    OPEN_COLUMNS,
    RATIO,
    SIZE,
    Model,
    N,
    P,
    Tile,
    clear,
    open_row,
    put,
    weigh,
)
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import claimed
from artm_engine.jit import inlined, kernel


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
    own: tuple[Tile, Floats],
) -> None:
    """Update each document's n_td once. The topics of one window may take the slots of smaller ones."""
    (indptr, index, counts), (tile, opened) = by_document, own
    sums, outside, ratios = row(tile.sums, 0), row(tile.sums, 1), row(tile.values, RATIO)
    topics = row(tile.weights, 0)
    for chunk in claimed(counter, len(cuts) - 1):
        for d in range(cuts[chunk], cuts[chunk + 1]):
            n_rows, window = starts[d + 1] - starts[d], turns[d] % (len(windows) - 1)
            low, high, assigned = windows[window], windows[window + 1], zero()
            for k in range(n_rows):
                open_row(model, row(theta, starts[d] + k), row(opened, k))
            for j in range(indptr[d], indptr[d + 1], LANES):
                n_tokens, n_items = min(LANES, indptr[d + 1] - j), 0
                clear(tile)
                for g in range(n_tokens):
                    n_items = put(model, tile, g, index[j + g], counts[j + g], 0, n_rows, n_items)
                    for t in range(low, high, SLOTS):
                        prefetch(row(model.phi, index[j + g]), t, 1)
                weigh(model, tile, opened, n_items, np.bool_(True))
                assigned += load(ratios, 0)
                for i in range(0, n_rows * SLOTS, LANES):
                    n = load(sums, i)
                    for g in range(n_tokens):
                        n += load(row(tile.weights, g * n_rows), i) * ratios[g]
                    store(sums, i, n)
                for g in range(n_tokens):
                    phi_w, ratio = row(model.phi, tile.words[g]), ratios[g] * model.alpha
                    for t in range(low, high, LANES):
                        store(outside, t, load(outside, t) + load(phi_w, t) * ratio)
            wiped[d] = total(assigned) == 0
            for i in range(n_rows * SLOTS):
                t = topic_at(row(opened, i // SLOTS), i % SLOTS)
                set_topic(topics, i, t)
                outside[t] = 0
            admit(topics, sums, n_rows * SLOTS, outside, low, high)
            write_slots(topics, sums, n_rows * SLOTS, theta, starts[d])


@inlined
def admit(topics: Any, sums: Any, n_slots: int, outside: Any, low: int, high: int) -> None:
    """Leave the largest of the slots and of `outside[low:high]` in `topics` and `sums`; zero that range."""
    place = least(sums, n_slots)
    for t in range(low, high):
        if outside[t] > sums[place]:
            set_topic(topics, place, t)
            sums[place] = outside[t]
            place = least(sums, n_slots)
        outside[t] = 0


@inlined
def least(values: Any, n: int) -> int:
    place, value = 0, values[0]
    for i in range(1, n):
        if values[i] < value:
            place, value = i, values[i]
    return place


@inlined
def write_slots(topics: Any, sums: Any, n_slots: int, theta: Floats, first: int) -> None:
    """Write a document's rows of Θ, and zero `sums`."""
    for i in range(n_slots):
        packed = row(theta, first + i // SLOTS)
        packed[i % SLOTS] = topic_at(topics, i)
        packed[COUNTS + i % SLOTS] = sums[i] if sums[i] > SMALLEST else 0
        sums[i] = 0


@kernel
def open_documents(
    counter: Cuts, cuts: Cuts, model: Model, theta: Floats, starts: Places, opened: Floats, sizes: Floats
) -> None:
    """Ready Θ for `count_words`, and add each document's tokens in its slots to `sizes`."""
    for chunk in claimed(counter, len(cuts) - 1):
        for d in range(cuts[chunk], cuts[chunk + 1]):
            tokens = zero()
            for k in range(starts[d], starts[d + 1]):
                open_row(model, row(theta, k), row(opened, k))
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
    tile: Tile,
) -> None:
    """As the dense `count_words`."""
    indptr, index, counts = by_word
    values = tile.values
    sums, ratios = row(tile.sums, 0), row(values, RATIO)
    for chunk in claimed(counter, len(cuts) - 1):
        for w in range(cuts[chunk], cuts[chunk + 1]):
            if earlier == 1 and indptr[w] == indptr[w + 1]:
                continue
            all_ratios, logs = 0.0, 0.0
            for j in range(indptr[w], indptr[w + 1], LANES):
                n_items = 0
                clear(tile)
                for g in range(min(LANES, indptr[w + 1] - j)):
                    d = index[j + g]
                    for i in range(0, OPEN_COLUMNS, SLOTS):
                        prefetch(row(opened, starts[d]), i, 1)
                    n_items = put(model, tile, g, w, counts[j + g], starts[d], starts[d + 1], n_items)
                    values[SIZE, g] = sizes[d]
                weigh(model, tile, opened, n_items, np.bool_(False))
                p = minimum(maximum(load(row(values, P), 0) / load(row(values, SIZE), 0), floors[w]), 1)
                logs += total(load(row(values, N), 0) * log(p))
                all_ratios += total(load(ratios, 0))
                for item in range(n_items):
                    slots, weights = row(opened, tile.rows[item]), row(tile.weights, item)
                    ratio = ratios[tile.tokens[item]]
                    for i in range(SLOTS):
                        sums[topic_at(slots, i)] += weights[i] * ratio
            likelihood[w] += logs
            everywhere = np.float32(all_ratios * model.alpha)
            for t in range(0, model.phi.shape[1], LANES):
                if len(n_wt):
                    n = (load(sums, t) + load(row(model.phi, w), t) * everywhere) * later
                    if earlier:
                        n += load(row(n_wt, w), t) * earlier
                    store(row(n_wt, w), t, above(n, SMALLEST))
                store(sums, t, zero())
