"""The sums of `row_sums` for documents that get several passes, from a copy of their words' rows of Φ.

Scattered rows compete for the same lines of the cache, and are padded to whole vectors. In a *panel* they lie
end to end, and may be padded only to a quad. Sizes are in floats.
"""

from functools import lru_cache
from threading import get_ident
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.formulas import token_ratio
from artm_engine.em.groups import GROUP
from artm_engine.em.panel_groups import (
    QUAD,
    group_size,
    panel_copy,
    panel_step,
    panel_values,
    sum_quads,
    take_quads,
)
from artm_engine.em.row_sums import BUFFER_ROWS, TILE_FLOATS, TILE_ROWS, Half
from artm_engine.em.simd import ALIGNMENT, Floats, empty, load, moved, padded, prefetch, row, store, zeros
from artm_engine.em.vector_ir import LANES
from artm_engine.jit import inlined, kernel, pasted

# The copy costs about as much as a pass.
FEWEST_PASSES = 4
# A longer document would not stay in any cache, so it is read from Φ.
LARGEST_PANEL = 2**20
# Quads pay with few topics, and with more in a long document, while two groups fit the first-level cache.
FEW_TOPICS, LONG_DOCUMENT, LARGEST_GROUP = 64, 24, 3200
# A panel of quads up to this size is mostly still in the first-level cache for a second sweep.
SWEPT_TWICE = 10240

# During this many passes over a small panel, the rows of the next are brought into the second-level cache,
# unless all of Φ fits there.
FETCHING_PASSES, SMALL_PANEL, SMALL_PHI = 8, 2**15, 2**18
LINE = ALIGNMENT // 4


class Panel(NamedTuple):
    """One thread's. It has no room if it is not to be used."""

    room: Floats
    """One row, with the groups end to end."""
    owners: NDArray[np.uint32]
    """Each group's document."""
    starts: NDArray[np.uint64]
    """Each group's first non-zero."""
    quad_sums: Floats
    """One row, or none if quads are not to be used."""
    sizes: NDArray[np.int64]
    """The number of groups of each document of a tile."""
    values: Floats
    """The counts and the weights of the groups' rows, for a tile that is swept twice."""
    n_topics: int


class Tile(NamedTuple):
    """The documents from `first` to `last`, in so many groups."""

    first: int
    last: int
    n_groups: int
    in_quads: bool


def workspace(n_topics: int, longest: int, n_passes: int) -> tuple[Floats, Panel]:
    """This thread's buffer for `sum_tile`, and its panel, for documents of up to `longest` non-zeros."""
    needed = (longest + LANES) * padded(n_topics)
    size = max(TILE_FLOATS, min(1 << needed.bit_length(), LARGEST_PANEL))
    return _workspace(get_ident(), n_topics, size if n_passes >= FEWEST_PASSES else 0)


# Making one takes as long as the passes over a short document. Kernels leave its sums at zero.
@lru_cache(8)
def _workspace(thread: int, n_topics: int, size: int) -> tuple[Floats, Panel]:
    n, has_quads = size // (GROUP * n_topics), size and LANES * n_topics <= LARGEST_GROUP
    sums = zeros(1 if has_quads else 0, LANES // QUAD * padded(n_topics))
    sizes, values = np.empty(TILE_ROWS, np.int64), empty(2, SWEPT_TWICE // QUAD)
    panel = Panel(
        empty(1, size), np.empty(n, np.uint32), np.empty(n, np.uint64), sums, sizes, values, n_topics
    )
    return zeros(BUFFER_ROWS, n_topics), panel


@kernel
def plan_tile(panel: Panel, indptr: NDArray[np.int64], first: int, end: int) -> Tile:
    """Give groups to documents from `first` on; to none if that one has no room.

    How a document is laid out depends on nothing but its length, so its θ does not depend on the others.
    """
    in_quads = _in_quads(panel, indptr[first + 1] - indptr[first])
    size = group_size(QUAD) if in_quads else GROUP
    floats = _floats(panel, QUAD) if in_quads else _floats(panel, LANES)
    last, used = first, 0
    while last < min(end, first + TILE_ROWS):
        length = indptr[last + 1] - indptr[last]
        panel.sizes[last - first] = (length + size - 1) // size
        needed = (used + panel.sizes[last - first]) * floats
        if needed > min(panel.room.shape[1], TILE_FLOATS if last > first else LARGEST_PANEL):
            break
        if not panel.room.shape[1] or _in_quads(panel, length) != in_quads:
            break
        for j in range(indptr[last], indptr[last + 1], size):
            panel.owners[used], panel.starts[used] = last, j
            used += 1
        last += 1
    return Tile(first, last, used, in_quads)


@inlined
def _in_quads(panel: Panel, length: int) -> bool:
    # With vectors as short as a group, quads pad no more rows, and need half the registers.
    return len(panel.quad_sums) > 0 and (
        panel.n_topics <= FEW_TOPICS or length >= LONG_DOCUMENT or LANES == GROUP
    )


@inlined
def _floats(panel: Panel, span: int) -> Any:
    """The size of a group."""
    return group_size(span) * ((panel.n_topics + span - 1) // span * span)


@pasted
def sum_panel(half: Half, tile: Tile, buffer: Floats, panel: Panel, done: int) -> None:
    """As `sum_tile`, for a tile that has had `done` passes. Only one of a single document can be large."""
    if tile.in_quads and tile.n_groups * _floats(panel, QUAD) <= SWEPT_TWICE:
        _sweep_twice(half, tile, buffer, panel, done)
    elif tile.in_quads:
        _sweep(half, tile, panel.quad_sums, tile.first, panel, done, QUAD)
        for t in range(0, half.x.shape[1], LANES):
            store(row(buffer, GROUP), t, take_quads(row(panel.quad_sums, 0), t))
    elif tile.n_groups:
        _sweep(half, tile, buffer, tile.first - GROUP, panel, done, LANES)


@pasted
def _sweep_twice(half: Half, tile: Tile, buffer: Floats, panel: Panel, done: int) -> None:
    """All the weights and then all the sums, so that none waits for a division or leaves the registers."""
    groups, counts, weights = row(panel.room, 0), row(panel.values, 0), row(panel.values, 1)
    for g in range(0 if done else tile.n_groups):
        store(counts, g * LANES, _enter(half, panel, g, 0, QUAD)[1])
    n_topics, floats = panel.n_topics, _floats(panel, QUAD)
    coming, share = _to_fetch(half, tile, panel, done, QUAD)
    for g in range(tile.n_groups):
        _fetch(half, coming + g * share, share, n_topics)
        ahead = moved(groups, g * floats), row(half.x, panel.owners[np.uint64(g)])
        dots = panel_step(QUAD, ahead, None, n_topics)
        store(weights, g * LANES, token_ratio(load(counts, g * LANES), dots))
    for i in range(tile.last - tile.first):
        used = panel.sizes[np.uint64(i)]
        sum_quads(row(buffer, GROUP + i), groups, weights, used, n_topics)
        groups, weights = moved(groups, used * floats), moved(weights, used * LANES)


@inlined
def _sweep(half: Half, tile: Tile, sums: Floats, first: int, panel: Panel, done: int, span: int) -> None:
    """A group's rows are added during the next one's dot products, by when its weights are ready."""
    used, floats = tile.n_groups, _floats(panel, span)
    # Every other pass goes backwards, to begin with the groups that are still in the first-level cache.
    g, step = (used - 1, -1) if done % 2 and used * floats > TILE_FLOATS else (0, 1)
    ahead, n, d = _enter(half, panel, g, done, span)
    weights = token_ratio(n, panel_step(span, ahead, None, panel.n_topics))
    coming, share = _to_fetch(half, tile, panel, done, span)
    for k in range(used - 1):
        _fetch(half, coming + k * share, share, panel.n_topics)
        behind = ahead[0], weights, row(sums, d - first)
        g += step
        ahead, n, d = _enter(half, panel, g, done, span)
        weights = token_ratio(n, panel_step(span, ahead, behind, panel.n_topics))
    panel_step(span, None, (ahead[0], weights, row(sums, d - first)), panel.n_topics)


@inlined
def _to_fetch(half: Half, tile: Tile, panel: Panel, done: int, span: int) -> tuple[int, int]:
    """The first non-zero whose row this pass fetches for a later tile, and how many each group does."""
    share = group_size(span) // FETCHING_PASSES
    first = half.counts.indptr[tile.last] + (done - 1) * tile.n_groups * share
    pays = tile.n_groups * _floats(panel, span) <= SMALL_PANEL and half.y.size > SMALL_PHI
    inside = first + tile.n_groups * share <= len(half.counts.index)
    return first, share if 0 < done <= FETCHING_PASSES and pays and inside else 0


@inlined
def _fetch(half: Half, first: int, n_rows: int, n_topics: int) -> None:
    for j in range(first, first + n_rows):
        for t in range(0, n_topics, LINE):
            prefetch(row(half.y, half.counts.index[np.uint64(j)]), t, 2)


@inlined
def _enter(half: Half, panel: Panel, g: int, done: int, span: int) -> Any:
    """Group g with its document's θ, its counts, and the document. The first pass copies it from Φ."""
    (indptr, index, counts), d, j = half.counts, panel.owners[np.uint64(g)], panel.starts[np.uint64(g)]
    group = moved(row(panel.room, 0), g * _floats(panel, span))
    if not done:
        panel_copy(span, group, half.y, index, j, panel.n_topics)
    return (group, row(half.x, d)), panel_values(span, counts, j, indptr[d + 1]), d
