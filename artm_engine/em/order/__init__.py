"""E-steps that see the order of the words, and the kernels behind the `assignments` hook."""
