"""What stands between two neighbouring words, which decides whether a phrase may span them."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import kernel
from artm_engine.text.scanning.points import Points
from artm_engine.text.scanning.scanner import Scan

# How a word follows the one before it. A known phrase is matched across LINE and above. A new one is sought
# only across SPACE and above, since the lines of a list or a header are not running text.
FIRST, PUNCTUATION, LINE, SPACE, HYPHEN, NOTHING = range(6)
WRITTEN = " ", " ", " ", " ", "-", ""
# Wider spacing separates the columns of a table.
MAX_SPACES = 2


def find_joints(texts: Points, found: Scan) -> NDArray[np.uint8]:
    """The joint before each word that was `found` in the texts."""
    joints = np.full(len(found.starts), FIRST, np.uint8)
    _classify(texts.values, texts.bounds, found.indptr, found.sentences, found.starts, found.ends, joints)
    return joints


def plain_joints(indptr: NDArray[np.int64]) -> NDArray[np.uint8]:
    """The joints of ready-made tokens, whose punctuation is unknown."""
    joints = np.full(indptr[-1] + 1, SPACE, np.uint8)
    joints[indptr] = FIRST
    return joints[:-1]


@kernel
def _classify(
    points: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    indptr: NDArray[np.int64],
    sentences: NDArray[np.int32],
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
    joints: NDArray[np.uint8],
) -> None:
    for d in range(len(indptr) - 1):
        for i in range(indptr[d] + 1, indptr[d + 1]):
            start, width = offsets[d] + ends[i - 1], starts[i] - ends[i - 1]
            if sentences[i] != sentences[i - 1]:
                joints[i] = PUNCTUATION
            elif starts[i] == ends[i] or starts[i - 1] == ends[i - 1]:
                joints[i] = SPACE  # A user's tokenizer rewrote the word, so its place is unknown.
            elif width == 1 and points[start] == 0x20:
                joints[i] = SPACE
            elif width == 0:
                joints[i] = NOTHING
            elif width == 1 and (points[start] == 0x2D or 0x2010 <= points[start] <= 0x2011):
                joints[i] = HYPHEN
            else:
                spaces = newlines = returns = 0
                for j in range(start, start + width):
                    point = points[j]
                    spaces += (point == 0x20) | (point == 0xA0) | (point == 0x202F) | (point == 0x2009)
                    newlines += point == 0x0A
                    returns += point == 0x0D
                if spaces + newlines + returns != width or newlines > 1 or returns > 1:
                    joints[i] = PUNCTUATION
                else:
                    joints[i] = SPACE if spaces == width and width <= MAX_SPACES else LINE
