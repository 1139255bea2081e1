import json

import numpy as np
import pytest

import artm_flows
from artm_engine import ARTM, ArtmError, Corpus

WORDS = [a + b + "x" for a in "bcdfghjk" for b in "lmnpqrtv"]


def read(tmp_path, n=100, **columns):
    rng = np.random.default_rng(0)
    columns.setdefault("text", [" ".join(rng.choice(WORDS, 12)) for _ in range(n)])
    rows = (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return Corpus.read(tmp_path / "in.jsonl", max_df=1, min_df=1)


@pytest.mark.parametrize("seed", range(5))
def test_groups_and_duplicates_stay_on_one_side(tmp_path, seed):
    texts = [" ".join(np.random.default_rng(d % 95).choice(WORDS, 12)) for d in range(100)]
    authors = np.arange(100) // 5
    train, held = read(tmp_path, text=texts, Author=authors.tolist()).split(0.3, seed, by="author")
    assert 20 <= len(held) <= 30
    assert not set(authors[train]) & set(authors[held])
    assert (0 in held) == (99 in held)


def test_chunks_and_copies_of_a_document_stay_together_despite_a_stock_paragraph(tmp_path):
    texts = [
        " ".join(np.random.default_rng(d % 50).choice(WORDS, 12)) if d % 5 else "thanks" for d in range(100)
    ]
    corpus = read(tmp_path, text=texts, chunk_of=[f"s{d // 5}" for d in range(100)])
    held = np.isin(np.arange(100), corpus.split(0.2, 0)[1]).reshape(2, 10, 5)
    assert held.sum() == 20
    assert (held == held[0, :, :1]).all()


def test_one_group_is_held_out_when_all_are_larger_than_the_share(tmp_path):
    assert read(tmp_path, site=["a"] * 70 + ["b"] * 30).split(0.1, 0, by="site")[1].tolist() == list(
        range(70, 100)
    )


@pytest.mark.parametrize("spell", ["2024-01-{:02}".format, "{}.01.2024".format, lambda day: 1990 + day])
def test_the_latest_whole_days_are_held_out(tmp_path, spell):
    days = np.random.default_rng(0).permutation(np.arange(100) // 4 + 1)
    dates = [None if day == 1 else spell(day) for day in days.tolist()]
    assert sorted(days[read(tmp_path, date=dates).split(0.1, 0, latest="date")[1]]) == [24] * 4 + [25] * 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "author"}, "no column 'author'.*there are: id, site, tags"),
        ({"by": "site"}, "do not set any apart"),
        ({"latest": "site"}, "do not set any apart"),
        ({"by": "tags"}, "holds lists"),
    ],
)
def test_a_column_that_cannot_split_is_named(tmp_path, options, message):
    with pytest.raises(ArtmError, match=message):
        read(tmp_path, site=[2020] * 100, tags=[["a"]] * 100).split(0.1, 0, **options)


def test_a_fit_scores_on_the_rows_that_it_is_given(tmp_path):
    corpus = read(tmp_path, year=list(range(1900, 2000)))
    train, held = corpus.split(0.2, 0, latest="year")
    model = ARTM(3, recipe="plsa", max_passes=5)
    expected = model.fit(corpus.subset(train)).evaluate(corpus.subset(held))["heldout_perplexity"]
    assert model.fit(corpus, holdout=held).scores_["heldout_perplexity"] == expected
    for bad in ([100], list(range(100)), [0.5], "half", 1):
        with pytest.raises(ArtmError, match="holdout"):
            model.fit(corpus, holdout=bad)


def test_a_run_holds_out_by_group_or_date(tmp_path, monkeypatch):
    monkeypatch.setenv("ARTM_HOME", str(tmp_path / "home"))
    texts = [
        " ".join(WORDS[d % 9 :: 9] if d < 90 else ["zebra", *WORDS[:2]]) + f" {WORDS[d % 64]}"
        for d in range(100)
    ]
    read(tmp_path, text=texts, year=[2020] * 90 + [2021] * 10)
    unknown = {
        name: artm_flows.run(tmp_path / "in.jsonl", track=False, topics=2, **{name: "year"}).scores[
            "heldout_unknown_share"
        ]
        for name in ("holdout_by", "holdout_latest")
    }
    assert unknown == {"holdout_by": 0.25, "holdout_latest": 0.25}
