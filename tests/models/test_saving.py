import json
import os
import shutil
from pathlib import Path

import numpy as np
import psutil
import pytest

from artm_engine import ARTM, ArtmError
from artm_engine.regularizers import Decorrelate, Regularizer, SparsePhi, SparseTheta, ThetaTerms
from tests import planted
from tests.models.test_artm import TEXTS
from tests.stored.samples import SETS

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
    assert {path.name for path in (tmp_path / "m").iterdir()} == {"model.json", "encoder.json", "arrays.bin"}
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
    # Windows would not let a file that is open or mapped be replaced.
    assert not any(tmp_path.resolve() in Path(each.path).parents for each in psutil.Process().open_files())
    for path in (tmp_path / "m").iterdir():
        path.write_bytes(bytes(path.stat().st_size))
    assert np.array_equal(loaded.resume(TEXTS, 2).phi_, model.resume(TEXTS, 2).phi_)


def test_a_matrix_that_is_written_in_pieces_comes_back_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("artm_engine.models.stored_arrays.PIECE_BYTES", 140)
    model = ARTM(5, max_passes=2).fit(planted.counts())
    model.save(tmp_path / "m")
    ours, loaded = model.fitted_.state, ARTM.load(tmp_path / "m").fitted_.state
    assert np.array_equal(loaded.n_wt, ours.n_wt)
    assert np.array_equal(loaded.thetas[0], ours.thetas[0])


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
    ],
)
def test_a_damaged_model_of_format_1_is_refused(damage, message, tmp_path):
    damage(shutil.copytree(SETS / "1" / "plain", tmp_path / "m"))
    with pytest.raises(ArtmError, match=message):
        ARTM.load(tmp_path / "m")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    ARTM(2).fit(TEXTS).save(folder / "m")
    ARTM(2, max_passes=1).fit(TEXTS).save(folder / "other")
    return folder


def bytes_changed(change):
    return lambda m: (m / "arrays.bin").write_bytes(change((m / "arrays.bin").read_bytes()))


def manifest_changed(change):
    def damage(m):
        change(manifest := json.loads((m / "model.json").read_bytes()))
        (m / "model.json").write_text(json.dumps(manifest))

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: (m / "arrays.bin").unlink(), "arrays.bin is missing"),
        (bytes_changed(lambda data: data[:-9]), "wrong size"),
        (bytes_changed(lambda data: b""), "wrong size"),
        (bytes_changed(lambda data: bytes(len(data))), "not the file"),
        (bytes_changed(lambda data: data[: len(data) // 2].ljust(len(data), b"\0")), "not the file"),
        (lambda m: shutil.copy(m.with_name("other") / "arrays.bin", m), "not the file"),
        (manifest_changed(lambda m: m["shapes"]["phi"].reverse()), "has the shape"),
        (manifest_changed(lambda m: m["shapes"].update(n_t=[7])), "damaged"),
        (manifest_changed(lambda m: m["arrays"].insert(0, ["x", "O", 0, 1])), "damaged"),
        (manifest_changed(lambda m: m["arrays"].insert(0, ["x", "<f4", 0, 10**30])), "damaged"),
        (manifest_changed(lambda m: m["arrays"].clear()), "damaged"),
        (manifest_changed(lambda m: m.update(theta_blocks=2)), "damaged"),
        (manifest_changed(lambda m: m.update(learned=[])), "damaged"),
        (manifest_changed(lambda m: m.update(files=[1])), "damaged"),
        (lambda m: (m / "encoder.json").write_text("[]"), "damaged"),
        (lambda m: (m / "model.json").write_text("{"), "damaged"),
        (lambda m: (m / "model.json").unlink(), "not a saved model"),
        (lambda m: (m / "model.json").write_text(json.dumps({"format_version": 99, "files": []})), "upgrade"),
    ],
)
def test_a_damaged_model_is_refused(damage, message, saved, tmp_path):
    damage(shutil.copytree(saved, tmp_path, dirs_exist_ok=True) / "m")
    with pytest.raises(ArtmError, match=message):
        ARTM.load(tmp_path / "m")


@pytest.mark.parametrize("damage", [lambda z: z + 3, lambda z: z.astype(float), lambda z: z[1:]])
def test_damaged_assignments_never_reach_the_sampler(damage, tmp_path):
    model = ARTM(3, **GIBBS).fit(X := planted.counts())
    model.fitted_.state.assignments[0] = damage(model.fitted_.state.assignments[0])
    model.save(tmp_path / "m")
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


@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_save_that_fails_leaves_the_earlier_model_and_no_draft(error, saved, tmp_path, monkeypatch):
    folder = shutil.copytree(saved / "m", tmp_path / "m")

    def fail(_):
        raise error

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(ArtmError if isinstance(error, OSError) else KeyboardInterrupt):
        ARTM.load(saved / "other").save(folder)
    assert list(tmp_path.iterdir()) == [folder]
    assert np.array_equal(ARTM.load(folder).phi_, ARTM.load(saved / "m").phi_)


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
