"""The command line with `--device cuda`."""

import polars as pl
import pytest

from artm_engine.em.cuda import launching
from tests.flows.conftest import artm, home, texts, user  # noqa: F401

QUICK = "--max-passes", 2, "--inference-passes", 2, "--no-track"


@pytest.fixture
def launches(monkeypatch):
    seen, launch = [], launching.launch
    monkeypatch.setattr(launching, "launch", lambda *all: seen.append(all[0].__name__) or launch(*all))
    return seen


def test_a_run_from_a_file_and_its_model_anywhere(artm, texts, tmp_path, launches):  # noqa: F811
    file = tmp_path / "run.yaml"
    file.write_text(f"input: {texts}\ntopics: 3\ndevice: cuda\nholdout: 0\ninit: kmeans\nrecipe: ngrams")
    artm("run", file, *QUICK, "--out", "out")
    assert launches.count("count_words") == 2
    launches.clear()
    artm("transform", "out", texts, "--out", "cpu.csv")
    assert not launches
    artm("transform", "out", texts, "--out", "cuda.csv", "--device", "cuda")
    assert "update_documents" in launches
    ours, theirs = (
        pl.read_csv(name).select(pl.col(pl.Float64)).to_numpy() for name in ("cuda.csv", "cpu.csv")
    )
    assert ours.size and ours == pytest.approx(theirs, abs=1e-4)


def test_a_sweep_tries_only_what_the_gpu_runs(artm, texts, launches):  # noqa: F811
    options = "--topics", 3, "--init", "kmeans", "--trials", 3, "--finalists", 1, "--finalist-seeds", 1
    artm("sweep", texts, *options, *QUICK, "--device", "cuda", "--out", "out")
    assert "count_words" in launches and "failed" not in pl.read_csv("out/trials.csv")["state"]
