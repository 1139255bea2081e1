"""One fit's use of the GPU: its memory, and a stream on which its work runs in order."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numba import cuda
from numba.cuda.cudadrv.driver import CudaAPIError
from numpy.typing import DTypeLike, NDArray

from artm_engine.budget import written
from artm_engine.em.cuda import launching
from artm_engine.errors import SettingsError

A = TypeVar("A", bound=NDArray[Any])

OnCard = Any
"""A C-ordered array in the GPU's memory. It is never empty."""

# The rest is for inference during the fit, and for the driver.
USABLE_SHARE = 0.85


class Card:
    """`most_resident` limits the blocks that stay on it, to check streaming on few documents."""

    simulated = launching.SIMULATED

    def __init__(self, most_resident: int | None = None) -> None:
        self.most_resident = most_resident
        self._being_read: list[NDArray[Any]] = []

    @property
    def name(self) -> str:
        return "The CUDA simulator" if self.simulated else str(cuda.get_current_device().name)

    @cached_property
    def stream(self) -> Any:
        return cuda.stream()

    def room(self) -> float:
        return float(USABLE_SHARE * cuda.current_context().get_memory_info().free)

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> OnCard:
        try:
            return cuda.device_array(shape, dtype)
        except CudaAPIError as error:
            size = written(math.prod(shape) * np.dtype(dtype).itemsize)
            raise SettingsError(
                f"the GPU cannot give {size} more ({error}); use fewer topics or words, or device=cpu"
            ) from None

    def put(self, array: NDArray[Any]) -> OnCard:
        """A copy on the GPU. It waits for all the work so far."""
        self.copy(array, on_card := self.empty(array.shape, array.dtype))
        self.wait()
        return on_card

    def copy(self, array: NDArray[Any], into: OnCard) -> None:
        """In its turn on the stream. The driver may read the array until the next wait."""
        self._being_read.append(source := np.ascontiguousarray(array))
        into.copy_to_device(source, stream=self.stream)

    def get(self, array: OnCard) -> NDArray[Any]:
        return self.get_into(array, np.empty(array.shape, array.dtype))

    def get_into(self, array: OnCard, out: A) -> A:
        """It waits for all the work so far."""
        array.copy_to_host(out, stream=self.stream)
        self.wait()
        return out

    def wait(self) -> None:
        self.stream.synchronize()
        self._being_read.clear()


class Bench:
    """Launches for one length of rows, and the working arrays that are used again on every pass."""

    def __init__(self, card: Card, row_length: int) -> None:
        self.card, self.row_length, self._layout = card, row_length, launching.layout_of(row_length)
        self._arrays: dict[object, OnCard] = {}

    def array(self, name: str, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> OnCard:
        if (name, shape) not in self._arrays:
            self._arrays[name, shape] = self.card.empty(shape, dtype)
        return self._arrays[name, shape]

    def at_least(self, name: str, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> OnCard:
        """With these rows or more."""
        if name not in self._arrays or len(self._arrays[name]) < shape[0]:
            # A kernel may still be using the smaller one.
            self.card.wait()
            self._arrays[name] = self.card.empty((max(1, shape[0]), *shape[1:]), dtype)
        return self._arrays[name]

    def send(self, name: str, values: NDArray[Any]) -> OnCard:
        self.card.copy(values, on_card := self.array(name, values.shape, values.dtype))
        return on_card

    def started(self, n_tasks: int) -> int:
        """The tasks that run side by side in a launch for so many."""
        return launching.blocks_for(n_tasks, self._layout) * launching.THREADS // self._layout.lanes

    def run(self, kernel: Callable[..., None], n_tasks: int, *arguments: Any) -> None:
        n_blocks = launching.blocks_for(n_tasks, self._layout)
        launching.launch(kernel, self._layout, n_blocks, self.card.stream, *arguments)
