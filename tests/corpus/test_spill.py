import sys

import numpy as np
import polars as pl
import psutil
import pytest

from artm_engine import ARTM, ArtmError, Corpus, Index, budget
from artm_engine.corpus import batch, spill
from artm_engine.corpus.spill import Spill
from artm_engine.models.exports import tables
from artm_engine.models.exports.table_files import writer
from artm_engine.models.exports.theta_table import theta_pieces
from artm_engine.scores import summary
from experiments.benchmarks.large import Generator

TEXTS = [*Generator(4).texts(150, np.random.default_rng(0))[0], ""]


@pytest.fixture
def no_room(monkeypatch):
    def take_away():
        monkeypatch.setattr(spill, "SHARE_OF_BUDGET", 0)
        monkeypatch.setattr(spill, "SMALLEST_FILE", 2**16)
        monkeypatch.setattr(batch, "PIECE_NONZEROS", 500)
        monkeypatch.setattr(summary, "CELLS_AT_ONCE", 100)

    return take_away


def test_spilled_arrays_are_equal_aligned_and_survive_a_release(no_room):
    no_room()
    rng, kept = np.random.default_rng(0), Spill()
    arrays = [rng.random((n, 3)).astype(kind)[::2] for n in range(0, 9000, 777) for kind in "fdB"]
    copies = list(map(kept.keep, arrays))
    filled = kept.zeros((5, 2**18), np.float32)
    assert not filled.any()
    filled[3] = 7
    del kept
    budget.release()
    assert all(map(np.array_equal, arrays, copies))
    assert filled.sum() == 7 * 2**18
    assert all(isinstance(each.base, np.memmap) and each.ctypes.data % 64 == 0 for each in copies[3:])


def test_a_folder_that_cannot_be_written_is_named(no_room, tmp_path):
    no_room()
    with budget.limited(folder=tmp_path / "gone"), pytest.raises(ArtmError, match=r"working files to .*gone"):
        Spill().keep(np.ones(3))


def test_every_result_is_the_same_from_disk(no_room, tmp_path):
    def results(folder):
        folder.mkdir()
        corpus = Corpus.from_texts(TEXTS)
        model = ARTM(4, max_passes=3, n_jobs=1).fit(corpus, holdout=0.2)
        tables.write_tables(folder, model, corpus, inference := model.infer(TEXTS))
        for name in ("t.csv", "t.jsonl"):
            more = {"row": pl.Series(range(len(corpus)))}
            writer(folder / name)(theta_pieces(model.fitted_, corpus, inference, more), folder / name)
        tables.name_registered(folder, "news/3")
        assert pl.read_parquet_metadata(folder / "theta.parquet")["registered"] == "news/3"
        return corpus, [
            model.scores_,
            corpus.subset([9, 3, 3, 150]).matrix().toarray().tolist(),
            pl.read_parquet(folder / "theta.parquet").rows(),
            [(folder / name).read_bytes() for name in ("documents.csv", "t.csv", "t.jsonl")],
            Index.build(model, TEXTS).rank(TEXTS[5][:80]).rows(),
        ]

    _, in_memory = results(tmp_path / "memory")
    no_room()
    corpus, from_disk = results(tmp_path / "disk")
    assert isinstance(corpus.batches[0].words.base, np.memmap)
    assert isinstance(corpus.matrix().data.base, np.memmap)
    assert from_disk == in_memory


@pytest.mark.skipif(sys.platform != "linux", reason="other systems choose when to take the pages")
def test_a_budget_gives_mapped_pages_back(no_room):
    no_room()
    array, process = Spill().zeros((80 * 2**20,), np.uint8), psutil.Process()
    assert not array.any()
    before, wait = process.memory_info().rss, budget.threading.Event().wait
    with budget.limited("1MB"):
        assert any(wait(0.02) or process.memory_info().rss < before - 60 * 2**20 for _ in range(500))
