"""A stand-in for NVIDIA's driver, under numba-cuda's real arrays, compiler, cache and launches.

It is as unforgiving as a GPU. New memory holds NaN, a stray or unaligned access fails, and a stream does
nothing until someone waits for it.
"""

import ctypes
import itertools
from collections import deque
from types import SimpleNamespace

import numpy as np
from cuda.bindings import driver as binding
from numba.cuda import codegen, dispatcher
from numba.cuda.cudadrv import driver

from tests.em.cuda.ptx import Kernel

CAPACITY, GAP = 2**26, 256


class Memory:
    def __init__(self):
        self.bytes, self.owned = np.zeros(CAPACITY, np.uint8), np.zeros(CAPACITY, bool)
        self.end, self.sizes = GAP, {}

    def allocate(self, size):
        start, self.end = self.end, self.end + size + -size % GAP + GAP
        if self.end > CAPACITY:
            self.end = start
            raise driver.CudaAPIError(binding.CUresult.CUDA_ERROR_OUT_OF_MEMORY, "out of memory")
        self.bytes[start : start + size], self.owned[start : start + size], self.sizes[start] = (
            255,
            True,
            size,
        )
        return start

    def span(self, start, size):
        assert size and self.owned[start : start + size].all(), "a copy is out of bounds"
        return self.bytes[start : start + size]

    def cells(self, addresses, dtype, count):
        size = np.dtype(dtype).itemsize
        assert not (addresses % (size * count)).any(), "an access is not aligned"
        assert (self.owned[addresses] & self.owned[addresses + size * count - 1]).all(), "out of bounds"
        return self.bytes.view(dtype), addresses // size


def host(address, size):
    return np.ctypeslib.as_array((ctypes.c_uint8 * size).from_address(address))


class Driver:
    def __init__(self):
        self.memory, self.pinned, self.handles = Memory(), {}, itertools.count(16)
        self.streams, self.events, self.copied, self.version = {}, {}, [], 13000

    def cuDriverGetVersion(self):
        return self.version

    def cuMemAlloc(self, size):
        return binding.CUdeviceptr(self.memory.allocate(size))

    def cuMemFree(self, pointer):
        self.cuCtxSynchronize()
        self.memory.owned[int(pointer) : int(pointer) + self.memory.sizes.pop(int(pointer))] = False

    def cuMemGetInfo(self):
        return CAPACITY - self.memory.end, CAPACITY

    def cuMemHostAlloc(self, size, flags):
        array = np.full(size, 255, np.uint8)
        self.pinned[array.ctypes.data] = array
        return array.ctypes.data

    def cuStreamCreate(self, flags):
        self.streams[handle := next(self.handles)] = deque()
        return binding.CUstream(handle)

    def cuEventCreate(self, flags):
        return binding.CUevent(next(self.handles))

    def cuEventRecord(self, event, stream):
        self.events[event] = stream, (mark := lambda: None)
        self.streams[stream].append(mark)

    def cuStreamWaitEvent(self, stream, event, flags):
        other, mark = self.events[event]

        def wait():
            while mark in self.streams[other]:
                self.streams[other].popleft()()

        self.streams[stream].append(wait)

    def cuStreamSynchronize(self, stream):
        while self.streams[stream]:
            self.streams[stream].popleft()()

    def cuCtxSynchronize(self):
        for stream in self.streams:
            self.cuStreamSynchronize(stream)

    def cuMemcpyHtoDAsync(self, target, source, size, stream):
        self.copied.append(size)
        self.streams[stream].append(lambda: np.copyto(self.memory.span(target, size), host(source, size)))

    def cuMemcpyDtoHAsync(self, target, source, size, stream):
        self.copied.append(size)
        self.streams[stream].append(lambda: np.copyto(host(target, size), self.memory.span(source, size)))

    def cuMemcpyDtoDAsync(self, target, source, size, stream):
        span = self.memory.span
        self.streams[stream].append(lambda: np.copyto(span(target, size), span(source, size)))

    def launch(self, stream, config, kernel, *arguments):
        values = [getattr(each, "value", each) for each in arguments]
        assert config.grid[0] > 0 and config.grid[1:] == config.block[1:] == (1, 1)
        work = self.memory, config.grid[0], config.block[0], values
        self.streams[int(stream.handle)].append(lambda: kernel.run(*work))


def install(capability=(9, 0)):
    """For the rest of this process."""
    own, context = Driver(), binding.CUcontext(1)
    idle = "cuCtxPushCurrent", "cuMemFreeHost", "cuStreamDestroy", "cuEventDestroy"
    calls = dict.fromkeys(idle, lambda _: None) | {k: getattr(own, k) for k in vars(Driver) if k[:2] == "cu"}
    calls |= {"cuDeviceGetCount": lambda: 1, "cuCtxGetDevice": lambda: 0, "cuCtxGetCurrent": lambda: context}
    vars(driver.driver).update(calls, is_initialized=True, initialization_error=None)
    driver._logger = driver.make_logger()
    card = {"device_id": 0, "compute_capability": capability, "name": "stand-in", "uuid": "0"}
    card |= {"set_current": lambda: None, "context": SimpleNamespace(handle=context)}
    driver.ExperimentalDevice = lambda _: SimpleNamespace(**card)
    driver._to_core_stream = lambda stream: stream
    dispatcher.launch, dispatcher.LaunchConfig = own.launch, SimpleNamespace

    def loaded(library):
        if "stand-in" not in library._cufunc_cache:
            assert library.get_cubin().code.startswith(b"\x7fELF")
            module = SimpleNamespace(initialized=True)
            library._cufunc_cache["stand-in"] = SimpleNamespace(
                module=module, kernel=Kernel(library.get_asm_str())
            )
        return library._cufunc_cache["stand-in"]

    codegen.CUDACodeLibrary.get_cufunc = loaded
    return own
