"""The short vectors between the sweeps of a pass, where each NumPy call would cost more than its work."""
