import numpy as np
import pytest

from artm_engine.em.workers import STRIDE, Workers, claimed
from artm_engine.jit import kernel


@kernel
def visit(counter, cuts, visits):
    for chunk in claimed(counter, len(cuts) - 1):
        visits[chunk] += 1


@pytest.mark.parametrize("n_jobs", [1, 2, 3, 7])
@pytest.mark.parametrize("n_chunks", [0, 1, 29, 100_003])
def test_every_chunk_is_claimed_once(n_jobs, n_chunks):
    visits = np.zeros(n_chunks + 1, np.int64)
    with Workers(n_jobs) as workers:
        workers.run(visit, np.arange(n_chunks + 1), visits)
    assert visits.tolist() == [1] * n_chunks + [0]


def test_a_thread_does_the_stretches_of_those_that_never_come():
    visits = np.zeros(3, np.int64)
    visit(np.zeros(5 * STRIDE, np.int64), np.arange(4), visits)
    assert visits.tolist() == [1, 1, 1]
