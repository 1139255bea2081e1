"""The GPU against the CPU. Of other packages, it needs only numpy, numba and numba-cuda."""
