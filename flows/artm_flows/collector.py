"""Python's garbage collector in the processes that are ours alone: a command's, and a scheduled run's."""

import atexit
import gc
import sys


def spare_the_collector() -> None:
    """Imports make a million objects that stay alive; searching them for garbage takes seconds."""
    modules = len(sys.modules)

    def pass_over_imports(phase: str, info: dict[str, int]) -> None:
        nonlocal modules
        if phase == "start" and info["generation"] < 2 and len(sys.modules) > modules:
            modules = len(sys.modules)
            # This makes every object old without visiting it. Garbage among them waits for a full collection.
            gc.freeze()
            gc.unfreeze()

    gc.set_threshold(500_000)
    gc.callbacks.append(pass_over_imports)
    atexit.register(gc.freeze)
