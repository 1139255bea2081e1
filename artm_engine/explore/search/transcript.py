"""A file's texts, kept as they are counted, which saves reading the file again to store them."""

from collections.abc import Iterator

import numpy as np

from artm_engine.corpus.spill import Spill
from artm_engine.explore.search.array_file import Strings
from artm_engine.text.documents import Chunk


class Transcript:
    def __init__(self) -> None:
        self.has_texts = False
        self._spill, self._groups = Spill(), list[Strings]()

    def take(self, chunk: Chunk) -> Chunk:
        strings = Strings.of(chunk.texts or [""] * chunk.size)
        data = self._spill.keep(np.frombuffer(strings.data, np.uint8))
        self._groups.append(Strings(data.data, strings.bounds))
        self.has_texts |= bool(chunk.texts)
        return chunk

    def texts(self) -> Iterator[list[str]]:
        return (group.take(np.arange(len(group.bounds) - 1)) for group in self._groups)
