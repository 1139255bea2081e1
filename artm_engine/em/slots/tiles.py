"""The assignment of a *tile* of `LANES` tokens, each to its document's slots.

A topic outside the slots has n_td = 0, so its weight for a token is α·φ_wt. Together such topics weigh
α·(Σ_t φ_wt − Σ_slots φ_wt), which needs no look at any of them.

One token's steps wait for each other, so a tile goes through each step together.
"""

from typing import Any, NamedTuple

import numpy as np

from artm_engine.em.formulas import LARGEST_RATIO, left_over
from artm_engine.em.simd import Floats, below, load, maximum, minimum, row, store, total, zero, zeros
from artm_engine.em.slots.layout import SLOTS, Places
from artm_engine.em.slots.picking import pick, set_topic
from artm_engine.em.vector_ir import LANES
from artm_engine.jit import inlined

# An opened row holds its topics, n_td, and n_td + α times the topic's share.
COUNTS, SHARED, OPEN_COLUMNS = SLOTS, 2 * SLOTS, 3 * SLOTS
# The rows of `Tile.values`.
N, P, LEFT, OWN, OF_WORD, RATIO, SIZE, N_VALUES = range(8)


class Model(NamedTuple):
    """Φ, its sums over topics, and one token's share of the counts behind φ_wt, by word and by topic."""

    phi: Floats
    sums: Floats
    word_shares: Floats
    topic_shares: Floats
    alpha: np.float32


class Tile(NamedTuple):
    """A thread's work space. An *item* is a token with one of its document's opened rows."""

    words: Places
    values: Floats
    tokens: Places
    rows: Places
    weights: Floats
    sums: Floats
    """Two rows over topics, which are left zero."""


def new_tile(width: int) -> Tile:
    n_items = LANES * max(1, width // SLOTS)
    words, tokens, rows = (np.zeros(n, np.int64) for n in (LANES, n_items, n_items))
    return Tile(words, zeros(N_VALUES, LANES), tokens, rows, zeros(n_items, SLOTS), zeros(2, width))


@inlined
def open_row(model: Model, packed: Any, opened: Any) -> None:
    for i in range(SLOTS):
        set_topic(opened, i, np.int64(packed[i]))
    for i in range(0, SLOTS, LANES):
        n = load(packed, COUNTS + i)
        store(opened, COUNTS + i, n)
        store(opened, SHARED + i, (n + model.alpha) * pick(row(model.topic_shares, 0), opened, i))


@inlined
def put(model: Model, tile: Tile, g: int, w: int, n: Any, first: int, end: int, n_items: int) -> int:
    """Make token g of the tile n counts of the word w, with those opened rows. Gives the items so far."""
    values = tile.values
    tile.words[g], values[N, g], values[OF_WORD, g] = w, n, model.word_shares[w]
    values[P, g] = values[LEFT, g] = model.alpha * model.sums[w]
    while True:
        tile.tokens[n_items], tile.rows[n_items] = g, first
        n_items, first = n_items + 1, first + 1
        if first >= end:
            return n_items


@inlined
def weigh(model: Model, tile: Tile, opened: Floats, n_items: int, whole: np.bool_) -> None:
    """Give each slot its weight without the token's own share; less α·φ_wt, unless `whole`.

    P gets Σ_t φ_wt·(n_td + α), and RATIO the token's count over the sum of all topics' weights.
    """
    alpha, values = model.alpha, tile.values
    p, left, own, of_word = row(values, P), row(values, LEFT), row(values, OWN), row(values, OF_WORD)
    for item in range(n_items):
        g, slots, products = tile.tokens[item], row(opened, tile.rows[item]), zero()
        for i in range(0, SLOTS, LANES):
            phi = pick(row(model.phi, tile.words[g]), slots, i)
            store(row(tile.weights, item), i, phi)
            products += phi * load(slots, COUNTS + i)
        p[g] += total(products)
    n = load(row(values, N), 0)
    store(own, 0, below(minimum(n, 1) / load(p, 0), LARGEST_RATIO))
    store(of_word, 0, load(of_word, 0) * load(own, 0))
    for item in range(n_items):
        g, slots, added = tile.tokens[item], row(opened, tile.rows[item]), zero()
        for i in range(0, SLOTS, LANES):
            phi = load(row(tile.weights, item), i)
            theta = (load(slots, COUNTS + i) + alpha) * left_over(own[g], phi)
            theta = theta * left_over(of_word[g], load(slots, SHARED + i))
            store(row(tile.weights, item), i, phi * (theta if whole else theta - alpha))
            added += phi * (theta - alpha)
        left[g] += total(added)
    store(row(values, RATIO), 0, maximum(below(n / load(left, 0), LARGEST_RATIO), 0))


@inlined
def clear(tile: Tile) -> None:
    """The places that no token takes must count for nothing."""
    store(row(tile.values, N), 0, zero())
    store(row(tile.values, OF_WORD), 0, zero())
