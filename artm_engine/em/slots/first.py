"""A document's first slots, found through each word's few likeliest topics and not through all of Φ."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.e_kernels import Cuts
from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import Floats, load, maximum, prefetch, row, store, total, zero
from artm_engine.em.slots.kernels import admit, least, write_slots
from artm_engine.em.slots.layout import SLOTS, Places
from artm_engine.em.slots.picking import pick, set_topic, topic_at
from artm_engine.em.slots.tiles import COUNTS, Model
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import claimed
from artm_engine.jit import kernel

ROUNDS = 3


class Leaders(NamedTuple):
    """A row for each word: `SLOTS` topics and then their φ_wt. `rest` sums φ_wt over its other topics."""

    rows: Floats
    rest: NDArray[np.float32]


@kernel
def find_leaders(counter: Cuts, cuts: Cuts, model: Model, leaders: Leaders, sums: Floats) -> None:
    for chunk in claimed(counter, len(cuts) - 1):
        for w in range(cuts[chunk], cuts[chunk + 1]):
            phi, topics, values = row(model.phi, w), row(leaders.rows, w), row(sums, 0)
            for i in range(SLOTS):
                set_topic(topics, i, i)
                values[i] = phi[i]
            place = least(values, SLOTS)
            for first in range(SLOTS, model.phi.shape[1], LANES):
                if total(maximum(load(phi, first) - values[place], 0)) > 0:
                    for t in range(first, first + LANES):
                        if phi[t] > values[place]:
                            set_topic(topics, place, t)
                            values[place] = phi[t]
                            place = least(values, SLOTS)
            rest = model.sums[w]
            for i in range(SLOTS):
                topics[COUNTS + i] = values[i]
                rest -= values[i]
            leaders.rest[w] = max(rest, np.float32(0))


@kernel
def fill_slots(
    counter: Cuts,
    cuts: Cuts,
    leaders: Leaders,
    by_document: Rows,
    lengths: Floats,
    alpha: np.float32,
    theta: Floats,
    starts: Places,
    space: Floats,
) -> None:
    """A few rounds of plain EM, in which a word's other topics count as having the mean n_td."""
    indptr, index, counts = by_document
    width = space.shape[1]
    old, new, weights, topics = row(space, 0), row(space, 1), row(space, 2), row(space, 3)
    for chunk in claimed(counter, len(cuts) - 1):
        for d in range(cuts[chunk], cuts[chunk + 1]):
            mean = lengths[d] / np.float32(width)
            for turn in range(ROUNDS):
                for t in range(0, width, LANES):
                    store(old, t, load(new, t) + (alpha if turn else alpha + mean))
                    store(new, t, zero())
                for j in range(indptr[d], indptr[d + 1]):
                    ahead = row(leaders.rows, index[min(j + 8, len(index) - 1)])
                    prefetch(ahead, 0)
                    prefetch(ahead, COUNTS)
                    word, p = row(leaders.rows, index[j]), zero()
                    for i in range(0, SLOTS, LANES):
                        store(weights, i, pick(old, word, i) * load(word, COUNTS + i))
                        p += load(weights, i)
                    whole = total(p) + leaders.rest[index[j]] * (alpha + mean)
                    if whole > 0:
                        for i in range(0, SLOTS, LANES):
                            store(weights, i, load(weights, i) / whole * counts[j])
                        for i in range(SLOTS):
                            new[topic_at(word, i)] += weights[i]
            n_slots = (starts[d + 1] - starts[d]) * SLOTS
            for i in range(n_slots):
                set_topic(topics, i, i)
                weights[i], new[i] = new[i], 0
            admit(topics, weights, n_slots, new, n_slots, width)
            write_slots(topics, weights, n_slots, theta, starts[d])
