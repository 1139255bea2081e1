"""pyLDAvis's page for the model in the current folder. Prints the seconds and CPU seconds that it took."""

import time
from importlib import import_module
from pathlib import Path

import numpy as np

if __name__ == "__main__":
    viewer = import_module("pyLDAvis")
    with np.load("model.npz") as file:
        arrays = dict(file)
    start, cpu = time.perf_counter(), time.process_time()
    # One process: its pool of workers would hide CPU time.
    prepared = viewer.prepare(**arrays, n_jobs=1)
    Path("pyldavis.html").write_text(viewer.prepared_data_to_html(prepared), "utf-8")
    print(time.perf_counter() - start, time.process_time() - cpu)
