"""Training and inference on an NVIDIA GPU. Only `finding` and `limits` can be imported without numba-cuda."""
