"""A saved model's arrays: all in one file, or in format 1 a NumPy file each."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.array_file import ArrayWriter, map_arrays

FILE = "arrays.bin"
# A piece of this size is still in the cache when it is written, once its padding is taken out.
PIECE_BYTES = 2**20
CHECKED_VALUES = 16


def write_arrays(folder: Path, arrays: dict[str, NDArray[Any]]) -> dict[str, Any]:
    """Gives what the manifest must say of them."""
    with (folder / FILE).open("wb", PIECE_BYTES) as file:
        writer = ArrayWriter(file)
        for name, values in arrays.items():
            writer.add(name, values.dtype, _pieces(values))
    shapes = {name: values.shape for name, values in arrays.items()}
    return {"arrays": writer.layout, "shapes": shapes, "checksum": _checksum(arrays.values())}


def open_arrays(folder: Path, manifest: dict[str, Any]) -> tuple[set[str], Callable[[str], NDArray[Any]]]:
    """Their names, and a call that gives one. It is mapped, so whatever is kept must be copied."""
    if manifest["format_version"] == 1:
        names = {name.removesuffix(".npy") for name in manifest["files"]}
        return names, lambda name: np.lib.format.open_memmap(folder / f"{name}.npy", "r").view(np.ndarray)
    flat, shapes = map_arrays(folder / FILE, manifest["arrays"]), manifest["shapes"]
    arrays = {name: values.reshape(shapes[name]) for name, values in flat.items()}
    if _checksum(arrays.values()) != manifest["checksum"]:
        raise ValueError(f"{FILE} is not the file that was saved with it")
    return set(arrays), arrays.__getitem__


def _pieces(values: NDArray[Any]) -> Iterator[NDArray[Any]]:
    if values.flags.c_contiguous:
        return iter([values])
    step = max(1, PIECE_BYTES // values[0].nbytes)
    return (values[first : first + step] for first in range(0, len(values), step))


def _checksum(arrays: Iterable[NDArray[Any]]) -> int:
    """Of both ends of each array, which tell a file that is blank, half copied or another model's."""
    ends = (end for values in arrays for end in (values.flat[:CHECKED_VALUES], values.flat[-CHECKED_VALUES:]))
    return zlib.crc32(b"".join(end.tobytes() for end in ends))
