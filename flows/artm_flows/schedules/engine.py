"""The process of one scheduled run: Prefect's own, with its imports spared the garbage collector."""

import runpy

from artm_flows.collector import spare_the_collector

if __name__ == "__main__":
    spare_the_collector()
    runpy.run_module("prefect.engine", run_name="__main__")
