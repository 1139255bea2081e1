"""A document's first slots, found through each word's few likeliest topics and not through all of Φ."""

import numpy as np

from artm_engine.em.e_kernels import Cuts
from artm_engine.em.row_sums import Rows
from artm_engine.em.simd import Floats, load, maximum, row, store, total, zero
from artm_engine.em.slots.kernels import admit, least, write_slots
from artm_engine.em.slots.layout import SLOTS, Places
from artm_engine.em.slots.picking import set_topic, topic_at
from artm_engine.em.slots.tiles import Model
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import claimed
from artm_engine.jit import kernel


@kernel
def find_leaders(counter: Cuts, cuts: Cuts, model: Model, leaders: Floats) -> None:
    """Give each word two rows: its `SLOTS` likeliest topics, and their shares of Σ_t φ_wt."""
    for chunk in claimed(counter, len(cuts) - 1):
        for w in range(cuts[chunk], cuts[chunk + 1]):
            phi, topics, values = row(model.phi, w), row(leaders, 2 * w), row(leaders, 2 * w + 1)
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
            for i in range(SLOTS if model.sums[w] > 0 else 0):
                values[i] /= model.sums[w]


@kernel
def fill_slots(
    counter: Cuts,
    cuts: Cuts,
    leaders: Floats,
    others: Floats,
    by_document: Rows,
    theta: Floats,
    starts: Places,
    space: Floats,
) -> None:
    """One step of plain EM from a uniform θ. More would give a document too few topics, too soon.

    What a word's leaders leave of it is divided as in the row `others`, so broad topics are found too.
    """
    indptr, index, counts = by_document
    n_td, sums, topics = row(space, 0), row(space, 1), row(space, 2)
    for chunk in claimed(counter, len(cuts) - 1):
        for d in range(cuts[chunk], cuts[chunk + 1]):
            left = np.float32(0)
            for j in range(indptr[d], indptr[d + 1]):
                own, shares = row(leaders, 2 * index[j]), row(leaders, 2 * index[j] + 1)
                for i in range(SLOTS):
                    n_td[topic_at(own, i)] += shares[i] * counts[j]
                led = zero()
                for i in range(0, SLOTS, LANES):
                    led += load(shares, i)
                left += (np.float32(1) - total(led)) * counts[j]
            for t in range(0, space.shape[1], LANES):
                store(n_td, t, load(n_td, t) + load(row(others, 0), t) * left)
            n_slots = (starts[d + 1] - starts[d]) * SLOTS
            for i in range(n_slots):
                set_topic(topics, i, i)
                sums[i], n_td[i] = n_td[i], 0
            admit(topics, sums, n_slots, n_td, n_slots, space.shape[1])
            write_slots(topics, sums, n_slots, theta, starts[d])
