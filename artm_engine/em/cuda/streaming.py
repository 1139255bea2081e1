"""Blocks that have no room on the GPU pass through it, each copied while the one before is worked on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from numba import cuda
from numpy.typing import NDArray

from artm_engine.em.cuda.card import Card, OnCard

Arrays = Sequence[NDArray[Any]]


class Berth:
    """Room for any one of these blocks, whose last array is Θ: pinned on the host, and on the GPU.

    It copies on a stream of its own. Two berths take turns.
    """

    def __init__(self, card: Card, blocks: Sequence[Arrays]) -> None:
        largest = [max(arrays, key=len) for arrays in zip(*blocks, strict=True)]
        self._card, self._stream = card, cuda.stream()
        self._pinned = [cuda.pinned_array(each.shape, each.dtype) for each in largest]
        self._on_card = [card.empty(each.shape, each.dtype) for each in largest]
        self._arrived, self._done = cuda.event(), cuda.event()
        self._leaving: NDArray[Any] | None = None

    @contextmanager
    def holding(self, arrays: Arrays, sends_theta: bool, keeps_theta: bool) -> Iterator[list[OnCard]]:
        """Within, work on the card's stream finds the arrays at the start of those given."""
        self.clear()
        for array, pinned, on_card in zip(
            arrays if sends_theta else arrays[:-1], self._pinned, self._on_card, strict=False
        ):
            pinned[: len(array)] = array
            on_card[: len(array)].copy_to_device(pinned[: len(array)], stream=self._stream)
        self._arrived.record(self._stream)
        self._arrived.wait(self._card.stream)
        yield self._on_card
        self._done.record(self._card.stream)
        self._done.wait(self._stream)
        if keeps_theta:
            self._leaving, n = arrays[-1], len(arrays[-1])
            self._on_card[-1][:n].copy_to_host(self._pinned[-1][:n], stream=self._stream)

    def clear(self) -> None:
        """Wait until the last block is done, and write its Θ back."""
        self._stream.synchronize()
        if self._leaving is not None:
            self._leaving[:] = self._pinned[-1][: len(self._leaving)]
        self._leaving = None
