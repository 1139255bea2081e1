import numpy as np

from artm_engine.regularizers import Decorrelate, SmoothPhi, SmoothTheta, SparsePhi, SparseTheta
from tests.regularizers.objectives import Case

CASES = [
    Case(SmoothPhi(tau=0.7, relative=False), lambda phi, theta, held: np.log(phi).sum()),
    Case(SparsePhi(tau=0.3, relative=False, topics=[0]), lambda phi, theta, held: -np.log(phi[:, 0]).sum()),
    Case(SmoothTheta(tau=2, relative=False), lambda phi, theta, held: np.log(theta).sum()),
    Case(SparseTheta(tau=0.5, relative=False), lambda phi, theta, held: -np.log(theta).sum()),
    Case(Decorrelate(tau=30, relative=False), lambda phi, theta, held: -np.triu(phi.T @ phi, 1).sum()),
]
