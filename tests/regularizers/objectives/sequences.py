import numpy as np

from artm_engine.regularizers import SparseSegments
from tests.models.passages import jumbled, sentences_of
from tests.reference import assignments
from tests.regularizers.objectives import Case

SENTENCES = sentences_of(jumbled())


def sparse_segments(topics):
    def objective(phi, theta, held):
        p = assignments(phi, theta)
        return -sum(np.log(p[d, words].sum(axis=0))[topics].sum() for d, words in SENTENCES)

    return objective


CASES = [
    Case(SparseSegments(tau=0.05, relative=False), sparse_segments(slice(None)), jumbled),
    Case(SparseSegments(tau=0.05, relative=False, topics=[0, 2]), sparse_segments([0, 2]), jumbled),
]
