"""Opening NumPy's `.npy` files. With a dozen small ones, `np.load` took half of a model's time to load."""

import mmap
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Only plain types: numbers, dates and text.
HEADER = re.compile(
    rb"\x93NUMPY\x01\x00(..)\{'descr': '([<>|][biufmMSU][\w\[\]]+)', "
    rb"'fortran_order': (True|False), 'shape': \(([\d, ]*)\)",
    re.DOTALL,
)


def map_array(path: str) -> NDArray[Any]:
    """Copy what is to be kept: the file may be replaced, and Windows will not move it while it is mapped."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (making a Path takes as long as opening it)
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if not (header := HEADER.match(content[:256])):
        raise ValueError(f"{Path(path).name} is not a plain array")
    length, kind, by_column, sizes = header.groups()
    start = header.end(1) + int.from_bytes(length, "little")
    shape = [*map(int, sizes.replace(b",", b" ").split())]
    try:
        return np.ndarray(shape, kind.decode(), content, start, order="F" if by_column == b"True" else "C")
    except TypeError:
        raise ValueError(f"{Path(path).name} is cut short, or of an unknown type") from None
