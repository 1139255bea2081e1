"""How every numba kernel of the library is compiled and cached."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_BUILDERS = Path(__file__).parent / "em" / "vector_ir.py"


class _FolderCache(FunctionCache):  # type: ignore[misc]
    """numba watches only a kernel's own file; this also watches the files that it may inline."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _digest(Path(inspect.getfile(self._py_func)).parent)


@cache
def _digest(folder: Path) -> str:
    folders = (each for each in (folder, *folder.parents) if Path(__file__).parent in each.parents)
    paths = (path for each in (*folders,) or (folder,) for path in sorted(each.glob("*.py")))
    sources = (path.read_bytes() for path in (_BUILDERS, *paths))
    marks = b"@kernel", b"@inlined", b"@pasted", b"@intrinsic"
    return hashlib.sha256(b"".join(text for text in sources if any(m in text for m in marks))).hexdigest()


def kernel(function: F) -> F:
    """Compile a function on first use, free of the GIL, and keep the result on disk.

    A kernel cannot allocate arrays, and in return counts no references, which threads would fight over.
    It may call kernels and intrinsics only from its folder and those above, or the cache could go stale.
    Any intrinsic may use the builders of `em.vector_ir`.
    """
    dispatcher = numba.njit(**_OPTIONS)(function)
    try:  # noqa: SIM105
        dispatcher._cache = _FolderCache(function)
    except (RuntimeError, AttributeError):
        pass  # No folder is writable, so each process compiles for itself.
    return cast(F, dispatcher)


def inlined(function: F) -> F:
    """A part of kernels that is compiled into each call, where any constant arguments are known."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def pasted(function: F) -> F:
    """A large part that has one caller, with which it is compiled once; an inlined one is compiled twice."""
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))


def read_only(*arrays: NDArray[Any]) -> list[NDArray[Any]]:
    """Views for a kernel that also gets mapped files: numba would compile it again for writable arrays."""
    views = [np.ascontiguousarray(array).view(np.ndarray) for array in arrays]
    for view in views:
        view.setflags(write=False)
    return views
