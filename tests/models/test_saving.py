import json
import os

import numpy as np
import pytest

from artm_engine import ARTM, ArtmError
from artm_engine.regularizers import Decorrelate, Regularizer, SparsePhi, SparseTheta, ThetaTerms
from tests import planted
from tests.models.test_artm import TEXTS

TRAJECTORY = [Decorrelate(tau={0: 0, 9: 0.02}), SparsePhi(start=5, ramp=4), SparseTheta(tau=0.02, start=8)]
GIBBS = {"algorithm": "gibbs", "regularizers": [], "tol": 0, "max_passes": 12}
WAYS = [
    {},
    {"algorithm": "em"},
    {"algorithm": "em", "reuse_theta": False},
    {"algorithm": "online", "batch_size": 20},
    {"algorithm": "online", "batch_size": 20, "reuse_theta": True, "document_weights": "equal"},
    GIBBS,
    GIBBS | {"init": "clusters", "distinctness": 0.1},
]


def test_a_loaded_model_is_the_saved_one(tmp_path):
    model = ARTM(2, n_background=1, regularizers=TRAJECTORY).fit(TEXTS)
    model.save(tmp_path / "m")
    loaded = ARTM.load(tmp_path / "m")
    assert np.array_equal(loaded.transform(TEXTS), model.transform(TEXTS))
    assert loaded.topics().equals(model.topics())
    assert (loaded.history_, loaded.scores_) == (model.history_, model.scores_)
    assert {path.suffix for path in (tmp_path / "m").iterdir()} == {".json", ".npy"}
    assert np.array_equal(loaded.fit(TEXTS).phi_, model.phi_)


@pytest.mark.parametrize("way", WAYS)
def test_a_saved_fit_goes_on_to_the_same_result(way, tmp_path):
    corpus = planted.in_batches(planted.counts(), 50)
    options = {"regularizers": TRAJECTORY, "tol": 0, **way, "max_passes": 14}
    whole = ARTM(5, **options).fit(corpus)
    ARTM(5, **options).set_params(max_passes=6).fit(corpus).save(tmp_path / "m")
    resumed = ARTM.load(tmp_path / "m").set_params(max_passes=14).resume(corpus)
    assert np.array_equal(resumed.phi_, whole.phi_)
    assert resumed.scores_ == whole.scores_


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("passes_left", [0, 2, 5, 9])
def test_an_interrupted_fit_resumes_from_its_checkpoint(way, passes_left, tmp_path):
    X, model = planted.counts(), ARTM(5, **{"regularizers": TRAJECTORY, "tol": 1e-2, **way})
    rows = []
    phi, scores = model.fit(X, holdout=0.2, on_pass=rows.append).phi_, model.scores_

    def interrupt(row):
        if row["pass"] == len(rows) - passes_left:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.fit(X, holdout=0.2, on_pass=interrupt, checkpoint=tmp_path / "c")
    later = []
    model.fit(X, holdout=0.2, on_pass=later.append, checkpoint=tmp_path / "c")
    assert len(later) == passes_left
    assert np.array_equal(model.phi_, phi)
    assert (model.history_, model.scores_) == (rows, scores)


def test_a_loaded_model_needs_its_folder_no_more(tmp_path):
    model = ARTM(2, max_passes=3).fit(TEXTS)
    model.save(tmp_path / "m")
    loaded = ARTM.load(tmp_path / "m")
    for path in (tmp_path / "m").iterdir():
        path.write_bytes(bytes(path.stat().st_size))
    assert np.array_equal(loaded.resume(TEXTS, 2).phi_, model.resume(TEXTS, 2).phi_)


def test_another_fits_checkpoint_is_neither_used_nor_overwritten(tmp_path):
    X = planted.counts()
    first = ARTM(3).fit(X, checkpoint=tmp_path / "c")
    for model, data in ((ARTM(4), X), (ARTM(3), 2 * X)):
        with pytest.raises(ArtmError, match="other data or settings"):
            model.fit(data, checkpoint=tmp_path / "c")
    assert np.array_equal(ARTM.load(tmp_path / "c").phi_, first.phi_)


def test_a_fit_resumes_on_other_documents():
    X = planted.counts()
    model = ARTM(4, recipe="plsa").fit(X[:60] * (np.arange(90) < 60))
    assert not model.phi_[60:].any()
    assert model.resume(X, 20).phi_[X.sum(axis=0) > 0].max(axis=1).min() > 0


def test_saving_replaces_a_model_but_no_other_file(tmp_path):
    model = ARTM(2).fit(TEXTS)
    model.save(tmp_path / "m")
    ARTM.load(tmp_path / "m").save(tmp_path / "m")
    (tmp_path / "m" / "notes.txt").write_text("mine")
    with pytest.raises(ArtmError, match=r"notes\.txt"):
        model.save(tmp_path / "m")
    assert (tmp_path / "m" / "notes.txt").read_text() == "mine"
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: (m / "phi.npy").unlink(), "phi.npy is missing"),
        (lambda m: (m / "phi.npy").write_bytes((m / "phi.npy").read_bytes()[:-9]), "damaged"),
        (lambda m: (m / "n_wt.npy").write_bytes(b""), "damaged"),
        (lambda m: (m / "theta_0.npy").write_bytes(b"x" * 500), "damaged"),
        (lambda m: np.save(m / "phi.npy", np.ones((1, 2))), "has the shape"),
        (lambda m: np.save(m / "n_t.npy", np.array([None, None])), "damaged"),
        (lambda m: (m / "model.json").write_text("{"), "damaged"),
        (lambda m: (m / "model.json").unlink(), "not a saved model"),
        (lambda m: (m / "model.json").write_text(json.dumps({"format_version": 99, "files": []})), "upgrade"),
    ],
)
def test_a_damaged_model_is_refused(damage, message, tmp_path):
    ARTM(2).fit(TEXTS).save(tmp_path / "m")
    damage(tmp_path / "m")
    with pytest.raises(ArtmError, match=message):
        ARTM.load(tmp_path / "m")


@pytest.mark.parametrize("damage", [lambda z: z + 3, lambda z: z.astype(float), lambda z: z[1:]])
def test_damaged_assignments_never_reach_the_sampler(damage, tmp_path):
    X, path = planted.counts(), tmp_path / "m" / "assignments_0.npy"
    ARTM(3, **GIBBS).fit(X).save(tmp_path / "m")
    np.save(path, damage(np.load(path)))
    with pytest.raises(ArtmError, match=r"damaged|fit again"):
        ARTM.load(tmp_path / "m").resume(X, 1)


def test_a_model_needs_a_users_regularizer_only_if_inference_does(tmp_path):
    class OnPhi(Regularizer):
        def phi(self, view):
            return view.phi

    class OnTheta(Regularizer):
        def theta(self, view):
            return ThetaTerms(constant=1)

    expected = {}
    for regularizer in (OnPhi(), OnTheta()):
        model = ARTM(2, regularizers=[regularizer]).fit(TEXTS)
        model.save(tmp_path / regularizer.kind)
        expected[regularizer.kind] = model.transform(TEXTS)
    assert np.array_equal(ARTM.load(tmp_path / "on_theta").transform(TEXTS), expected["on_theta"])
    del Regularizer.kinds["on_phi"], Regularizer.kinds["on_theta"]
    assert np.array_equal(ARTM.load(tmp_path / "on_phi").transform(TEXTS), expected["on_phi"])
    with pytest.raises(ArtmError, match="needs the regularizer 'on_theta'"):
        ARTM.load(tmp_path / "on_theta").transform(TEXTS)


def test_a_model_is_on_the_disk_before_it_replaces_another(tmp_path, monkeypatch):
    folder, flushed = tmp_path / "model", {}
    model = ARTM(2, max_passes=2).fit(np.eye(4))
    model.save(folder)
    earlier = folder.stat().st_ino
    monkeypatch.setattr(
        "os.fsync", lambda file: flushed.update({os.fstat(file).st_ino: folder.stat().st_ino})
    )
    model.save(folder)
    assert flushed == {path.stat().st_ino: earlier for path in folder.iterdir()}
