from pathlib import Path

import pytest

from artm_engine.errors import StorageError
from artm_flows.outputs import Destination, save_or_rescue


@pytest.fixture
def out(home):
    return Destination.in_folder(Path("out").resolve(), ["model", "a.csv"])


def fill(destination, text, model_file="phi"):
    with destination.write() as draft:
        (draft / "model").mkdir()
        (draft / "model" / model_file).write_text(text)
        (draft / "a.csv").write_text(text)


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_text() for p in folder.rglob("[!.]*") if p.is_file()}


def test_a_rerun_replaces_our_files_and_keeps_the_others_even_after_a_move(out):
    fill(out, "one")
    (out.folder / "notes.txt").write_text("mine")
    moved = Destination.in_folder(out.folder.rename(out.folder.with_name("moved")), out.names)
    fill(moved, "two", "counts")
    assert contents(moved.folder) == {"model/counts": "two", "a.csv": "two", "notes.txt": "mine"}


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.csv", "has changed"), ("model/phi", "has changed"), ("model/notes.txt", "not written by artm")],
)
def test_edited_and_added_files_are_never_replaced(out, name, message):
    fill(out, "one")
    (out.folder / name).write_text("mine")
    before = contents(out.folder)
    with pytest.raises(StorageError, match=message):
        fill(out, "two")
    assert contents(out.folder) == before


def test_a_file_of_the_same_name_is_not_taken_for_ours(out):
    out.folder.mkdir()
    (out.folder / "a.csv").write_text("mine")
    with pytest.raises(StorageError, match="not written by artm"):
        out.check()


def test_a_failure_while_writing_leaves_the_earlier_results(out):
    fill(out, "one")
    with pytest.raises(StorageError, match="No space"), out.write() as draft:
        (draft / "a.csv").write_text("half")
        raise OSError(28, "No space left on device")
    assert contents(out.folder) == {"model/phi": "one", "a.csv": "one"}
    out.check()


def test_checking_creates_nothing_and_sees_a_file_in_the_way(out):
    out.check()
    assert not out.folder.exists()
    out.folder.write_text("mine")
    with pytest.raises(StorageError, match="is a file"):
        Destination.in_folder(out.folder / "deeper", out.names).check()


def test_a_model_that_the_home_has_no_room_for_is_saved_elsewhere(tmp_path):
    def save(folder):
        if folder.parent.name in full or "anywhere" in full:
            raise StorageError("no space left")
        folder.mkdir()

    full = ["runs"]
    with pytest.raises(StorageError, match=r"no space left\. The trained model is in .*artm-rescued"):
        save_or_rescue(save, tmp_path / "runs" / "model", tmp_path / "out")
    full.append("anywhere")
    with pytest.raises(StorageError, match=r"no space left$"):
        save_or_rescue(save, tmp_path / "runs" / "model", tmp_path / "out")
    assert [each.name for each in tmp_path.glob("artm-rescued-*/*")] == ["model"]
    assert len(list(tmp_path.glob("artm-rescued-*"))) == 1
