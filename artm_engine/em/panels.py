"""The sums of `row_sums` for documents that get several passes, from a copy of their words' rows of Φ.

Scattered rows compete for the same lines of the cache, and are padded to whole vectors. In a *panel* they lie
end to end, and few topics are padded only to a quad.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.formulas import token_ratio
from artm_engine.em.groups import GROUP
from artm_engine.em.panel_groups import QUAD, group_size, panel_copy, panel_step, panel_values, take_quads
from artm_engine.em.row_sums import TILE_FLOATS, TILE_ROWS, Half, Rows
from artm_engine.em.simd import Floats, empty, padded, row, store, zeros
from artm_engine.em.vector_ir import LANES
from artm_engine.jit import inlined, kernel

# The copy costs about as much as a pass.
FEWEST_PASSES = 4
# A longer document would not stay in any cache, so it is read from Φ.
LARGEST_PANEL = 2**20
# With more topics, a group of 16 rows in quads gains nothing on 8 whole ones.
MOST_IN_QUADS = 64


class Panel(NamedTuple):
    """One thread's. It has no groups if it is not to be used."""

    groups: Floats
    owners: NDArray[np.int64]
    """Each group's document."""
    starts: NDArray[np.int64]
    """Each group's first non-zero."""
    quad_sums: Floats
    """A row for each document of a tile, if the groups are in quads."""
    n_topics: int


def make_panel(counts: Rows, n_topics: int, n_passes: int) -> Panel:
    in_quads = n_topics <= MOST_IN_QUADS or LANES == GROUP
    size, span = (LANES, QUAD) if in_quads else (GROUP, LANES)
    floats, n = size * span * -(-n_topics // span), 0
    if n_passes >= FEWEST_PASSES:
        longest = -(-int(np.diff(counts.indptr).max(initial=0)) // size)
        n = max(TILE_FLOATS // floats, min(longest, LARGEST_PANEL // floats))
    sums = zeros(TILE_ROWS if in_quads and n else 0, LANES // QUAD * padded(n_topics))
    return Panel(empty(n, floats), np.empty(n, np.int64), np.empty(n, np.int64), sums, n_topics)


@kernel
def plan_tile(panel: Panel, indptr: NDArray[np.int64], first: int, end: int) -> tuple[int, int]:
    """Give groups to the documents from `first` on. The end of those that have them, and the groups used."""
    size, floats = group_size(QUAD) if len(panel.quad_sums) else GROUP, panel.groups.shape[1]
    last, used = first, 0
    while last < min(end, first + TILE_ROWS):
        needed = used + (indptr[last + 1] - indptr[last] + size - 1) // size
        if needed > len(panel.groups) or (last > first and needed * floats > TILE_FLOATS):
            break
        for j in range(indptr[last], indptr[last + 1], size):
            panel.owners[used], panel.starts[used] = last, j
            used += 1
        last += 1
    return last, used


@kernel
def sum_panel(half: Half, first: int, last: int, buffer: Floats, panel: Panel, used: int, done: int) -> None:
    """As `sum_tile`, for a planned tile that has had `done` passes."""
    if not used:
        return
    if not len(panel.quad_sums):
        _sweep(half, buffer, first - GROUP, panel, used, done, LANES)
        return
    _sweep(half, panel.quad_sums, first, panel, used, done, QUAD)
    for i in range(last - first):
        for t in range(0, half.x.shape[1], LANES):
            store(row(buffer, GROUP + i), t, take_quads(row(panel.quad_sums, i), t))


@inlined
def _sweep(half: Half, sums: Floats, first: int, panel: Panel, used: int, done: int, span: int) -> None:
    """A group's rows are added during the next one's dot products, by when its weights are ready."""
    # Every other pass goes backwards, to begin with the groups that are still in the first-level cache.
    g, step = (used - 1, -1) if done % 2 else (0, 1)
    ahead, n = _enter(half, panel, g, done, span)
    weights = token_ratio(n, panel_step(span, ahead, None, panel.n_topics))
    for _ in range(used - 1):
        behind = ahead[0], weights, row(sums, panel.owners[g] - first)
        g += step
        ahead, n = _enter(half, panel, g, done, span)
        weights = token_ratio(n, panel_step(span, ahead, behind, panel.n_topics))
    panel_step(span, None, (ahead[0], weights, row(sums, panel.owners[g] - first)), panel.n_topics)


@inlined
def _enter(half: Half, panel: Panel, g: int, done: int, span: int) -> Any:
    """Group g with its document's θ, and its counts. The first pass copies it from Φ."""
    (indptr, index, counts), d, j = half.counts, panel.owners[g], panel.starts[g]
    if not done:
        panel_copy(span, row(panel.groups, g), half.y, index, j, panel.n_topics)
    return (row(panel.groups, g), row(half.x, d)), panel_values(span, counts, j, indptr[d + 1])
