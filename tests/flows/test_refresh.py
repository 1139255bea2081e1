"""Updates, gates and the champion, against a real Prefect server and MLflow store."""

import json
import os
import random
import shutil
import socket
import sys
import time
import uuid
from pathlib import Path

import httpx
import numpy as np
import polars as pl
import psutil
import pytest

import artm_flows
from artm_engine import ARTM, Corpus
from artm_engine.errors import ArtmError
from artm_engine.explore.search.index import Index
from artm_flows.browsing import indexes

THEMES = [
    ["river", "boat", "harbour", "sailor", "anchor", "island", "ocean", "captain", "voyage", "fisherman"],
    ["piano", "violin", "orchestra", "concert", "melody", "singer", "guitar", "rhythm", "opera", "composer"],
    ["tomato", "garden", "soil", "flower", "seed", "harvest", "orchard", "potato", "farmer", "tractor"],
]
SPACE = ["galaxy", "planet", "comet", "telescope", "orbit", "nebula", "asteroid", "rocket"]
CHESS = ["bishop", "knight", "pawn", "gambit", "castle", "checkmate", "opening", "endgame"]
SALAD = [word for theme in THEMES for word in theme]
QUICK = {"index": False}


@pytest.fixture
def day(tmp_path):
    """Writes a file with 40 documents on each of some themes."""

    def write(name, themes=THEMES):
        pick = random.Random(name)
        texts = [" ".join(pick.choices(theme, k=30)) for _ in range(40) for theme in themes]
        path = tmp_path / f"{name}.jsonl"
        path.write_text(
            "".join(json.dumps({"id": f"{name}{i}", "text": t}) + "\n" for i, t in enumerate(texts))
        )
        return path

    return write


@pytest.fixture
def name(served, day, monkeypatch, tmp_path):
    """A name in the registry with one version, in the home whose servers are up."""
    monkeypatch.setenv("ARTM_HOME", str(served[0].home))
    monkeypatch.chdir(tmp_path)
    name = f"news-{uuid.uuid4().hex[:6]}"
    first = artm_flows.update(None, day("first"), topics=3, register_as=name, **QUICK)
    assert (first.registered, first.promoted) == (f"{name}/1", True)
    return name


def learned(reference):
    return len(artm_flows.load_model(reference).fitted_.memory.documents)


def failed(report):
    return [gate["name"] for gate in report.drift["gates"] if not gate["passed"]]


def named(report):
    return {topic["id"]: topic["name"] for topic in report.topics}


def test_an_untracked_update_writes_a_runs_results_and_names_its_version(artm, day):
    before = json.loads(artm("run", day("a"), "--topics", 3, "--out", "m", "--no-track", "--json").out)
    new = day("b", [*THEMES, SPACE])
    after = json.loads(artm("update", "m", new, "--out", "m", "--no-track", "--json").out)
    assert [(t["id"], t["name"]) for t in after["topics"][:3]] == [
        (t["id"], t["name"]) for t in before["topics"]
    ]
    assert (after["documents"], after["vocabulary"], after["run_id"]) == (160, 38, None)
    assert [topic["id"] for topic in after["drift"]["emerging"]] == [3]
    version = ARTM.load("m/model").version_
    assert version == after["model_version"] != before["model_version"]
    theta = pl.read_parquet("m/theta.parquet")
    assert theta.columns == ["id", *(f"topic_{t}" for t in range(4))] and theta["topic_3"][3] > 0.9
    assert pl.read_parquet_metadata("m/theta.parquet")["model_version"] == version
    assert set(pl.read_csv("m/documents.csv", infer_schema=False)["model_version"]) == {version}
    artm("transform", "m", new, "--out", "t.csv")
    assert pl.read_json("t.csv.model.json")["model_version"][0] == version

    assert "no new version" in artm("update", "m", new, "--out", "m", "--no-track").out
    assert ARTM.load("m/model").version_ == version
    assert "no saved model" in artm("update", "./none", new, "--no-track", status=1).err
    assert "no model to update" in artm("update", new, "--no-track", status=2).err


def numbered(path):
    """With the ids 1, 2, 3 and so on."""
    pl.read_ndjson(path).drop("id").with_row_index("id", 1).write_ndjson(path)
    return path


def test_an_empty_day_or_one_whose_ids_start_again_loses_nothing(artm, day, user):
    artm_flows.run(numbered(day("a")), topics=3, out="m", track=False)
    (user.cwd / "inbox").mkdir()
    (user.cwd / "header.csv").write_text("id,text\n")
    for nothing in ("inbox", "inbox/*.csv", "header.csv"):
        assert "no new version" in artm("update", "m", nothing, "--out", "m", "--no-track").out
    assert "no file matches" in artm("update", "m", "typo/*.csv", "--no-track", status=1).err
    for name, n_new in (("b", 120), ("b", 0), ("a", 0)):
        assert artm_flows.update("m", numbered(day(name)), out="m", track=False).drift["documents"] == n_new
    assert learned("m") == len(Index.open("m/index", "m/model")) == 240
    assert "is a saved model" in artm("update", "m", day("c"), "--out", "m/model", "--no-track", status=1).err


def test_a_daily_job_that_names_a_folder_goes_on_from_the_champion(name, day):
    artm_flows.run(day("first"), topics=3, seed=7, out="base", track=False, **QUICK)
    for each in "bc":
        assert artm_flows.update("base", numbered(day(each)), register_as=name, out="m", **QUICK).promoted
    assert not artm_flows.update("m", day("junk", [SALAD] * 3), register_as=name, out="m", **QUICK).promoted
    report = artm_flows.update("m", day("d"), register_as=name, out="m", **QUICK)
    assert report.promoted and learned(name) == 480
    Path("empty.jsonl").touch()
    assert artm_flows.update(name, "empty.jsonl", **QUICK).champion == report.registered


def test_an_update_splits_documents_as_the_training_did(home, day):
    first = artm_flows.run(day("a"), topics=3, split_into=10, out="m", track=False)
    for name, n_new in (("a", 0), ("b", first.documents)):
        assert artm_flows.update("m", day(name), out="m", track=False).drift["documents"] == n_new
    assert len(Index.open("m/index", "m/model")) == 2 * first.documents


def test_waiting_documents_join_the_index_and_cleaning_spares_additions(name, day, monkeypatch, tmp_path):
    artm_flows.update(name, day("b"), promote="never")
    assert artm_flows.update(name, day("c")).drift["retried"] == [2]
    assert len(indexes.add_documents(name, day("d"))[0]) == 360
    added, plain = (indexes.find(each).index.parent for each in (name, f"{name}/2"))
    # Other tests use the shared home.
    other = tmp_path / "other"
    for each in (added, plain):
        shutil.copytree(each, other / "indexes" / each.name)
    monkeypatch.setenv("ARTM_HOME", str(other))
    assert not artm_flows.clean().freed
    assert [each.path.name for each in artm_flows.clean(older_than=0).freed] == [plain.name]


def test_an_experiment_file_updates_and_a_refit_keeps_the_ids(artm, day, user):
    first = artm_flows.run(day("a"), topics=3, out="m", track=False, rename={1: "Mine"}, **QUICK)
    (user.cwd / "next.yaml").write_text(
        f"input: {day('b').as_posix()}\nfrom_model: m\nforgetting: 0.5\nout: n\n"
    )
    artm("update", "next.yaml", "--no-track")
    assert ARTM.load("n/model").fitted_.state.n_w.sum() == 1.5 * 120 * 30
    themes = [SPACE, *THEMES[::-1]]
    refit = artm_flows.run(day("c", themes), topics=4, seeds=2, from_model="n", track=False, **QUICK)
    assert named(first).items() < named(refit).items() and named(refit)[1] == "Mine"
    assert dict(pl.read_csv(refit.out / "stability.csv").select("id", "name").rows()) == named(refit)


def test_garbage_is_not_promoted_and_neither_blocks_nor_poisons(name, day):
    garbage = day("garbage", [SALAD] * 3)
    bad = artm_flows.update(name, garbage, **QUICK)
    assert (bad.registered, bad.promoted, bad.champion) == (f"{name}/2", False, f"{name}/1")
    assert "input" in failed(bad) and "FAILED" in (bad.out / "drift.md").read_text()
    assert artm_flows.update(name, garbage, **QUICK).registered is None

    grown = day("good", [*THEMES, SPACE])
    grown.write_text(garbage.read_text() + grown.read_text())
    good = artm_flows.update(name, grown, **QUICK)
    assert (good.champion, good.drift["left_out"], learned(name)) == (f"{name}/3", [2], 120 + 160)
    old, new = (gate for gate in good.drift["gates"] if "documents" in gate["name"])
    assert old["candidate"] == pytest.approx(old["champion"], rel=0.05)
    assert new["candidate"] < new["champion"] / 2
    assert pl.read_parquet_metadata(good.out / "theta.parquet")["registered"] == f"{name}/3"


def test_new_words_in_old_topics_are_a_gain_though_the_old_words_lose(name, day):
    wider = [[*theme, *(f"{word}ology" for word in theme[:6])] for theme in THEMES]
    report = artm_flows.update(name, day("b", wider), max_new_topics=0, **QUICK)
    old = next(gate for gate in report.drift["gates"] if gate["name"] == "old documents")
    assert report.promoted and old["candidate"] > 1.1 * old["champion"]
    assert "old documents" in failed(
        artm_flows.run(day("c", [SPACE, CHESS]), topics=2, register_as=name, **QUICK)
    )


def test_rejected_and_rolled_back_documents_return_and_ids_do_not(name, day, regular):
    held = artm_flows.update(name, day("b", [*THEMES, SPACE]), promote="never", **QUICK)
    assert (held.promoted, list(named(held)), learned(name)) == (False, [0, 1, 2, 3], 120)
    both = artm_flows.update(name, day("c"), **QUICK)
    assert (both.drift["retried"], list(named(both)), learned(name)) == ([2], [0, 1, 2, 4], 400)
    [emerging] = both.drift["emerging"]
    assert set(both.drift["new_words"]) == set(SPACE)
    assert (emerging["earlier_share"], emerging["recent_share"]) == (0, pytest.approx(40 / 280, rel=0.05))

    assert regular.json("rollback", name) == {"champion": f"{name}/1"}
    assert artm_flows.update(name, day("c"), **QUICK).registered is None
    again = artm_flows.update(name, day("d"), **QUICK)
    assert (again.drift["retried"], list(named(again)), learned(name)) == ([2, 3], [0, 1, 2, 5], 520)

    assert artm_flows.rollback(name, to=3, discard=True) == f"{name}/3"
    assert artm_flows.update(name, day("e"), **QUICK).promoted and learned(name) == 520
    with pytest.raises(ArtmError, match="no version 9"):
        artm_flows.rollback(name, to=9)


def test_a_refit_is_gated_and_takes_the_champions_ids(name, day):
    before = artm_flows.load_model(name).topics()
    poor = artm_flows.run(day("b"), topics=1, register_as=name, **QUICK)
    assert not poor.promoted and {"old documents", "new documents"} <= set(failed(poor))
    refit = artm_flows.run(day("c", [CHESS, *THEMES[::-1]]), topics=4, seed=5, register_as=name, **QUICK)
    assert refit.promoted and dict(before.select("id", "name").rows()).items() < named(refit).items()
    assert [topic["id"] for topic in refit.drift["emerging"]] == [max(named(refit))]


def test_a_refit_does_not_undo_an_update_that_came_while_it_trained(name, day, monkeypatch):
    from artm_flows.tracking.recorder import Recorder

    champion = Recorder.champion

    def late(recorder):
        assert artm_flows.update(name, day("b"), **QUICK).promoted
        return champion(recorder)

    with monkeypatch.context() as patch:
        patch.setattr(Recorder, "champion", late)
        assert artm_flows.run(day("first"), topics=3, register_as=name, **QUICK).champion == f"{name}/3"
    assert artm_flows.update(name, day("c"), **QUICK).drift["retried"] == [2] and learned(name) == 360


def test_publishers_at_once_take_turns(name, day, served):
    user = served[0]
    running = [user.start("update", name, day(each), "--json", "--no-index") for each in "bc"]
    reports = [json.loads(user.finish(process).stdout) for process in running]
    assert all(report["promoted"] for report in reports) and learned(name) == 360


def test_a_publisher_on_another_machine_or_a_killed_one_loses_nothing(name, day, monkeypatch):
    from artm_flows.refresh import registry

    def dies(*_):
        raise ConnectionError("gone")

    with monkeypatch.context() as patch:
        patch.setattr(registry.Registry, "crown", dies)
        assert "did not record" in artm_flows.update(name, day("b"), **QUICK).notes[-1]
    assert artm_flows.update(name, day("b"), **QUICK).champion == f"{name}/2"

    publish = registry.Registry.publish

    def overtaken(self, candidate, run_id, model_id):
        self.client.create_model_version(name, f"models:/{model_id}", model_id=model_id)
        return publish(self, candidate, run_id, model_id)

    with monkeypatch.context() as patch, registry.store.as_default(registry.store.connect()):
        patch.setattr(registry.Registry, "publish", overtaken)
        assert failed(artm_flows.update(name, day("c"), **QUICK)) == ["turn"]
    assert artm_flows.update(name, day("d"), **QUICK).promoted and learned(name) == 480


def test_an_update_logs_into_the_active_run_and_shows_its_drift(name, day, served, monkeypatch):
    import mlflow

    from artm_flows.tracking import store

    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.local_store())
    client = store.connect()
    with mlflow.start_run(experiment_id=store.experiment_id(client, name)) as mine:
        report = artm_flows.update(name, day("b"), **QUICK)
        assert report.run_id == mine.info.run_id
        assert client.get_run(report.run_id).info.status == "RUNNING"
    assert {"drift.md", "explorer.html", "gates"} <= {
        each.path for each in client.list_artifacts(report.run_id)
    }
    latest = httpx.get(f"{served[1]['prefect']}/api/artifacts/drift/latest").json()
    assert latest["data"] == (report.out / "drift.md").read_text()


def test_mlflow_serves_the_champion_and_not_the_last_version(name, day, served):
    artm_flows.update(name, day("b", [*THEMES, SPACE]), promote="never", **QUICK)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    user = served[0].with_variables(
        MLFLOW_TRACKING_URI=served[1]["mlflow"],
        MLFLOW_DISABLE_TELEMETRY="true",
        PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    )
    options = "-m", f"models:/{name}@champion", "--env-manager", "local", "--port", port
    server = user.start("models", "serve", *options, program=(sys.executable, "-m", "mlflow"))
    try:
        for _ in range(1200):
            assert server.poll() is None, server.stderr.read()
            try:
                answer = httpx.post(
                    f"http://127.0.0.1:{port}/invocations", json={"inputs": ["a boat, a sailor"]}, timeout=60
                )
                break
            except httpx.ConnectError:
                time.sleep(0.1)
    finally:
        for process in [*psutil.Process(server.pid).children(recursive=True), server]:
            process.kill()
        server.communicate()
    [theta] = answer.json()["predictions"]
    assert list(theta) == ["topic_0", "topic_1", "topic_2"]
    assert list(theta.values()) == pytest.approx(
        artm_flows.load_model(name).transform(["a boat, a sailor"])[0]
    )


def test_without_excerpts_waiting_documents_lose_their_order_and_are_still_learned(name, day, served):
    home = served[0].home
    before = set(home.rglob("gates/documents"))
    waits = artm_flows.update(name, day("space", [SPACE, *THEMES]), promote="never", excerpts=False, **QUICK)
    [stored] = map(Corpus.open, set(home.rglob("gates/documents")) - before)
    for batch in (*stored.batches, *stored.unfiltered.batches):
        assert batch.order is None and batch.wording is None
        assert all((np.diff(words) > 0).all() for words in np.split(batch.words, batch.indptr[1:-1]))

    later = artm_flows.update(name, day("later"), excerpts=False, **QUICK)
    assert (waits.promoted, later.promoted, learned(name)) == (False, True, 120 + 160 + 120)
    assert any(set(topic["words"]) >= set(SPACE) for topic in later.topics)
