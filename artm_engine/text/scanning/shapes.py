"""What kinds of character each written form has, found for all of a chunk's forms at once."""

import string
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from artm_engine.text.scanning.forms import Forms

Strings = NDArray[np.object_]

SMALL, CAPITAL, INSIDE, RUSSIAN_SMALL, RUSSIAN_CAPITAL, OTHER = 1, 2, 4, 8, 16, 32
# Any later character is clipped to the last of these.
_KINDS = np.full(ord("я") + 2, OTHER, np.uint8)
_KINDS[list(string.ascii_lowercase.encode())] = SMALL
_KINDS[list(string.ascii_uppercase.encode())] = CAPITAL
_KINDS[list(b"0123456789_-")] = INSIDE
_KINDS[ord("а") : ord("я") + 1], _KINDS[ord("А") : ord("Я") + 1] = RUSSIAN_SMALL, RUSSIAN_CAPITAL


class Shapes(NamedTuple):
    """`latin` is an ASCII letter, then more or digits, `_` or `-`; `cyrillic` is а to я, not all capitals."""

    latin: NDArray[np.bool_]
    cyrillic: NDArray[np.bool_]
    has_capital: NDArray[np.bool_]


def as_array(strings: Iterable[str]) -> Strings:
    """NumPy picks from such an array several times as fast as Python does from a list."""
    return np.fromiter(strings, np.object_)


def marks(test: Callable[[str], bool], strings: Iterable[str]) -> NDArray[np.bool_]:
    return np.frombuffer(bytes(map(test, strings)), np.bool_)


def shapes_of(forms: "Forms", longest: int) -> Shapes:
    """Only a form of two to `longest` characters is `latin` or `cyrillic`."""
    starts, ends = forms.bounds[:-1], forms.bounds[1:] - 1
    kinds = _KINDS.take(forms.spelt, mode="clip")
    kinds[ends] = 0
    held, lengths = np.bitwise_or.reduceat(kinds, starts), ends - starts
    fits = (lengths > 1) & (lengths <= longest)
    return Shapes(
        fits & (held < RUSSIAN_SMALL) & (kinds[starts] < INSIDE),
        fits & ((held | RUSSIAN_CAPITAL) == RUSSIAN_SMALL | RUSSIAN_CAPITAL),
        (held & (CAPITAL | RUSSIAN_CAPITAL)) > 0,
    )
