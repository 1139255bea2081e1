from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.workers import Workers
from artm_engine.models.fitting.training import Training
from artm_engine.models.settings import ModelSettings
from artm_engine.regularizers import Decorrelate
from artm_engine.scores import Score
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


@pytest.mark.parametrize("init", ["clusters", "kmeans"])
def test_a_shared_start_is_computed_once_and_changes_nothing(init):
    memo = {}

    def once(key, compute):
        return memo[key] if key in memo else memo.setdefault(key, compute())

    for options in ({}, {"n_background": 2, "beta": 0.5}, {}):
        alone = training(init=init, **options)
        assert same(replace(alone, once=once).fit(0), alone.fit(0))
    assert len(memo) == 1


def test_the_last_pass_is_scored_once():
    scored = []

    class CountedCalls(Score):
        direction = "maximize"

        def overall(self, view):
            scored.append(1)
            return len(scored)

    fitted = training(scores=[CountedCalls()], score_every=2, max_passes=4).fit(0)
    assert len(scored) == fitted.progress.scores["counted_calls"] == 2


def test_a_checkpoint_that_cannot_be_written_does_not_end_the_fit(tmp_path, caplog):
    (tmp_path / "file").touch()
    fitted = replace(training(), checkpoint=tmp_path / "file" / "checkpoint").fit(0)
    assert same(fitted, training().fit(0))
    assert "without a checkpoint" in caplog.text
