"""`artm run` and `artm transform` without tracking."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import artm_flows
from artm_engine import ARTM, ArtmError

RESULTS = {
    "index",
    "explorer.html",
    "model",
    "topics.csv",
    "documents.csv",
    "phi.parquet",
    "theta.parquet",
    "health.csv",
}
DOCS = Path(__file__).parents[2] / "docs"


def test_a_run_finds_the_themes_and_writes_everything(artm, texts):
    printed = artm("run", texts, "--topics", 3, "--out", "out", "--json", "--no-track")
    report = json.loads(printed.out)
    assert (report["documents"], report["vocabulary"], report["empty_documents"]) == (121, 30, 1)
    assert report["run_id"] is None
    assert {"id", "name", "words", "share", "background"} <= report["topics"][0].keys()
    assert "Training 3 topics" in printed.err
    assert {path.name for path in Path("out").glob("[!.]*")} == RESULTS
    theta = pl.read_parquet("out/theta.parquet")
    assert theta["id"].to_list() == [*(f"d{d}" for d in range(120)), "blank"]
    largest = theta.drop("id").to_numpy()[:120].argmax(axis=1).reshape(40, 3)
    assert (largest == largest[0]).all() and len(set(largest[0])) == 3


def test_batches_are_reused_for_another_topic_count_but_not_for_changed_input(artm, texts):
    source = Path(shutil.copy(texts, "mine.jsonl"))
    run = ("run", source, "--out", "out", "--no-track", "--topics")
    assert "batches made anew" in artm(*run, 3).out
    assert "batches reused" in artm(*run, 4).out
    source.write_text(source.read_text().replace("piano", "cello"))
    printed = artm(*run, 4).out
    assert "batches made anew" in printed and "cello" in printed


def test_without_out_the_printed_command_reaches_the_model(artm, texts, home):
    printed = artm("run", texts, "--topics", 3, "--no-track").out
    assert "Documents with no known word: 1" in printed
    assert not list(Path().iterdir()) and not list((home / "checkpoints").iterdir())
    command = shlex.split(re.search(r"artm (transform .*)", printed)[1])
    artm(*[texts if word == "INPUT" else word for word in command])
    assert pl.read_csv("theta.csv").height == 121


def test_transform_gives_the_runs_theta_and_overwrites_only_its_own_file(artm, texts):
    artm("run", texts, "--topics", 3, "--out", "out", "--no-track")
    expected = pl.read_parquet("out/theta.parquet")
    for model, file, read in [
        ("out", "t.parquet", pl.read_parquet),
        ("out/model", "t.csv", pl.read_csv),
        ("out", "t.csv", pl.read_csv),
        ("out", "t.jsonl", pl.read_ndjson),
    ]:
        artm("transform", model, texts, "--out", file)
        assert read(file).columns == expected.columns
        np.testing.assert_allclose(read(file).drop("id"), expected.drop("id"), atol=1e-6)
    Path("mine.csv").write_text("text\nriver boat")
    assert "not written by artm" in artm("transform", "out", "mine.csv", "--out", "mine.csv", status=1).err
    assert "must end in" in artm("transform", "out", texts, "--out", "t.xlsx", status=2).err
    assert "no saved model" in artm("transform", ".", texts, "--out", "t.csv", status=1).err


def test_extra_scores_and_each_topics_health_are_shown(artm, texts):
    scores = "--score", "umass", "--score", "{kind: npmi, words: 5, name: short}"
    printed = artm(
        "run", texts, "--topics", 9, "--n-background", 1, "--out", "out", "--no-track", *scores
    ).out
    health = pl.read_csv("out/health.csv")
    assert all(name in printed and name in health.columns for name in ("umass", "short"))
    flagged = [status for status in health["status"] if status != "ok"]
    assert flagged and re.findall(r"% +\((\w+)\)", printed) == flagged


def test_flags_reach_the_model(artm, texts):
    flags = ["--modality", "@by", "--modality-weight", "@by=2", "--seed", 5, "--max-passes", 7]
    regularizer = ["--regularizer", "{kind: decorrelate, tau: 0.02}"]
    artm("run", texts, "--topics", 3, "--out", "out", "--no-track", *flags, *regularizer)
    settings = ARTM.load("out/model").settings_
    assert (settings.random_state, settings.max_passes, len(settings.regularizers)) == (5, 7, 1)
    assert settings.modality_weights["@by"] == 2


@pytest.mark.parametrize(
    ("arguments", "message", "status"),
    [
        (["--text", "body"], "body", 1),
        (["--topics", "many"], "n_topics", 2),
        (["--topic", 3], "unrecognized", 2),
        (["--recipe", "best"], "best", 2),
        (["--regularizer", "{kind: magic}"], "magic", 2),
        (["--modality-weight", "2"], "NAME=VALUE", 2),
        (["--min-df", 1000], "min_df", 1),
        (["--register-as", "mine"], "needs MLflow", 2),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(artm, texts, user, arguments, message, status):
    printed = artm("run", texts, "--out", "out", "--no-track", *arguments, status=status)
    *progress, line = printed.err.splitlines()
    assert line.startswith("error: ") and message in line and not printed.out
    assert not any("error" in each.lower().split() for each in progress)
    assert not list(user.cwd.iterdir())


def test_out_is_checked_before_any_work(artm, texts, home):
    Path("topics.csv").write_text("mine")
    printed = artm("run", texts, "--out", ".", "--no-track", status=1)
    assert len(printed.err.splitlines()) == 1 and "topics.csv was not written by artm" in printed.err
    assert Path("topics.csv").read_text() == "mine"


def test_words_are_printed_as_text(artm):
    words = ["[bold]x[/nothing]", "\x1b[2Jgone", "[link=a]"]
    Path("vocab.odd.txt").write_text("\n".join(words))
    Path("docword.odd.txt").write_text("2\n3\n4\n1 1 2\n1 2 1\n2 2 1\n2 3 2\n")
    printed = artm("run", "docword.odd.txt", "--encoding", "utf-8", "--topics", 2, "--no-track").out
    assert "[bold]x[/nothing]" in printed and r"\x1b[2Jgone" in printed and "\x1b" not in printed


def test_no_track_imports_no_slow_library_and_help_not_even_numpy(user, texts):
    code = "import atexit, sys, artm_flows.cli as c; atexit.register(lambda: print(*sys.modules)); c.main()"
    assert not {"prefect", "mlflow", "sklearn", "scipy.stats", "pandas"} & set(
        user.python(code, "run", texts, "--no-track", "--topics", 3).split()
    )
    assert not {"numpy", "polars", "rich"} & set(user.python(code, "run", "--help").split())
    assert "pydantic" not in user.python(code, "--help").split()


def test_a_plug_in_adds_a_regularizer_and_what_it_prints_stays_out_of_the_json(user, texts):
    (user.cwd / "mine").mkdir()
    (user.cwd / "mine" / "json.py").write_text(
        "from artm_engine.regularizers import Decorrelate\nclass Apart(Decorrelate): pass\nprint('imported')"
    )
    plugin = ("--plugin", "mine/json.py", "--regularizer", "{kind: apart, tau: 0.01}")
    done = user.artm("run", texts, "--topics", 3, *plugin, "--no-track", "--json")
    assert (
        ARTM.load(Path(json.loads(done.stdout)["out"], "model")).settings_.regularizers[0]["kind"] == "apart"
    )
    assert done.stderr.count("imported") == 1


@pytest.mark.parametrize(
    ("page", "last_file"), [("command-line.md", "today-topics.csv"), ("judging-topics.md", "precision.csv")]
)
def test_the_manuals_examples_run(artm, texts, page, last_file):
    manual = (DOCS / page).read_text("utf-8")
    table = pl.read_ndjson(texts).rename({"@by": "author"}).with_columns(section="author")
    table.write_csv("news.csv")
    table.write_csv("today.csv")
    for name, language in (("news.yaml", "yaml"), ("concepts.csv", "csv")):
        Path(name).write_text("".join(re.findall(rf"```{language}\n(.*?)```", manual, re.S)[:1]))
    for made_up in ("anna.csv", "boris.csv"):
        Path(made_up).write_text("task,answer\n1,1")
    commands = re.findall(r"^artm (.*)", "".join(re.findall(r"```sh\n(.*?)```", manual, re.S)), re.M)
    for command in commands:
        words = shlex.split(command, comments=True)
        artm(*words, *(["--no-track"] if words[0] == "run" else []))
    assert len(commands) >= 4 and Path(last_file).exists()


def test_a_run_infers_the_documents_topics_once(artm, texts, monkeypatch):
    from artm_engine.models import fitted

    sizes, infer = [], fitted.infer

    def counted(state, regularization, corpus, *rest):
        sizes.append(len(corpus))
        return infer(state, regularization, corpus, *rest)

    monkeypatch.setattr(fitted, "infer", counted)
    artm("run", texts, "--topics", 3, "--no-track")
    assert sizes.count(121) == 1


def test_with_text_puts_the_texts_beside_their_topics_and_a_rename_keeps_them(artm, texts):
    artm("run", texts, "--topics", 3, "--with-text", "--out", "out", "--no-track")
    artm("edit", "out", "--rename", "0=Mine", "--out", "out")
    table = pl.read_csv("out/documents.csv")
    assert table["text"][:120].to_list() == pl.read_ndjson(texts)["text"][:120].to_list()
    assert "Mine" in table["top1_name"]
    with pytest.raises(ArtmError, match="choose one"):
        artm_flows.run(texts, with_text=True, excerpts=False, track=False)
