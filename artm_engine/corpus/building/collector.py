"""Keeping Python's garbage collector from going over the same old objects while a corpus is read."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# The records of a chunk all stay alive, so going over them as often as usual would find nothing.
NEW_OBJECTS = 50_000


@contextmanager
def old_objects_set_aside() -> Iterator[None]:
    """Reading makes many small objects, and each full collection would visit all of numba's and polars' too.

    New garbage is still collected. A program that sets objects aside itself is left alone.
    """
    ours, usual = not gc.get_freeze_count(), gc.get_threshold()
    if ours:
        gc.freeze()
        gc.set_threshold(usual[0] and max(usual[0], NEW_OBJECTS))
    try:
        yield
    finally:
        if ours:
            gc.set_threshold(*usual)
            gc.unfreeze()
