"""Textbook EM, in float64 with p_tdw in full. Φ is words × topics; Θ is documents × topics."""

import numpy as np

from artm_engine import ARTM

PLAIN = {"n_background": 0, "regularizers": [], "algorithm": "em", "init": "random", "tol": 0}
COLD = PLAIN | {"document_passes": 10, "reuse_theta": False}


def norm(x, axis):
    x = np.maximum(x, 0)
    sums = x.sum(axis, keepdims=True)
    return x / np.where(sums > 0, sums, 1)


def assignments(phi, theta):
    return norm(theta[:, None, :] * phi[None], 2)


def e_step(n_dw, phi, n_passes=10, theta_addend=None, theta=None):
    """Θ and n_wt. `theta_addend(theta, n_td)` is θ ∂R/∂θ."""
    theta = np.full((len(n_dw), phi.shape[1]), 1 / phi.shape[1]) if theta is None else theta
    for _ in range(n_passes):
        n_td = np.einsum("dw,dwt->dt", n_dw, assignments(phi, theta))
        theta = norm(n_td + (theta_addend(theta, n_td) if theta_addend else 0), 1)
    return theta, np.einsum("dw,dwt->wt", n_dw, assignments(phi, theta))


def two_passes(X, **options):
    """Our Φ after one pass and after two, so that the second can be checked from the first."""
    fits = (ARTM(**COLD | options, max_passes=passes).fit(X) for passes in (1, 2))
    return [model.phi_.astype(float) for model in fits]


def distance(phi, other):
    """The largest L1 distance between corresponding topics."""
    return np.abs(phi - other).sum(axis=0).max()


def times_gradient(objective, x):
    """x ∂R/∂x, by central differences in ln x."""
    result = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        step = np.zeros_like(x)
        step[index] = 1e-5
        result[index] = (objective(x * np.exp(step)) - objective(x * np.exp(-step))) / 2e-5
    return result
