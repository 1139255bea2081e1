"""What any earlier release has stored still opens, and gives the results that it gave then."""

import json
import re
import shutil
from pathlib import Path

import pytest

import artm_engine
from artm_engine import ARTM, Corpus, Index
from artm_engine.errors import StorageError
from tests.stored.samples import MODELS, NEW, QUESTIONS, SETS

each_set = pytest.mark.parametrize("folder", sorted(SETS.iterdir()), ids=lambda folder: folder.name)
# Other vector widths add in another order. A sampled θ may then also take another path.
ROUNDING, SAMPLING = 2e-3, 0.05


def leaves(value, path=""):
    if not isinstance(value, dict | list | tuple):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: leaf for key, each in items for name, leaf in leaves(each, f"{path}/{key}").items()}


def test_every_version_of_every_format_has_a_sample():
    source = "".join(path.read_text("utf-8") for path in Path(artm_engine.__file__).parent.rglob("*.py"))
    formats = dict(re.findall(r'FolderFormat\("(\w+)", (\d+)\)', source))
    assert len(formats) == source.count("= FolderFormat(") >= 4
    for kind, version in formats.items():
        sampled = {json.loads(path.read_bytes())["format_version"] for path in SETS.rglob(f"{kind}.json")}
        assert sampled == set(range(1, int(version) + 1)), f"{kind}: run `python -m tests.stored.samples`"


@each_set
@pytest.mark.parametrize("name", QUESTIONS)
def test_a_stored_folder_gives_the_results_of_its_day(folder, name):
    expected = json.loads((folder / "expected.json").read_bytes())[name]
    tolerance = SAMPLING if name == "gibbs" else ROUNDING
    assert leaves(QUESTIONS[name](folder)) == pytest.approx(leaves(expected), abs=tolerance)


@each_set
@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model_trains_on_and_remembers_its_documents(folder, name):
    model = ARTM.load(folder / name)
    before, corpus = model.components_, Corpus.open(folder / "corpus")
    assert model.update(corpus).changes_.repeated == len(corpus)
    model.resume(corpus, passes=2)
    assert model.components_ == pytest.approx(before, abs=0.03)
    assert model.update(NEW[:2]).changes_.documents == 2


@each_set
def test_a_stored_index_takes_more_documents(folder, tmp_path):
    index = Index.open(shutil.copytree(folder / "index", tmp_path / "index"), folder / "plain")
    index.add([{"id": "late", "text": "A lighthouse above the harbour"}])
    assert index.search("lighthouse").results[0].id == "late"


def test_a_folder_from_a_later_release_is_refused(tmp_path):
    manifest = shutil.copytree(SETS / "1" / "plain", tmp_path / "model") / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"format_version": 1000}))
    with pytest.raises(StorageError, match="upgrade to open it"):
        ARTM.load(manifest.parent)
