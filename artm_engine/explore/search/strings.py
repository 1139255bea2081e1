"""Strings end to end, as an index stores its texts and its terms' names."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.array_file import ArrayWriter

# Half of a surrogate pair can come from JSON.
ENCODING, ERRORS = "utf-8", "surrogatepass"


@dataclass(frozen=True)
class Strings:
    data: memoryview
    bounds: NDArray[np.int64]

    @classmethod
    def of(cls, texts: list[str]) -> "Strings":
        encoded = [text.encode(ENCODING, ERRORS) for text in texts]
        sizes = np.fromiter(map(len, [b"", *encoded]), np.int64, len(texts) + 1)
        return cls(memoryview(b"".join(encoded)), sizes.cumsum())

    @classmethod
    def named(cls, name: str, arrays: dict[str, Any]) -> "Strings":
        return cls(arrays[name].data, arrays[f"{name}.bounds"])

    def take(self, places: NDArray[np.integer[Any]]) -> list[str]:
        spans = zip(self.bounds[places].tolist(), self.bounds[places + 1].tolist(), strict=True)
        return [str(self.data[start:end], ENCODING, ERRORS) for start, end in spans]

    def containing(self, text: str) -> NDArray[np.int64]:
        """The places of the strings that have `text` in them."""
        wanted = text.encode(ENCODING, ERRORS)
        starts = np.array([found.start() for found in re.finditer(re.escape(wanted), self.data)], np.int64)
        places = self.bounds.searchsorted(starts, "right") - 1
        return np.unique(places[starts + len(wanted) <= self.bounds[places + 1]])


def write_strings(out: ArrayWriter, name: str, groups: Iterable[Strings]) -> None:
    sizes = [np.zeros(1, np.int64)]

    def pieces() -> Iterator[NDArray[np.uint8]]:
        for group in groups:
            sizes.append(np.diff(group.bounds))
            yield np.frombuffer(group.data, np.uint8)

    out.add(name, np.uint8, pieces())
    out.add(f"{name}.bounds", np.int64, [np.concatenate(sizes).cumsum()])
