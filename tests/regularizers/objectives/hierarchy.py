import numpy as np

from artm_engine.regularizers.hierarchy import PARENTS, PSI, ParentTopics
from tests.regularizers.objectives import Case


def likelihood_of_parents(phi, theta, held):
    return (held.learned[PARENTS] * np.log(phi @ held.learned[PSI].T)).sum()


CASES = [
    Case(ParentTopics(tau=0.7, relative=False), likelihood_of_parents, settings={"levels": levels})
    for levels in ([2, 4], [2, 3, 4])
]
