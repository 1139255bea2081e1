import numpy as np

from artm_engine.regularizers.correlation import CorrelateTopics
from tests.regularizers.objectives import Case


def log_normal(topics=slice(None), offset=0.3, ridge=0.1, sparsity=0.0):
    def centred(theta, held):
        eta = np.log(theta[:, topics] + offset / held.counts.sum(axis=1, keepdims=True))
        return eta - eta.mean(axis=1, keepdims=True)

    def objective(phi, theta, held):
        before = centred(held.theta, held)
        r = np.corrcoef(before.T)
        r = np.where(abs(r) > sparsity, r - sparsity**2 / r, 0) + sparsity**2 * np.eye(len(r))
        sigma = r * np.outer(before.std(axis=0), before.std(axis=0))
        sigma += (ridge - min(0, np.linalg.eigvalsh(sigma)[0])) * np.eye(len(r))
        deviations = centred(theta, held) - before.mean(axis=0)
        n_d = held.counts.sum(axis=1, keepdims=True)
        return -0.5 * np.sum(n_d / (n_d + 30) * deviations @ np.linalg.inv(sigma) * deviations)

    return objective


CASES = [
    Case(CorrelateTopics(tau=0.7, start=0), log_normal()),
    Case(CorrelateTopics(tau=0.7, start=0, sparsity=0.3, offset=2), log_normal(offset=2, sparsity=0.3)),
    Case(CorrelateTopics(tau=0.7, start=0, topics=[0, 1, 3], ridge=0.2), log_normal([0, 1, 3], ridge=0.2)),
]
