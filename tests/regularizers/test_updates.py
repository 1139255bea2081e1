"""Each regularizer's update against the numerical gradient of its objective."""

import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.regularizers import (
    Decorrelate,
    Regularizer,
    SelectTopics,
    SmoothPhi,
    SmoothTheta,
    SparseAssignments,
    SparsePhi,
    SparseTheta,
    ThetaTerms,
)
from tests import planted
from tests.reference import COLD, assignments, distance, e_step, norm, times_gradient, two_passes

X = planted.counts(n_documents=12, n_words=15, length=80) + 1
N_D = X.sum(axis=1, keepdims=True)


class Sharpen(Regularizer):
    def phi(self, view):
        return 2 * view.phi**2


class Concentrate(Regularizer):
    def theta(self, view):
        return 2 * view.theta**2


class Favour(Regularizer):
    def theta(self, view):
        return ThetaTerms(linear=np.outer(view.rows, np.arange(5)) / 10)


class Decide(Regularizer):
    def assignments(self, view):
        return 2 * view.counts[:, None] * view.p


PHI_OBJECTIVES = [
    (SmoothPhi, {}, 0.7, lambda phi: np.log(phi).sum()),
    (SparsePhi, {"topics": [0, 3]}, 0.7, lambda phi: -np.log(phi[:, [0, 3]]).sum()),
    (SmoothPhi, {"prior": "frequency"}, 2, lambda phi: (X.sum(0) / X.sum(0).mean() @ np.log(phi)).sum()),
    (SmoothPhi, {"words": ["w2", "w7"]}, 5, lambda phi: np.log(phi[[2, 7]]).sum()),
    (Decorrelate, {}, 30, lambda phi: -np.triu(phi.T @ phi, 1).sum()),
    (
        Decorrelate,
        {"topics": [1, 2, 4]},
        30,
        lambda phi: -np.triu(phi[:, [1, 2, 4]].T @ phi[:, [1, 2, 4]], 1).sum(),
    ),
    (Sharpen, {}, 50, lambda phi: (phi**2).sum()),
]


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize(("kind", "options", "tau", "objective"), PHI_OBJECTIVES)
def test_a_phi_regularizer_follows_its_objective(kind, options, tau, objective, relative):
    tau = 0.05 if relative else tau
    regularizer = kind(tau=tau, relative=relative, start=1, **options)
    first, second = two_passes(
        Corpus.from_matrix(X, [f"w{w}" for w in range(15)]), n_topics=5, regularizers=[regularizer]
    )
    _, n_wt = e_step(X, first)
    addend = times_gradient(objective, first)
    if relative:
        addend = np.sign(addend) * norm(np.abs(addend), 0) * n_wt.sum(axis=0)
    assert distance(second, norm(n_wt + tau * addend, 0)) < 1e-5 < 1e-3 < distance(second, norm(n_wt, 0))


THETA_OBJECTIVES = [
    (SmoothTheta(tau=2, relative=False), lambda theta: 2 * np.log(theta).sum()),
    (SparseTheta(tau=0.2, relative=False, topics=[1]), lambda theta: -0.2 * np.log(theta[:, 1]).sum()),
    (SmoothTheta(tau=0.1), lambda theta: (0.1 * N_D / 5 * np.log(theta)).sum()),
    (SmoothTheta(tau=0.1, topics=[0, 2]), lambda theta: (0.1 * N_D / 2 * np.log(theta[:, [0, 2]])).sum()),
    (SmoothTheta(tau=9, relative=False, documents=["3"]), lambda theta: 9 * np.log(theta[3]).sum()),
    (Concentrate(tau=20, relative=False), lambda theta: 20 * (theta**2).sum()),
    (Concentrate(tau=0.1), lambda theta: (0.05 * N_D * np.log((theta**2).sum(1, keepdims=True))).sum()),
    (Favour(tau=3, relative=False), lambda theta: 0.3 * np.arange(12) @ theta @ np.arange(5)),
]


@pytest.mark.parametrize(("regularizer", "objective"), THETA_OBJECTIVES)
def test_a_theta_regularizer_follows_its_objective(regularizer, objective):
    first, second = two_passes(X, n_topics=5, regularizers=[regularizer], document_passes=3)
    _, n_wt = e_step(X, first, 3, lambda theta, _: times_gradient(objective, theta))
    assert distance(second, norm(n_wt, 0)) < 1e-5 < 1e-3 < distance(second, norm(e_step(X, first, 3)[1], 0))


def test_topic_selection_follows_its_objective_once_theta_has_settled():
    """The update has n_td where the gradient has n_d·θ_td; they meet as τ goes to zero."""
    options = COLD | {"document_passes": 3000, "inference_passes": 3000}
    model = ARTM(3, **options, max_passes=40).fit(X)
    settled = model.transform(X).astype(float)
    n_t = model.fitted_.state.n_t
    addend = times_gradient(lambda theta: -X.sum() / 3 * np.log(N_D[:, 0] @ theta / X.sum()).sum(), settled)
    np.testing.assert_allclose(-N_D * settled * X.sum() / (3 * n_t), addend, rtol=0.02, atol=1e-3)

    phi = model.phi_.astype(float)
    model.set_params(regularizers=[SelectTopics(tau=0.2, relative=False)], document_passes=4).resume(X, 1)
    _, n_wt = e_step(X, phi, 4, lambda _, n_td: -0.2 * n_td * X.sum() / (3 * n_t))
    assert distance(model.phi_, norm(n_wt, 0)) < 1e-5


def test_a_relative_compiled_term_is_measured_at_the_topics_shares():
    model = ARTM(5, **COLD, max_passes=1).fit(X)
    phi, shares = model.phi_.astype(float), model.topics()["share"].to_numpy()
    linear = np.outer(np.arange(12), np.arange(5))
    size = np.maximum(linear @ shares, 1e-9)[:, None]
    _, n_wt = e_step(X, phi, 10, lambda theta, _: 0.1 * linear * theta * N_D / size)
    assert distance(model.set_params(regularizers=[Favour()]).resume(X, 1).phi_, norm(n_wt, 0)) < 1e-5


@pytest.mark.parametrize(
    ("kind", "of_p"), [(Decide, np.square), (SparseAssignments, lambda p: -np.log(p) / 5)]
)
def test_an_assignment_regularizer_follows_its_objective_in_both_phi_and_theta(kind, of_p):
    def objective(phi, theta):
        return 0.05 * np.einsum("dw,dwt->", X, of_p(assignments(phi, theta)))

    first, second = two_passes(
        X, n_topics=5, regularizers=[kind(tau=0.05, relative=False, start=1)], document_passes=2
    )
    theta, n_wt = e_step(X, first, 2, lambda theta, _: times_gradient(lambda x: objective(first, x), theta))
    expected = norm(n_wt + times_gradient(lambda x: objective(x, theta), first), 0)
    assert distance(second, expected) < 1e-5 < 1e-3 < distance(second, norm(n_wt, 0))


def test_regularizers_together_agree_with_numpy():
    regularizers = [
        SparsePhi(tau=0.3, relative=False, start=1, modalities=["text"]),
        Decorrelate(tau=20, relative=False),
        SmoothPhi(tau=1, relative=False, topics="background"),
        SparseTheta(tau=0.5, relative=False),
        SmoothTheta(tau=0.1, topics="background"),
    ]
    first, second = two_passes(planted.with_tags(X, 4), n_topics=4, n_background=1, regularizers=regularizers)
    subject, text = np.array([1, 1, 1, 1, 0]), (np.arange(15) < 11)[:, None]
    _, n_wt = e_step(X, first, 10, lambda *_: -0.5 * subject + 0.1 * N_D * (1 - subject))
    others = (first * subject).sum(axis=1, keepdims=True) - first
    n_wt += subject * (-0.3 * text - 20 * first * others) + (1 - subject)
    assert distance(second, np.vstack([norm(n_wt[:11], 0), norm(n_wt[11:], 0)])) < 1e-5


def test_the_thetaless_update_is_the_gradient_of_its_likelihood():
    def likelihood(phi):
        return (X * np.log(X / N_D @ norm(phi, 1) @ phi.T)).sum()

    models = [ARTM(5, recipe="thetaless", init="random", max_passes=n).fit(X) for n in (1, 2)]
    first, second = (model.phi_.astype(float) for model in models)
    assert distance(second, norm(times_gradient(likelihood, first), 0)) < 1e-5
    assert distance(second, norm(e_step(X, first, 1)[1], 0)) > 1e-3
    np.testing.assert_allclose(models[1].transform(X), X / N_D @ norm(second, 1), atol=1e-6)
