"""Which texts may have markup. Most have none, and this spares them the regular expressions."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import kernel
from artm_engine.text.scanning.points import Points

AMPERSAND, LESS, BACKSLASH, OPENING, CLOSING, ROUND, TICK = np.array(list(b"&<\\[](`"), np.uint32)
BLANK, SLASH, UPPER_A, LOWER_U, LOWER_X = np.array(list(b" /Aux"), np.uint32)


def with_signs(texts: Points) -> list[int]:
    """The places of all the texts that `blank_markup` would change, and of a few more."""
    marked = np.zeros(len(texts.texts), np.bool_)
    _mark(texts.values, texts.bounds, marked)
    return marked.nonzero()[0].tolist()


@kernel
def _mark(points: NDArray[np.uint32], bounds: NDArray[np.int64], marked: NDArray[np.bool_]) -> None:
    """With no branch, the loop becomes vector instructions."""
    for d in range(len(marked)):
        found = False
        for i in range(np.uint64(bounds[d]), np.uint64(bounds[d + 1] - 2)):
            a, b, c = points[i], points[i + np.uint64(1)], points[i + np.uint64(2)]
            found |= ((a == AMPERSAND) | (a == LESS)) & (b > BLANK)
            found |= (a == BACKSLASH) & ((b == LOWER_U) | (b == LOWER_X))
            found |= (a == OPENING) & ((b >= UPPER_A) | (b == SLASH))
            found |= (a == CLOSING) & ((b == ROUND) | (b == OPENING))
            found |= (a == TICK) & (b == TICK) & (c == TICK)
        marked[d] = found
