"""Dask runs this in each local worker's process."""

import signal


def dask_setup(_: object) -> None:
    # Ctrl-C reaches every process of the terminal, and the run needs its workers to save a checkpoint.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
