"""From a plain function to a kernel for one length of rows, and its launch."""

import hashlib
from collections.abc import Callable
from functools import cache
from inspect import isfunction
from pathlib import Path
from threading import Lock
from types import FunctionType
from typing import Any

import numpy as np
from numba import config, cuda

from artm_engine.em import formulas
from artm_engine.em.cuda import e_kernels, m_kernels, warp
from artm_engine.em.cuda.warp import Layout

SIMULATED = bool(config.ENABLE_CUDASIM)
THREADS = 1 if SIMULATED else 128
# Each of the simulator's threads is one of Python's.
SIMULATED_BLOCKS = 2

# The simulator runs one kernel at a time.
_launching = Lock()
# Small collections need small grids, and the user can do nothing about it.
config.CUDA_LOW_OCCUPANCY_WARNINGS = 0
# numba-cuda compiles nothing without this alias, which NumPy 2.5 removed.
vars(np).setdefault("row_stack", np.vstack)


def layout_of(row_length: int) -> Layout:
    return Layout.simulated(row_length) if SIMULATED else Layout.of(row_length)


def blocks_for(n_tasks: int, layout: Layout) -> int:
    n_blocks = -(-n_tasks * layout.lanes // THREADS)
    return min(n_blocks, SIMULATED_BLOCKS) if SIMULATED else n_blocks


def launch(
    function: Callable[..., None], layout: Layout, n_blocks: int, stream: Any, *arguments: Any
) -> None:
    """It returns before the kernel has run. Integers go as int64 and other numbers as float32."""
    if n_blocks:
        with _launching:
            kernel(function, layout)[n_blocks, THREADS, stream](*map(_typed, arguments))


def _typed(value: Any) -> Any:
    if isinstance(value, tuple):
        return type(value)(*map(_typed, value))
    if isinstance(value, int | np.integer):
        return int(value)
    return np.float32(value) if isinstance(value, float | np.floating) else value


@cache
def kernel(function: Callable[..., None], layout: Layout) -> Any:
    bound = _rebound(function, _names(layout))
    if SIMULATED:
        return cuda.jit(_quiet(bound))
    # numba names the cache's files after this, and by itself watches only the kernel's own file.
    bound.__qualname__ += "_{}_{}_{}_{}".format(*layout, _digest())
    # The blocks that share a multiprocessor decide a thread's registers: 80, 128 or 255.
    side_by_side = 6 if layout.quads == 1 else 4 if layout.group > 1 else 1
    options = {"launch_bounds": (THREADS, side_by_side), "lto": False}
    try:
        return cuda.jit(bound, cache=True, **options)
    except RuntimeError:
        # No folder is writable, so each process compiles for itself.
        return cuda.jit(bound, **options)


@cache
def _names(layout: Layout) -> dict[str, Any]:
    """What the kernels see: their modules' names, with the functions among them made for this layout."""
    modules = formulas, e_kernels, m_kernels
    names = {name: value for module in modules for name, value in vars(module).items()}
    for name, value in names.items():
        function = getattr(value, "py_func", value)
        if isfunction(function) and function.__module__ in (module.__name__ for module in modules):
            bound = _rebound(function, names)
            names[name] = bound if SIMULATED else cuda.jit(bound, device=True, forceinline=True)
    if SIMULATED:
        names.update(warp.LANEWISE, warp=warp.Warp(layout))
    else:
        from artm_engine.em.cuda import tile_ir, warp_ir

        names.update(tile_ir.LANEWISE, warp=warp_ir.compiled_warp(layout))
    return names


def _rebound(function: Callable[..., Any], names: dict[str, Any]) -> FunctionType:
    return FunctionType(function.__code__, names)


def _quiet(function: FunctionType) -> FunctionType:
    """Kernels divide by zero on purpose. The simulator looks for `cuda` among the outer function's names."""

    def quiet(*arguments: Any) -> None:
        with np.errstate(all="ignore"):
            function(*arguments)

    return FunctionType(quiet.__code__, function.__globals__, closure=quiet.__closure__)


@cache
def _digest() -> str:
    """Of the code that the kernels inline, and of the constant that they take from the CPU's."""
    sources = [*sorted(Path(__file__).parent.glob("*.py")), Path(formulas.__file__)]
    constants = repr(vars(e_kernels)["SMALLEST"]).encode()
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources) + constants).hexdigest()[:12]
