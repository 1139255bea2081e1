"""Small kernels for the work around the sweeps, where each NumPy call would cost more than its work."""
