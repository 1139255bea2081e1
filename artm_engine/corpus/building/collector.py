"""Keeping Python's garbage collector from going over the same old objects while a corpus is read."""

import gc
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

# The records of a chunk all stay alive, so going over them as often as usual would find nothing.
NEW_OBJECTS = 50_000

# The settings are the whole process's, so of several readers only the first changes and restores them.
_changing = threading.Lock()


@contextmanager
def old_objects_set_aside() -> Iterator[None]:
    """Reading makes many small objects, and each full collection would visit all of numba's and polars' too.

    New garbage is still collected. A program that sets objects aside itself is left alone.
    """
    with ExitStack() as undo:
        if _changing.acquire(blocking=False):
            undo.callback(_changing.release)
            if not gc.get_freeze_count():
                usual = gc.get_threshold()
                undo.callback(gc.set_threshold, *usual)
                undo.callback(gc.unfreeze)
                gc.freeze()
                gc.set_threshold(usual[0] and max(usual[0], NEW_OBJECTS))
        yield
