import json
from pathlib import Path

import polars as pl
import pytest

from artm_engine import ARTM
from artm_flows.browsing import exploring

NAMER = """
from artm_engine.models.names.namers import register_namer

@register_namer
def by_best_document(topic):
    best = topic.documents[0]
    return f"{topic.words[0].upper()} of {len(best.text.split())} words in {best.id}"
"""


@pytest.fixture
def out(artm, texts):
    artm("run", texts, "--topics", 3, "--no-track", "--out", "out")
    return Path("out")


def names(folder):
    return dict(pl.read_csv(Path(folder) / "topics.csv").select("id", "name").rows())


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_renaming_in_place_without_documents_keeps_theta_and_leaves_nothing_stale(artm, out):
    theta, before = (out / "theta.parquet").read_bytes(), pl.read_csv(out / "documents.csv")
    page = (out / exploring.PAGE).read_bytes()
    printed = artm("edit", out, "--rename", "1=a=b, [red]c", "--hide", 2, "--out", out).out
    assert "a=b, [red]c" in printed and names(out)[1] == "a=b, [red]c"
    assert (out / "theta.parquet").read_bytes() == theta
    documents = pl.read_csv(out / "documents.csv")
    assert set(documents.filter(top1_topic=1)["top1_name"]) == {"a=b, [red]c"}
    assert 2 not in documents["top1_topic"] and set(documents.columns) <= set(before.columns)
    assert documents.select("id", "no_known_words").equals(before.select("id", "no_known_words"))
    assert (out / exploring.PAGE).read_bytes() != page
    found = artm("search", out, " ".join(pl.read_csv(out / "topics.csv")["words"][1].split(", ")), "--json")
    assert "a=b, [red]c" in found.out


@pytest.mark.parametrize("seeds", [1, 2])
def test_a_refit_repeats_the_edits_that_its_model_has_had(artm, texts, seeds):
    edits = "--merge", "0,1", "--split", 2, "--rename", "0=Both", "--hide", 4
    for out, more in ("first", ()), ("second", ("--from-model", "first", "--seed", 7, "--seeds", seeds)):
        artm("run", texts, "--topics", 3, "--no-track", *edits, "--out", out, *more)
    first, second = ARTM.load("first/model"), ARTM.load("second/model")
    assert sorted(second.topic_ids_) == [0, 3, 4] and second.edits_ == first.edits_
    words = [set(model.topics(16).filter(id=0)["words"][0]) for model in (first, second)]
    assert words[0] == words[1]


def test_a_merge_without_documents_drops_the_results_that_it_outdates(artm, texts):
    artm("run", texts, "--topics", 3, "--no-track", "--no-index", "--out", (out := Path("out")))
    report = json.loads(artm("edit", out / "model", "--merge", "2,0", "--out", out, "--json").out)
    assert [topic["id"] for topic in report["topics"]] == [1, 2]
    assert {path.name for path in out.glob("[!.]*")} == {"model", "topics.csv", "health.csv", "phi.parquet"}
    assert "theta.parquet" in report["notes"][-1] and exploring.PAGE in report["notes"][-1]


def test_with_the_documents_every_result_is_written_anew(artm, out, texts):
    before = files(out)
    edits = "--merge", "0,1", "--split", 0, "--rename", "4=Четыре", "--ban", "pianos,zeppelin"
    report = json.loads(artm("edit", out, texts, *edits, "--out", "new", "--json").out)
    assert files(out) == before
    assert {path.name for path in Path("new").iterdir()} == {path.name for path in out.iterdir()}
    assert {topic["id"]: topic["name"] for topic in report["topics"]} == names("new")
    assert names("new").keys() == {2, 3, 4} and names("new")[4] == "Четыре"
    assert pl.read_parquet("new/theta.parquet").columns == ["id", "topic_2", "topic_3", "topic_4"]
    assert any("'zeppelin'" in note for note in report["notes"])
    assert "piano" not in json.dumps(report) + Path("new/documents.csv").read_text("utf-8")


def test_an_experiment_file_edits_and_names_with_a_plug_in(artm, texts):
    Path("mine.py").write_text(NAMER)
    settings = {"input": str(texts), "topics": 3, "seeds": 2, "plugins": ["mine.py"], "out": "out"}
    edits = {"namer": "by_best_document", "rename": {0: 2024}, "hide": 1, "ban": "boat"}
    Path("run.yaml").write_text(json.dumps(settings | {"editing": edits}))
    report = json.loads(artm("run", "run.yaml", "--no-track", "--json").out)
    assert [topic["hidden"] for topic in report["topics"]] == [False, True, False]
    assert names("out")[0] == "2024" and " of 30 words in d" in names("out")[2]
    assert ARTM.load("out/model").edits_["banned"] == ["boat"]
    assert pl.read_csv("out/stability.csv")["name"].to_list() == list(names("out").values())
    artm("edit", "out", "--merge", "0,1", "--out", "out")
    assert pl.read_csv("out/stability.csv")["id"].to_list() == [2]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--out", "out"], 2, "nothing to do"),
        (["--split", 1, "--out", "out"], 2, "needs the training documents"),
        (["--rename", "7=x", "--out", "out"], 2, "no topic 7"),
        (["--rename", "sport=x", "--out", "out"], 2, "valid integer"),
        (["--hide", 1, "--register-as", "x", "--out", "out"], 2, "only with the documents"),
        (["--hide", 1, "--out", "out/model"], 1, "is a saved model"),
        (["absent.csv", "--hide", 1, "--out", "out"], 1, "absent.csv"),
    ],
)
def test_a_refused_edit_changes_no_file(artm, out, arguments, status, message):
    before = files(out)
    assert message in artm("edit", out, *arguments, status=status).err
    assert files(out) == before


def test_an_edited_model_can_be_registered_with_its_edits(artm, out, regular, texts):
    edits = "--merge", "2,0", "--rename", "2=Both", "--register-as", "edited"
    report = regular.json("edit", out.resolve(), texts, *edits, "--out", "edited")
    assert report["registered"] == "edited/1" and report["run_id"]
    again = regular.json("edit", "edited/1", "--hide", 1, "--out", "edited again")
    assert [(topic["id"], topic["hidden"]) for topic in again["topics"]] == [(1, True), (2, False)]
    assert again["topics"][1]["name"] == "Both"


def test_documents_indexed_since_the_run_stay_searchable(artm, out, texts):
    Path("more.jsonl").write_text(json.dumps({"id": "late", "text": "anchor harbour anchor"}))
    artm("index", out, "more.jsonl")
    for documents, merge in ([], "0,1"), ([texts], "0,2"):
        artm("edit", out, *documents, "--merge", merge, "--out", out)
        found = json.loads(artm("search", out, "anchor harbour", "--limit", 200, "--json").out)
        assert "late" in [each["id"] for each in found["results"]]
