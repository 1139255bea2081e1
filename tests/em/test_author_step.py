"""One pass of the three-matrix E-step against Theorem 3, with numerical gradients of R."""

import numpy as np
import pytest

from artm_engine import ARTM
from artm_engine.regularizers import Regularizer, SmoothTheta, SparseTheta, ThetaTerms
from artm_engine.regularizers.authors import DecorrelatePsi, SmoothPi, SmoothPsi, SparsePi, SparsePsi
from tests.reference import distance, norm, times_gradient
from tests.regularizers.objectives import X, small_corpus

BYLINES = ["a", "a;b", "b;c;d", "c", "d;a", "b", "a;c", "d", "b;d", "c;a;b", "a", "d;c"]
SIGNED = np.array([[name in byline for name in "abcd"] for byline in BYLINES])
WEIGHTS = np.random.default_rng(0).normal(size=(12, 3))
ABSOLUTE = {"tau": 0.5, "relative": False}


class LinearInTheta(Regularizer):
    def theta(self, view):
        return ThetaTerms(linear=WEIGHTS[view.rows])


@pytest.mark.parametrize(
    ("regularizer", "objective"),
    [
        (SmoothPsi(**ABSOLUTE), lambda psi, pi: np.log(psi).sum()),
        (SparsePsi(**ABSOLUTE, topics=[1]), lambda psi, pi: -np.log(psi[:, 1]).sum()),
        (DecorrelatePsi(tau=9, relative=False), lambda psi, pi: -np.triu(psi @ psi.T, 1).sum()),
        (SmoothPi(**ABSOLUTE), lambda psi, pi: np.log(pi[SIGNED]).sum()),
        (SparsePi(**ABSOLUTE), lambda psi, pi: -np.log(pi[SIGNED]).sum()),
        (SmoothTheta(**ABSOLUTE), lambda psi, pi: np.log(pi @ psi).sum()),
        (SparseTheta(**ABSOLUTE), lambda psi, pi: -np.log(pi @ psi).sum()),
        (LinearInTheta(tau=3, relative=False), lambda psi, pi: (WEIGHTS * (pi @ psi)).sum()),
    ],
    ids=lambda value: getattr(value, "kind", ""),
)
def test_a_pass_follows_the_objective(regularizer, objective):
    def matrices():
        state, pi = model.fitted_.state, np.zeros(SIGNED.shape)
        pi[SIGNED] = state.learned["author_shares"].values
        return state.phi[:15, :3].astype(float), state.learned["author_topics"].values.astype(float), pi

    def counts(phi, psi, pi):
        p = np.einsum("wt,ct,dc->dwtc", phi, psi, pi)
        return p * (X / p.sum(axis=(2, 3)))[:, :, None, None]

    corpus, options = small_corpus(by=BYLINES), {"algorithm": "em", "max_passes": 2, "tol": 0, "n_jobs": 1}
    model = ARTM(3, authors="by", regularizers=[regularizer], **options).fit(corpus)
    phi, psi, pi = matrices()
    model.resume(corpus, 1)
    new_phi, new_psi, new_pi = matrices()
    n_tc, n_cd = (np.einsum(f"dwtc->{axes}", counts(phi, psi, pi)) for axes in ("ct", "dc"))
    on_psi = regularizer.tau * times_gradient(lambda x: objective(x, pi), psi)
    on_pi = regularizer.tau * times_gradient(lambda x: objective(psi, x), pi)
    assert distance(new_psi, norm(n_tc + on_psi, 1)) < 2e-5
    assert distance(new_pi, norm(n_cd + on_pi, 1)) < 2e-5
    assert distance(new_phi, norm(counts(phi, new_psi, new_pi).sum(axis=(0, 3)), 0)) < 2e-5
    assert max(distance(new_psi, norm(n_tc, 1)), distance(new_pi, norm(n_cd, 1))) > 3e-4


def test_every_block_is_counted_once():
    corpus = small_corpus(by=BYLINES)
    whole, online = (
        ARTM(3, authors="by", algorithm="online", batch_size=size, max_passes=40, n_jobs=1).fit(corpus)
        for size in (12, 4)
    )
    assert online.author_topics()["tokens"].sum() == pytest.approx(X.sum(), abs=0.3)
    assert online.score(corpus) == pytest.approx(whole.score(corpus), abs=0.05)
