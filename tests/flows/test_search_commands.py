import json
import shutil

import pytest

from artm_engine import ARTM, Corpus
from artm_flows.browsing import exploring
from artm_flows.browsing.indexes import add_documents, open_index
from artm_flows.experiment import Experiment


@pytest.fixture
def run(artm, texts):
    return lambda *flags: artm("run", texts, "--topics", 3, "--no-track", "--out", "out", *flags).out


@pytest.fixture
def search(artm):
    return lambda *arguments: [
        r["id"] for r in json.loads(artm("search", *arguments, "--json").out)["results"]
    ]


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def write(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_run_can_be_searched_and_added_to(artm, run, search, texts, user):
    assert "index/ their whole text" in run()
    passage = json.loads(texts.read_text().splitlines()[0])["text"].encode()
    assert passage in stored(user.cwd / "out" / "index") and passage not in stored(user.cwd / "out" / "model")
    found = search("out", "violins")
    assert found == search("out/model", "violins") and {int(name[1:]) % 3 for name in found} == {1}
    assert {int(name[1:]) % 3 for name in search("out", "piano", "soil", "--where", "@by=author2")} == {2}
    assert len(search("out", "--like", "d0", "--like", "d3", "--limit", 4)) == 4

    more = write(user.cwd / "more.jsonl", {"id": "d1", "text": "Nansen \x1b[2J sailor"}, {"text": "boat"})
    assert "Indexed 2 documents; 1 earlier one was replaced." in artm("index", "out", more).err
    printed = artm("search", "out", "nansen").out
    assert "1. d1" in printed and "Nansen \\x1b[2J sailor" in printed and printed.startswith("Topic ")
    assert json.loads(artm("index", "out", more, "--json").out)["total"] == 122
    # The ledger knows the changed index, so a new run may replace it.
    assert "holds no text" in run("--no-excerpts")
    assert passage[:40] not in stored(user.cwd / "out") and search("out", "violins") == found


def test_additions_outlast_a_new_run_of_the_same_collection(artm, run, search, texts, user):
    run()
    rows = {"id": "x", "text": "Nansen boat"}, {"text": "Scott boat"}, {"id": "d1", "text": "Peary boat"}
    artm("index", "out", write(user.cwd / "more.jsonl", *rows))
    artm("edit", "out", texts, "--merge", "0,1", "--out", "out")
    assert search("out", "peary")[0] == "d1" and len(open_index("out")) == 123

    printed = " ".join(run("--seed", 5, "--no-excerpts").split())
    assert "index keeps 2 documents" in printed and "input replaces 1 document" in printed
    assert search("out", "nansen")[0] == "x" and search("out", "scott") and not search("out", "peary")
    assert len(open_index("out")) == 123 and b"Nansen boat" not in stored(user.cwd / "out")

    other = write(user.cwd / "other.jsonl", {"text": "boat and river"}, {"text": "piano and opera"})
    printed = artm("run", other, "--topics", 2, "--no-track", "--out", "out").out
    assert "leaves out 2 documents" in " ".join(printed.split()) and len(open_index("out")) == 2


@pytest.mark.parametrize("command", ["update", "edit"])
def test_an_addition_made_while_results_are_written_is_kept(artm, run, search, user, monkeypatch, command):
    run()
    new = write(user.cwd / "new.jsonl", {"id": "y", "text": "Scott boat"})
    late = write(user.cwd / "late.jsonl", {"id": "x", "text": "Nansen"}, {"id": "d1", "text": "Peary"})
    write_page = exploring._write_page
    monkeypatch.setattr(
        exploring, "_write_page", lambda *given: (add_documents("out", late), write_page(*given))
    )
    artm(command, "out", *([new, "--no-track"] if command == "update" else ["--hide", 1]), "--out", "out")
    assert search("out", "nansen") == ["x"] and search("out", "peary") == ["d1"]
    assert len(open_index("out")) == 122 + (command == "update")


def test_a_model_of_pieces_is_edited_and_added_to_in_pieces(artm, run, search, texts, user):
    run("--split-into", 10)
    size = len(open_index("out"))
    assert (
        json.loads(artm("edit", "out", texts, "--hide", 1, "--out", "out", "--json").out)["documents"] == size
    )
    artm("index", "out", write(user.cwd / "more.jsonl", {"id": "x", "text": "boat " * 15 + "Nansen"}))
    assert search("out", "nansen")[0] == "x#2" and len(open_index("out")) == size + 2


def test_a_missing_or_foreign_index_says_what_to_do(artm, run, search, texts, user):
    run("--no-index")
    assert (user.cwd / "out" / "explorer.html").exists()
    assert "`artm index out INPUT`" in artm("search", "out", "boat", status=1).err
    artm("index", "out", texts)
    assert "query is empty" in artm("search", "out", "", status=1).err
    assert "No document has 'zebra'" in artm("search", "out", "zebra").out
    assert "write COLUMN=VALUE" in artm("search", "out", "boat", "--where", "year>3", status=2).err

    ARTM(n_topics=2).fit(Corpus.read(texts)).save("other")
    shutil.copytree("out/index", "other-index")
    assert "made with another model" in artm("search", "other", "boat", status=1).err
    artm("index", "other", write(user.cwd / "one.jsonl", {"id": "new", "text": "Nansen"}))
    assert search("other", "nansen") == ["new"] and len(open_index("other")) == 122


def test_a_later_model_keeps_the_earlier_documents(run, search, user):
    run()
    more = write(user.cwd / "more.jsonl", {"id": "new", "text": "Nansen sailor boat"})
    model = ARTM.load("out/model").update(corpus := Corpus.read(more, min_df=1))
    model.save("later/model")
    corpus = model.encoder_.encode(corpus)
    exploring.write(
        Experiment.load(more), model, corpus, model.infer(corpus), user.cwd / "later", earlier="out"
    )
    assert search("later", "nansen")[0] == "new" and len(search("later", "piano", "--limit", 30)) == 30


def test_an_input_that_changed_during_a_run_lends_no_text(home, user):
    source = write(user.cwd / "a.jsonl", {"text": "boat and river"}, {"text": "piano and opera"})
    model = ARTM(n_topics=2).fit(corpus := Corpus.read(source))
    model.save("out/model")
    write(source, {"text": "piano and opera"}, {"text": "boat and river"})
    notes = exploring.write(Experiment.load(source), model, corpus, model.infer(corpus), user.cwd / "out")
    best = open_index("out").search("boat").results[0]
    assert "the input has changed" in notes[0] and (best.id, best.snippet) == ("0", None)


def test_a_run_id_and_a_registered_name_are_searched(served, texts):
    user, _ = served
    run = user.json("run", texts, "--topics", 3, "--register-as", "searched")["run_id"]
    by_name = user.json("search", "searched", "violin")["results"]
    offline = user.with_variables(MLFLOW_TRACKING_URI=(user.root / "nowhere").as_uri())
    assert len(by_name) == 10 and offline.json("search", run, "violin")["results"] == by_name


def test_a_result_shows_its_documents_title(artm, run, user):
    run()
    artm("index", "out", write(user.cwd / "new.jsonl", {"Заголовок": "Новый\nзал", "text": "piano zither"}))
    assert "      Новый зал\n" in artm("search", "out", "zither").out
