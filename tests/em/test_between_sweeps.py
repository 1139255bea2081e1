"""What a pass keeps or skips between its sweeps, and the read-out of Φ."""

import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.em.blocks import Weighting
from artm_engine.em.hooks import Regularization
from artm_engine.em.initialisation import blank_state
from artm_engine.em.loop import Loop
from artm_engine.em.read_out import read_out
from artm_engine.em.shard import Plan
from artm_engine.em.workers import Workers
from artm_engine.regularizers import Regularizer, SmoothTheta, SparsePhi, ThetaTerms
from artm_engine.regularizers.one_topic import OneTopic
from tests import planted
from tests.reference import COLD, norm


class SmoothByRow(Regularizer):
    """`SmoothTheta`, with an answer that is not kept from pass to pass."""

    def theta(self, view):
        return ThetaTerms(constant=np.ones(view.theta.shape[1]))


def test_a_kept_theta_addend_follows_tau_and_the_death_of_a_topic():
    X, killer = planted.counts(), SparsePhi(tau=1e6, relative=False, topics=(1,), start=1)
    kept, fresh = (
        ARTM(4, **COLD | {"regularizers": [kind(start=1, tau={4: 0.1, 5: 0.3}), killer]}, max_passes=7).fit(X)
        for kind in (SmoothTheta, SmoothByRow)
    )
    assert kept.topics()["dead"].to_list() == [False, True, False, False]
    assert np.array_equal(kept.phi_, fresh.phi_)
    assert np.array_equal(kept.transform(X), fresh.transform(X))


@pytest.mark.parametrize(("regularizers", "settled"), [([OneTopic()], True), ([], False)])
def test_a_loss_that_only_alternates_has_settled_if_whole_texts_are_assigned(regularizers, settled):
    corpus = Corpus.from_matrix(planted.counts())
    state = blank_state(corpus, 4, 0, Weighting({}, None))
    loop = Loop(state, Regularization(regularizers, 4, 0), corpus, Plan(), Workers(1))
    state.passes, state.losses = 14, [5 + 0.01 * (-0.99) ** i for i in range(14)]
    assert loop.converged(4e-4) == settled
    state.losses = [loss - 1e-3 * i for i, loss in enumerate(state.losses)]
    assert not loop.converged(4e-4)


def test_the_read_out_agrees_with_numpy():
    corpus = Corpus.from_matrix(np.ones((2, 300)))
    state = blank_state(corpus, 17, 2, Weighting({}, None))
    counts = np.random.default_rng(0).gamma(0.3, size=(300, 19)) * (np.arange(19) != 4)
    state.beta, state.masses[0] = {corpus.vocabulary.main: 0.2}, counts.sum(axis=0)
    state.phi[:, :19] = norm(counts, 0)
    expected = norm(np.maximum(counts - 0.9 * 0.2, 0), 0)
    subjects = expected[:, :17]
    sums = subjects.sum(axis=1, keepdims=True)
    taus = 0.3 / np.maximum((subjects * sums).sum(axis=0), 1e-9)
    subjects[:] = norm(subjects / (1 + taus * (sums - subjects)), 0)
    phi = read_out(state, corpus.vocabulary, collapsed=True, distinctness=0.3)
    assert np.allclose(phi[:, :19], expected, rtol=1e-5, atol=1e-8)
    assert not phi[:, 19:].any()
