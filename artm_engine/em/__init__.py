"""The EM algorithm: kernels, the pass loop and its hooks, and where a fit starts."""
