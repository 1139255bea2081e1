"""Keeping Python's garbage collector from going over the same old objects while a corpus is read."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def old_objects_set_aside() -> Iterator[None]:
    """Reading makes many small objects, and each full collection would visit all of numba's and polars' too.

    New garbage is still collected. A program that sets objects aside itself is left alone.
    """
    ours = not gc.get_freeze_count()
    if ours:
        gc.freeze()
    try:
        yield
    finally:
        if ours:
            gc.unfreeze()
