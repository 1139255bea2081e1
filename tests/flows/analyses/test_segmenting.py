"""Segments through the command line, and in the explorer."""

import json
from itertools import accumulate

import polars as pl
import pytest
from playwright.sync_api import expect

from artm_engine import ARTM
from artm_engine.explore.page import Explorer
from tests.explore.marked_up import MARKUP
from tests.flows.test_explorer_page import NARROW, arrives, opened, sound  # noqa: F401
from tests.models.passages import corpus, passages

PIECES = [passages(seed, 1 + seed % 2) for seed in range(60)]
READING = "--max-df", 1, "--no-drop-boilerplate", "--topics", 4, "--no-track", "--json"


@pytest.fixture
def source(tmp_path):
    rows = [
        {"id": f"d{d}", "text": "".join(own), "cuts": ";".join(map(str, accumulate(map(len, own))))}
        for d, own in enumerate(PIECES)
    ]
    pl.DataFrame(rows).write_csv(tmp_path / "texts.csv")
    return tmp_path / "texts.csv"


def test_a_run_writes_the_segments_that_the_command_finds(artm, source, tmp_path):
    out, file = tmp_path / "run", tmp_path / "found.parquet"
    report = json.loads(
        artm("run", source, *READING, "--true-segments", "cuts", "--bigram-model", "--out", out).out
    )
    written = pl.read_csv(out / "segments.csv")
    assert report["scores"]["heldout_pk"] == 0 and len(pl.read_csv(out / "word-pairs.csv")) == 40
    assert written["text"].to_list() == [piece for own in PIECES for piece in own]

    printed = artm("segment", out, source, "--out", file, "--json")
    assert json.loads(printed.out)["segments"] == pl.read_parquet(file).to_dicts() == written.to_dicts()
    assert "Wrote 90 segments of 60 documents" in printed.err
    lines = artm("segment", out, source, "--segments", "tiling", "--n-segments", 2).out.splitlines()
    assert len(lines) == 121 and lines[1].startswith("d0\t0\t")

    (tmp_path / "bag.vw").write_text("d0 |text piano:3 boat:2\n")
    assert "bag of words" in artm("segment", out, tmp_path / "bag.vw", status=1).err
    assert "was not written by artm" in artm("segment", out, source, "--out", source, status=1).err


def test_offsets_index_the_text_as_it_was_given(artm, tmp_path):
    text = "  😀 e\u0301\r\n" + "\r\n\r\n ".join("\r\n".join(passages(seed, 2)) for seed in (1, 2))
    (talk := tmp_path / "talk.txt").write_bytes(text.encode())
    ARTM(4).fit(corpus()).save(tmp_path / "model")
    for options, ids in (((), {"talk.txt"}), (("--split-into", "paragraphs"), {"talk.txt#1", "talk.txt#2"})):
        found = json.loads(artm("segment", tmp_path / "model", talk, "--json", *options).out)["segments"]
        assert {row["id"] for row in found} == ids and len(found) > 2
        assert [text[row["start"] : row["end"]] for row in found] == [row["text"] for row in found]
    assert {row["chunk_of"] for row in found} == {"talk.txt"}


def test_a_run_without_excerpts_writes_no_text_and_can_be_updated(artm, source, tmp_path):
    out = tmp_path / "run"
    artm(
        "run",
        source,
        *READING,
        "--segments",
        "dominant",
        "--recipe",
        "ngrams",
        "--no-excerpts",
        "--sentence-model",
        "senlda",
        "--out",
        out,
    )
    assert "text" not in pl.read_csv(out / "segments.csv").columns
    assert "So the" not in (out / "explorer.html").read_text("utf-8")
    assert ARTM.load(out / "model").encoder_.text_settings.phrase_modalities
    pl.DataFrame({"text": [passages(seed)[0] for seed in range(100, 110)]}).write_csv(tmp_path / "new.csv")
    artm("update", out, tmp_path / "new.csv", "--no-track", "--no-excerpts", "--out", tmp_path / "next")
    assert pl.read_csv(tmp_path / "next" / "segments.csv")["id"].n_unique() == 10


def test_the_explorer_shows_segments_and_word_pairs(opened):  # noqa: F811
    texts = [f"{MARKUP} {''.join(own)}" for own in PIECES]
    model = ARTM(4, segments="optimal", bigram_model=True).fit(corpus())
    with opened(Explorer.of(model, texts).html) as page:
        page.get_by_role("link", name="Segments").click()
        arrives(page, "Segments")
        first = page.locator(".segmented").first
        expect(first.locator("li")).to_have_count(2)
        expect(first.locator("li p").first).to_contain_text(MARKUP)
        page.set_viewport_size(NARROW)
        sound(page)
        first.locator("li a").first.click()
        expect(page.locator(".word-pairs li")).to_have_count(12)
        sound(page)
