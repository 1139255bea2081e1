from itertools import islice

import numpy as np
import pytest

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.workers import Workers
from artm_engine.models.settings import ModelSettings
from artm_engine.models.training import Training
from artm_engine.regularizers import Decorrelate
from tests.planted import counts

CORPUS = Corpus.from_matrix(counts())


def training(**options):
    return Training(ModelSettings(4, **options), CORPUS, Workers(1))


def same(one, other):
    return (
        np.array_equal(one.delivered.phi, other.delivered.phi)
        and np.array_equal(one.state.n_wt, other.state.n_wt)
        and one.progress.history == other.progress.history
        and one.progress.converged == other.progress.converged
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"recipe": "sparse"},
        {"algorithm": "online", "max_passes": 6},
        {"algorithm": "gibbs", "max_passes": 9},
    ],
)
def test_a_fit_handed_on_at_every_pass_is_the_plain_fit(options):
    steps = training(**options)
    fitted = steps.start()
    while list(islice(steps.passes(fitted := steps.adopt(fitted)), 1)):
        pass
    assert same(fitted, steps.fit(0))


@pytest.mark.parametrize("shared", [{}, {"recipe": "sparse"}])
def test_fits_that_share_a_past_leave_it_as_it_was(shared):
    first = training(**shared)
    past = first.start()
    list(islice(first.passes(past), 5))
    late = shared or {"regularizers": [Decorrelate(tau=0.05, start=8)]}
    for steps in (training(**late), first):
        branch = steps.adopt(past)
        list(steps.passes(branch))
        assert same(branch, steps.fit(0))
