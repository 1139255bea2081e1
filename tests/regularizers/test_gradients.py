"""One pass of the real loop against the numerical gradient of each regularizer's objective."""

import pkgutil
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

from artm_engine import ARTM
from artm_engine.em.blocks import word_weights
from artm_engine.regularizers import Regularizer
from tests.reference import distance, norm, times_gradient
from tests.regularizers import objectives
from tests.regularizers.objectives import Held

CASES = [
    pytest.param(case, id=f"{module.name}-{case.regularizer.kind}-{i}")
    for module in pkgutil.iter_modules(objectives.__path__)
    for i, case in enumerate(import_module(f"{objectives.__name__}.{module.name}").CASES)
]


def matrices(model):
    state = model.fitted_.state
    return [np.array(x[:, : state.width], float) for x in (state.phi, state.thetas[0], state.n_wt)]


@pytest.mark.parametrize("case", CASES)
def test_a_pass_follows_the_objective(case):
    options = {"n_topics": 4, "algorithm": "em", "init": "random", "max_passes": 2, "tol": 0, "n_jobs": 1}
    given = case.corpus()
    model = ARTM(**options | case.settings, regularizers=[case.regularizer]).fit(given)
    phi, theta, n_wt = matrices(model)
    new_phi, new_theta, _ = matrices(model.resume(given, 1))
    state, corpus, tau = model.fitted_.state, model.encoder_.encode(given), case.regularizer.tau
    weights = word_weights(corpus, state.weighting.modalities)
    counts = corpus.matrix().toarray().astype(float) * (1 if weights is None else weights)
    held = Held(corpus, counts, phi, theta, n_wt, {name: own.values for name, own in state.learned.items()})

    def ratios(theta):
        return np.divide(counts, theta @ phi.T, out=np.zeros_like(counts), where=counts > 0)

    def by_modality(n_wt):
        return np.vstack([norm(n_wt[words], 0) for words in corpus.vocabulary.modalities.values()])

    n_td = theta * (ratios(theta) @ phi)
    on_theta = times_gradient(lambda x: case.objective(phi, x, held), theta)
    assert distance(new_theta, norm(n_td + tau * on_theta, 1)) < 2e-5

    held = replace(held, theta=new_theta, n_wt=phi * (ratios(new_theta).T @ new_theta))
    on_phi = times_gradient(lambda x: case.objective(x, new_theta, held), phi)
    assert distance(new_phi, by_modality(held.n_wt + tau * on_phi)) < 2e-5
    assert max(distance(new_theta, norm(n_td, 1)), distance(new_phi, by_modality(held.n_wt))) > 1e-3


# These change a third matrix or the E-step itself, so their own files differentiate the likelihood.
ELSEWHERE = {
    "em/test_author_step.py": "author_topics smooth_psi sparse_psi decorrelate_psi smooth_pi sparse_pi",
    "models/test_word_order.py": "bigram_topics sentence_topics",
    "regularizers/test_updates.py": "sparse_assignments select_topics thetaless",
}
RULES = "fixed_sparsity", "sharp_theta"


def test_no_built_in_regularizer_is_left_out():
    built_in = {name for name, kind in Regularizer.kinds.items() if kind.__module__.startswith("artm_engine")}
    elsewhere = " ".join(ELSEWHERE.values()).split()
    assert built_in == {*(each.values[0].regularizer.kind for each in CASES), *elsewhere, *RULES}
