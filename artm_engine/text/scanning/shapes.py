"""What kinds of character each written form has, found for all of a chunk's forms at once."""

import string
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from artm_engine.text.scanning.forms import Forms

Strings = NDArray[np.object_]

SMALL, CAPITAL, INSIDE, OTHER = 1, 2, 4, 8
_KINDS = np.full(129, OTHER, np.uint8)
_KINDS[list(string.ascii_lowercase.encode())] = SMALL
_KINDS[list(string.ascii_uppercase.encode())] = CAPITAL
_KINDS[list(b"0123456789_-")] = INSIDE


def as_array(strings: Iterable[str]) -> Strings:
    """NumPy picks from such an array several times as fast as Python does from a list."""
    return np.fromiter(strings, np.object_)


def plain_forms(forms: "Forms", longest: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which are an ASCII letter and then more letters, digits, `_` or `-`; and which have a capital."""
    starts, ends = forms.bounds[:-1], forms.bounds[1:] - 1
    kinds = _KINDS.take(forms.spelt, mode="clip")
    kinds[ends] = 0
    held, lengths = np.bitwise_or.reduceat(kinds, starts), ends - starts
    is_plain = (held < OTHER) & (kinds[starts] < INSIDE) & (lengths > 1) & (lengths <= longest)
    return is_plain, (held & CAPITAL) > 0
