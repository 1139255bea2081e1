"""A block's counts as the GPU reads them: cut into tasks, each for the lanes that share a row."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from artm_engine.em.row_sums import Rows

# A row with more non-zeros is summed in pieces, or the commonest word would keep the whole GPU waiting.
PIECE = 256
ROW, START, END, PLACE = range(4)


class Tasks(NamedTuple):
    """The table lists the pieces, then the long rows that they make up, then the other rows.

    A piece or a short row has the non-zeros from START to END. A piece's sum goes to its PLACE, and a long
    row adds up the places from START to END in order, so the result does not depend on the GPU's timing.
    """

    columns: Any
    counts: Any
    table: Any
    end_of_pieces: int
    end_of_long: int
    end: int

    def moved(self, move: Callable[[Any], Any]) -> "Tasks":
        return Tasks(move(self.columns), move(self.counts), move(self.table), *self[3:])


def tasks_of(rows: Rows, with_empty: bool) -> Tasks:
    sizes, starts = np.diff(rows.indptr), rows.indptr[:-1]
    # The longest go first, so that the last to finish are short, and rows that share a warp are alike.
    order = np.argsort(-sizes, kind="stable")[: len(sizes) if with_empty else np.count_nonzero(sizes)]
    long, short = np.split(order, [np.count_nonzero(sizes > PIECE)])
    n_pieces = -(-sizes[long] // PIECE)
    ends, owners = n_pieces.cumsum(), long.repeat(n_pieces)
    places = np.arange(len(owners))
    firsts = starts[owners] + PIECE * (places - (ends - n_pieces).repeat(n_pieces))
    pieces = np.column_stack([owners, firsts, np.minimum(firsts + PIECE, rows.indptr[owners + 1]), places])
    table = np.concatenate(
        [
            # Pieces that run together then read the same rows of the other matrix, which stay in the cache.
            pieces[np.argsort(rows.index[firsts], kind="stable")],
            np.column_stack([long, ends - n_pieces, ends, long]),
            np.column_stack([short, starts[short], rows.indptr[short + 1], short]),
        ],
        dtype=np.int32,
    )
    tasks = Tasks(rows.index, rows.counts, table, len(pieces), len(pieces) + len(long), len(table))
    return tasks.moved(_not_empty)


def most_pieces(n_nonzeros: int) -> int:
    return 2 * n_nonzeros // PIECE


def _not_empty(array: Any) -> Any:
    """An empty array has no address on the GPU."""
    return array if len(array) else np.zeros((1, *array.shape[1:]), array.dtype)
