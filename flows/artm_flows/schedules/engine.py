"""The process of one scheduled run: Prefect's own, with its imports spared the garbage collector."""

import atexit
import gc
import runpy

if __name__ == "__main__":
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    runpy.run_module("prefect.engine", run_name="__main__")
