import numpy as np

from artm_engine.regularizers import SmoothTime, SparseTime
from tests.regularizers.objectives import Case, small_corpus

# No document is from 2003. The modality's rows follow those of the 15 words.
YEARS = [2001, 2002, 2002, 2004, 2005, 2001, 2004, 2004, 2005, 2002, 2002, 2002]
SETTINGS = {"time": "year", "modality_weights": {"year": 10}}
# |x| has a gradient only away from zero, so the pass must not carry neighbours level or past each other.
SETTLED = SETTINGS | {"max_passes": 6}


def dated():
    return small_corpus(year=YEARS)


def sparse(phi, theta, held):
    joint = phi[[15, 16, 18, 19]] * held.n_wt[15:].sum(axis=0)
    return -np.log(joint / joint.sum(axis=1, keepdims=True)).sum()


def smooth(phi, theta, held):
    return -np.abs(np.diff(phi[15:], axis=0)).sum()


def smooth_per_token(phi, theta, held):
    return -np.abs(np.diff(phi[15:], axis=0)).sum(axis=0) @ held.n_wt[15:].sum(axis=0)


CASES = [
    Case(SparseTime(tau=0.1, relative=False), sparse, dated, SETTINGS),
    Case(SmoothTime(tau=0.3, per_token=False), smooth, dated, SETTLED),
    Case(SmoothTime(tau=0.01), smooth_per_token, dated, SETTLED),
]
