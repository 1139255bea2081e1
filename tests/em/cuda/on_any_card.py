"""Fits on whatever serves as the GPU in this process. `test_cuda` runs them on each in turn."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import pytest

from artm_engine import ARTM, ArtmError, Corpus
from artm_engine.em.blocks import make_blocks, prepare
from artm_engine.em.cuda import streaming, tasks
from artm_engine.em.cuda.card import Card
from artm_engine.em.device import on_device
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import Regularization
from artm_engine.em.scratch import Scratch
from artm_engine.em.tally import Tally
from artm_engine.em.workers import Workers
from artm_engine.models.fitting.training import Training
from artm_engine.models.settings import ModelSettings
from artm_engine.regularizers import (
    Decorrelate,
    FixedSparsity,
    SelectTopics,
    SmoothPhi,
    SmoothTheta,
    SparsePhi,
    SparseTheta,
)
from tests import planted, reference

if os.environ.get("ARTM_TEST_STAND_IN"):
    from tests.em.cuda import stand_in

    DRIVER = stand_in.install()

X = planted.counts(n_documents=18, n_words=24, n_topics=3, length=30)
# An empty document, an unused word, and a document with nothing but a word of its own.
X[4:6], X[:, 7:9], X[5, 8] = 0, 0, 1
BATCHED = planted.in_batches(X, 4)
SHORT = {"max_passes": 3, "tol": 0, "inference_passes": 3}
PLAIN = SHORT | {"algorithm": "em"}
# Rounding decides which of two equally likely words is among the top ones.
BY_RANK = dict.fromkeys(["npmi", "cohesion", "diversity"], 0)
LONG_TEXTS = SHORT | {"recipe": "long-texts"}


@pytest.fixture(autouse=True)
def short_pieces(monkeypatch):
    """So that some documents and words are summed in pieces, and some are not."""
    monkeypatch.setattr(tasks, "PIECE", 6)


def assert_alike(ours, theirs, corpus):
    assert reference.distance(ours.phi_, theirs.phi_) < 1e-4
    for row, expected in zip(ours.history_, theirs.history_, strict=True):
        assert row | BY_RANK == pytest.approx(expected | BY_RANK, rel=1e-4, abs=1e-6, nan_ok=True)
    found, expected = ours.infer(corpus), theirs.infer(corpus)
    assert np.abs(found.theta - expected.theta).max() < 1e-4
    assert (found.wiped == expected.wiped).all() and (found.empty == expected.empty).all()


# Only warps lay out rows of different lengths differently.
@pytest.mark.parametrize("n_topics", [3, 128] if Card.simulated else [3, 100, 128, 130, 256])
def test_a_pass_is_the_textbooks(n_topics):
    first, second = reference.two_passes(X, n_topics=n_topics, document_passes=2, device="cuda")
    assert reference.distance(second, reference.norm(reference.e_step(X, first, 2)[1], 0)) < 1e-5


def test_regularized_passes_and_inference_are_the_textbooks():
    own = [SparseTheta(tau=0.4, relative=False), SmoothPhi(tau=0.3, relative=False)]
    own += [Decorrelate(tau=20, relative=False)]
    full = X[X.sum(axis=1) > 5]
    options = {"n_topics": 3, "regularizers": own, "document_passes": 2, "device": "cuda"}
    first, second = reference.two_passes(full, **options)
    n_wt = reference.e_step(full, first, 2, lambda *_: -0.4)[1]
    addend = 0.3 - 20 * first * (first.sum(axis=1, keepdims=True) - first)
    assert reference.distance(second, reference.norm(n_wt + addend, 0)) < 1e-5
    model = ARTM(**reference.COLD | options, max_passes=2, inference_passes=4).fit(full)
    assert np.abs(model.transform(full) - reference.e_step(full, second, 4, lambda *_: -0.4)[0]).max() < 1e-5


def test_the_e_step_counts_into_the_hosts_arrays_as_the_cpus_does():
    state, found = ARTM(3, **PLAIN).fit(X).fitted_.state, []
    corpus, plain = Corpus.from_matrix(X), Regularization([], 3, 0)
    (part,) = (
        prepare(b, state.phi.shape, Scratch()) for b in make_blocks(corpus, state.weighting, Scratch())
    )
    for device in ("cuda", "cpu"):
        e_step = EStep(state, plain, corpus, on_device(Workers(1), device), training=False).chosen()
        theta, n_wt, tally = state.thetas[0].copy(), state.n_wt.copy(), Tally(state.n_w, corpus.vocabulary)
        outcome = e_step.fit_theta(part.block, part.document_cuts, theta, 2, restart=False)
        e_step.count(part, theta, tally, n_wt, 0.5, 2.0)
        found.append([theta, n_wt, tally.likelihood, outcome.n_used])
    for ours, theirs in zip(*found, strict=True):
        assert np.allclose(ours, theirs, rtol=1e-4)


RELATIVE = [Decorrelate(), SparsePhi(tau=0.1, start=1), SparseTheta(tau=0.1), SelectTopics(tau=0.05)]
FITS = {
    "default": (X, LONG_TEXTS),
    "background": (X, LONG_TEXTS | {"n_background": 1, "init": "kmeans"}),
    "relative": (X, PLAIN | {"regularizers": [*RELATIVE, SmoothTheta(tau=0.01, topics=(1,))]}),
    "dying topics": (X, PLAIN | {"regularizers": [SelectTopics(tau=0.97, relative=False)]}),
    "wiped documents": (X, PLAIN | {"regularizers": [SparseTheta(tau=9, relative=False)]}),
    "wiped words": (X, PLAIN | {"regularizers": [SparsePhi(tau=15, relative=False)], "document_passes": 2}),
    "modalities": (
        planted.with_tags(X / 3, 5),
        LONG_TEXTS | {"init": "random", "modality_weights": {"tags": 3}, "document_weights": "equal"},
    ),
    "fixed sparsity": (
        planted.with_tags(X, 5),
        PLAIN
        | {"regularizers": [FixedSparsity(mass=0.8, start=1), FixedSparsity(top=2, per="word", start=2)]},
    ),
    "wide": (X, LONG_TEXTS | {"n_topics": 130, "init": "random", "regularizers": RELATIVE[:1]}),
}


@pytest.mark.parametrize("name", FITS)
def test_a_fit_is_the_cpus(name):
    corpus, options = FITS[name]
    ours, theirs = (ARTM(**{"n_topics": 3} | options, device=d).fit(corpus) for d in ("cuda", "cpu"))
    assert_alike(ours, theirs, corpus)
    assert ours.score(corpus) == pytest.approx(theirs.score(corpus), rel=1e-4)
    if name.startswith("wiped"):
        assert ours.history_[-1]["wiped_documents"]
    if name == "dying topics":
        assert ours.scores_["dead_topics"]


@pytest.mark.parametrize("options", [LONG_TEXTS | {"init": "kmeans"}, PLAIN | {"reuse_theta": False}])
def test_a_corpus_larger_than_the_card_streams_to_the_same_bits(monkeypatch, options):
    def fit():
        return ARTM(3, **options | {"max_passes": 2, "document_passes": 1}, device="cuda").fit(BATCHED)

    resident, held, holding = fit(), [], streaming.Berth.holding
    monkeypatch.setattr(streaming.Berth, "holding", lambda *a: held.append(1) or holding(*a))
    monkeypatch.setattr(Card, "room", lambda _: 6000)
    streamed = fit()
    assert 2 * 3 <= len(held) <= 2 * len(BATCHED.batches)
    assert np.array_equal(resident.phi_, streamed.phi_) and resident.history_ == streamed.history_
    for ours, theirs in zip(resident.fitted_.state.thetas, streamed.fitted_.state.thetas, strict=True):
        assert np.array_equal(ours, theirs)
    monkeypatch.setattr(Card, "room", lambda _: 100)
    with pytest.raises(ArtmError, match="of the GPU's memory beside the model"):
        fit()


def test_a_fit_moves_between_the_devices(tmp_path):
    options = LONG_TEXTS | {"n_topics": 3, "init": "kmeans"}
    ARTM(**options | {"max_passes": 1}, device="cuda").fit(BATCHED).save(tmp_path / "model")
    moved = ARTM.load(tmp_path / "model")
    assert moved.device == moved.settings_.device == "cpu"
    moved.resume(BATCHED, 1).set_params(device="cuda").resume(BATCHED, 1)
    whole = ARTM(**options).fit(BATCHED)
    assert reference.distance(moved.phi_, whole.phi_) < 1e-4
    more = planted.counts(n_documents=6, n_words=24, n_topics=3, length=30, seed=1)
    assert_alike(moved.update(more, update_passes=2), whole.update(more, update_passes=2), more)


def test_scores_and_checkpoints_see_the_cards_state(tmp_path):
    def stop(row):
        if row["pass"] == 2:
            raise KeyboardInterrupt

    options = PLAIN | {"n_topics": 3, "momentum": 0.5, "score_every": 1}
    with pytest.raises(KeyboardInterrupt):
        ARTM(**options, device="cuda").fit(X, holdout=0.3, on_pass=stop, checkpoint=tmp_path / "kept")
    ours = ARTM(**options).fit(X, holdout=0.3, checkpoint=tmp_path / "kept")
    assert_alike(ours, ARTM(**options).fit(X, holdout=0.3), X)


def test_fits_side_by_side_can_be_copied_and_stopped_between_passes():
    def states(device):
        training = Training(ModelSettings(3, **PLAIN, device=device), BATCHED, Workers(1))
        rows = training.passes(fitted := training.start())
        next(rows)
        copied = training.adopt(fitted)
        list(islice(rows, 1))
        rows.close()
        return [np.vstack([each.state.phi, each.state.n_wt, *each.state.thetas]) for each in (copied, fitted)]

    with ThreadPoolExecutor(2 if Card.simulated else 1) as pool:
        first, second, expected = pool.map(states, ["cuda", "cuda", "cpu"])
    assert np.array_equal(first, second) and np.allclose(first, expected, atol=1e-4)


def test_short_texts_are_fitted_as_long_ones_and_told_so():
    texts = Corpus.from_matrix(np.eye(6)[np.arange(200) % 6] + np.eye(6)[np.arange(200) % 3])
    options = {"n_topics": 2, "max_passes": 1, "init": "random"}
    model, usual = ARTM(**options, device="cuda").fit(texts), ARTM(**options).fit(texts)
    assert (model.settings_.recipe, usual.settings_.recipe) == ("long-texts", "short-texts")
    assert any("does not run on the GPU" in note for note in model.notes_)
    with pytest.raises(ArtmError, match="the regularizer sharp_theta does not run on the GPU"):
        usual.set_params(device="cuda").transform(texts)
