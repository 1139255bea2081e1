import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artm_engine import ARTM
from tests import planted
from tests.reference import COLD, PLAIN, distance, e_step, norm, two_passes


@pytest.mark.parametrize("n_topics", [1, 2, 7, 8, 15, 16, 17, 33, 100])
def test_a_pass_agrees_with_numpy_for_any_number_of_topics(n_topics):
    X = planted.counts()
    first, second = two_passes(X, n_topics=n_topics)
    assert distance(second, norm(e_step(X, first)[1], 0)) < 1e-5


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 40), st.integers(-6, 9), st.integers(0, 99))
def test_any_shape_and_scale_of_counts_agrees_with_numpy(n_documents, n_words, n_topics, exponent, seed):
    rng = np.random.default_rng(seed)
    X = rng.random((n_documents, n_words)) * (rng.random((n_documents, n_words)) < 0.4) * 10.0**exponent
    X[0, 0] = 10.0**exponent
    first, second = two_passes(X, n_topics=n_topics)
    assert distance(second, norm(e_step(X, first)[1], 0)) < 1e-5


def test_inference_and_training_perplexity_agree_with_numpy():
    X = planted.counts()
    model = ARTM(5, **COLD, max_passes=3, inference_passes=10).fit(X)
    phi = model.phi_.astype(float)
    theta, _ = e_step(X, phi)
    np.testing.assert_allclose(model.transform(X), theta, atol=1e-5)
    perplexity = np.exp(-(X[X > 0] * np.log((theta @ phi.T)[X > 0])).sum() / X.sum())
    assert model.resume(X, 1).history_[-1]["perplexity"] == pytest.approx(perplexity, rel=1e-5)


def test_modalities_are_weighted_and_normalised_apart():
    X = planted.counts()
    first, second = two_passes(planted.with_tags(X, 20), n_topics=5, modality_weights={"tags": 3.5})
    _, n_wt = e_step(X * np.r_[np.ones(70), np.full(20, 3.5)], first)
    assert distance(second, np.vstack([norm(n_wt[:70], 0), norm(n_wt[70:], 0)])) < 1e-5


def test_a_modality_of_weight_zero_changes_nothing():
    X = planted.counts()
    first, second = two_passes(planted.with_tags(X, 20), n_topics=5, modality_weights={"tags": 0})
    assert distance(second[:70], norm(e_step(X[:, :70], first[:70])[1], 0)) < 1e-5


def test_equal_documents_count_the_same_whatever_their_length():
    X = planted.counts()
    first, second = two_passes(X, n_topics=5, document_weights="equal")
    assert distance(second, norm(e_step(norm(X, 1), first)[1], 0)) < 1e-5


def test_batches_add_up_to_the_whole():
    X = planted.counts()
    whole, parts = (ARTM(5, **PLAIN, max_passes=5).fit(data) for data in (X, planted.in_batches(X, 17)))
    assert distance(whole.phi_, parts.phi_) < 1e-5
    assert whole.scores_ == pytest.approx(parts.scores_, rel=1e-5)


def test_online_em_blends_counts_scaled_to_the_collection():
    X = planted.counts()
    options = COLD | {
        "algorithm": "online",
        "batch_size": len(X),
        "learning_offset": 2,
        "learning_decay": 0.7,
    }
    model = ARTM(5, **options, max_passes=1).fit(X)
    phi, n_wt = model.phi_.astype(float), model.fitted_.state.n_wt[:, :5].astype(float)
    rho = 3**-0.7
    assert distance(model.resume(X, 1).phi_, norm((1 - rho) * n_wt + rho * e_step(X, phi)[1], 0)) < 1e-5
    small_blocks = ARTM(5, algorithm="online", batch_size=10, max_passes=2).fit(X)
    assert small_blocks.fitted_.state.n_t.sum() == pytest.approx(X.sum(), rel=0.01)


@pytest.mark.parametrize("document_passes", [1, 4])
def test_the_likelihood_never_falls_when_theta_is_kept(document_passes):
    X = planted.counts()
    model = ARTM(7, **PLAIN, reuse_theta=True, document_passes=document_passes, max_passes=1).fit(X)
    likelihoods = []
    for _ in range(60):
        p = model.fitted_.state.thetas[0][:, :7].astype(float) @ model.phi_.T
        likelihoods.append((X[X > 0] * np.log(p[X > 0])).sum() / X.sum())
        model.resume(X, 1)
    assert np.diff(likelihoods).min() > -1e-6
    assert likelihoods[-1] > likelihoods[0] + 0.5
    assert np.diff(np.log([row["perplexity"] for row in model.history_])).max() < 1e-6


def _has_avx2():
    from numba.core.codegen import get_host_cpu_features

    return "+avx2" in get_host_cpu_features()


@pytest.mark.parametrize(
    ("cpu", "features"),
    [
        pytest.param(
            "haswell", "+avx,+avx2,+fma", marks=pytest.mark.skipif(not _has_avx2(), reason="needs AVX2")
        ),
        ("generic", ""),
    ],
)
def test_other_cpu_targets_agree_and_open_our_models(cpu, features, tmp_path):
    X = planted.counts()
    model = ARTM(19, max_passes=5).fit(X)
    model.save(tmp_path / "model")
    np.save(tmp_path / "theta.npy", model.transform(X))
    script = f"""
import numpy as np
from artm_engine import ARTM
from artm_engine.em.vector_ir import LANES
from tests import planted
from tests.em import test_agreement as agreement
from tests.em import test_collapsed as collapsed
from tests.regularizers import test_updates as updates
assert LANES == 8
for n_topics in (3, 8, 19, 100):
    agreement.test_a_pass_agrees_with_numpy_for_any_number_of_topics(n_topics)
agreement.test_inference_and_training_perplexity_agree_with_numpy()
updates.test_regularizers_together_agree_with_numpy()
collapsed.test_a_collapsed_pass_agrees_with_numpy(19)
theta = ARTM.load({str(tmp_path / "model")!r}).transform(planted.counts())
np.testing.assert_allclose(theta, np.load({str(tmp_path / "theta.npy")!r}), atol=1e-5)
"""
    target = {
        "NUMBA_CPU_NAME": cpu,
        "NUMBA_CPU_FEATURES": features,
        "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
    }
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | target, cwd=Path(__file__).parents[2], check=True
    )


@pytest.mark.skipif(
    (sys.platform, platform.machine(), sys.version_info[:2]) != ("linux", "x86_64", (3, 11)),
    reason="BigARTM's wheels need x86-64 Linux, and end at Python 3.11",
)
@pytest.mark.parametrize("regularized", [False, True])
def test_a_pass_agrees_with_bigartm_from_the_same_start(corpora, tmp_path, regularized):
    from experiments.benchmarks import libraries
    from experiments.benchmarks.corpora import load

    taus = [
        ("smooth_phi", "SmoothSparsePhiRegularizer", -0.01),
        ("smooth_theta", "SmoothSparseThetaRegularizer", 0.05),
        ("decorrelate", "DecorrelatorPhiRegularizer", 1000),
    ][: 3 * regularized]
    documents = load("searchsnippets")
    ours = [{"kind": kind, "tau": tau, "relative": False} for kind, _, tau in taus]
    first, second = two_passes(documents.matrix(), n_topics=21, regularizers=ours)
    np.save(tmp_path / "start.npy", first.T)
    options = {"start": str(tmp_path / "start.npy"), "regularizers": {name: tau for _, name, tau in taus}}
    peer = libraries.fit("bigartm", documents, topics=21, threads=1, passes=1, seed=0, **options)
    assert distance(second, peer.phi.T) < 1e-4 < distance(first, peer.phi.T)
