"""The mean and covariance of η, the centred logarithm of θ, and the prior that they make."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.hooks import ratio
from artm_engine.em.learned import Learned
from artm_engine.em.log_normal.kernels import centred_logs, pull
from artm_engine.em.simd import Floats, pad, zeros
from artm_engine.em.state import State

Matrix = NDArray[np.float64]

MEAN, COVARIANCE = "log_theta_mean", "log_theta_covariance"
DOCUMENTS_AT_ONCE = 2**14
# Less than this is rounding, not a topic that varies.
LEAST_VARIANCE = 1e-9


def log_ratios(theta: Floats, n_d: Floats, topics: NDArray[Any], offset: float) -> Floats:
    """η, padded for the kernels."""
    eta = zeros(*theta.shape)
    centred_logs(theta, n_d, offset, pad(topics[None]), eta)
    return eta


class Moments(NamedTuple):
    """μ and Σ over all topics. Those that were not measured have zeros."""

    mean: Matrix
    covariance: Matrix

    @classmethod
    def of(cls, theta: Floats, n_d: Floats, topics: NDArray[Any], offset: float) -> "Moments":
        """Of the documents that are not empty, and the `topics` that are not zero."""
        width, n = theta.shape[1], max(1, int(np.count_nonzero(n_d)))
        sums, products = np.zeros(width), np.zeros((width, width))
        for first in range(0, len(theta), DOCUMENTS_AT_ONCE):
            rows = slice(first, first + DOCUMENTS_AT_ONCE)
            eta = log_ratios(theta[rows], n_d[rows], topics, offset)[:, :width].astype(np.float64)
            sums += np.ones(len(eta)) @ eta
            products += eta.T @ eta
        return cls(sums / n, products / n - np.outer(sums / n, sums / n))

    @classmethod
    def kept(cls, state: State) -> "Moments | None":
        learned = state.learned
        return cls(learned[MEAN].values, learned[COVARIANCE].values) if MEAN in learned else None

    def keep(self, state: State) -> None:
        state.learned.update({MEAN: Learned(self.mean, "m"), COVARIANCE: Learned(self.covariance, "mm")})

    @property
    def varying(self) -> NDArray[np.bool_]:
        return np.asarray(self.covariance.diagonal() > LEAST_VARIANCE)

    def on_top_of(self, earlier: "Moments | None", share: float) -> "Moments":
        """Of these documents, which are `share` of all, and the earlier ones.

        A topic that is new since then has only these to go by for its mean and variance.
        """
        if earlier is None:
            return self
        new = ~earlier.varying
        shift = (self.mean - earlier.mean) * ~new
        before = earlier.covariance + np.diag(self.covariance.diagonal() * new)
        covariance = share * self.covariance + (1 - share) * (before + share * np.outer(shift, shift))
        return Moments(self.mean - (1 - share) * shift, covariance)

    def correlations(self, sparsity: float = 0.0) -> Matrix:
        """The adaptive lasso's estimate. A topic that does not vary has none.

        The plain lasso shrinks strong correlations too, and as θ follows Σ, pass by pass they would fade.
        """
        scale = ratio(self.varying, np.sqrt(self.covariance.diagonal().clip(0)))
        plain = (self.covariance * np.outer(scale, scale)).clip(-1, 1)
        result = plain * (1 - ratio(sparsity**2, plain**2)).clip(0)
        np.fill_diagonal(result, 1)
        return np.asarray(result)


class Prior(NamedTuple):
    """Σ⁻¹ and Σ⁻¹μ for centred η, and the topics that they cover; all padded for the kernels."""

    precision: Floats
    centre: Floats
    topics: Floats

    @classmethod
    def of(cls, moments: Moments, topics: NDArray[Any], sparsity: float, ridge: float) -> "Prior":
        covered = (topics > 0) & moments.varying
        own = np.flatnonzero(covered)
        n, pairs = len(own), np.ix_(own, own)
        deviations = np.sqrt(moments.covariance.diagonal()[own])
        covariance = moments.correlations(sparsity)[pairs] * np.outer(deviations, deviations)
        if sparsity and n:
            # Thresholding can leave a negative eigenvalue; a larger diagonal mends that and keeps the zeros.
            ridge -= min(0.0, np.linalg.eigvalsh(covariance)[0])
        inverse = np.linalg.inv(covariance + ridge * np.eye(n))
        for axis in (0, 1):
            inverse -= inverse.sum(axis, keepdims=True) / max(1, n)
        mask = pad(covered[None])
        precision = zeros(mask.shape[1], len(topics))
        precision[pairs] = inverse
        centre = pad((precision[: len(topics), : len(topics)] @ moments.mean)[None])
        return cls(precision[: len(topics) + len(topics) % 2], centre, mask[0, : len(topics)])

    def addends(
        self, theta: Floats, n_d: Floats, weights: Floats, offset: float, alpha: float, tau: float
    ) -> Callable[[], Floats]:
        """A call that gives θ ∂R/∂θ for Θ as it then is, always in the same padded array.

        It is cut where `tau` times it would empty a topic. A `tau` of 0 cuts nothing.
        """
        eta, buffer, topics = zeros(*theta.shape), zeros(2, theta.shape[1]), pad(self.topics[None])
        limit = 1 / tau if tau > 0 else 0.0

        def addend() -> Floats:
            centred_logs(theta, n_d, offset, topics, eta)
            pull(theta, n_d, weights, offset, float(alpha), limit, self.precision, self.centre, eta, buffer)
            return eta

        return addend
