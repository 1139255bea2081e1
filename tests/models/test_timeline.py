import numpy as np
import polars as pl
import pytest

from artm_engine import ARTM, ArtmError, Corpus
from artm_engine.models.timeline.trends import shortest_half
from tests.models.dated import news, topic_of

NEWS = news()
OPTIONS = {"n_topics": 3, "time": "Date", "time_step": "day", "n_jobs": 1}


def fit(frame=NEWS, **options):
    return ARTM(**OPTIONS | options).fit(frame)


@pytest.fixture(scope="module")
def model():
    return fit()


def own(table, topic):
    return table.filter(pl.col("id") == topic)


def test_trends_are_mean_theta_in_calendar_order_with_gaps(model):
    trend = own(model.trends(), 1)
    assert trend["interval"].to_list() == [str(day) for day in np.datetime64("2024-03-01") + np.arange(40)]
    assert trend["documents"].to_list() == [12] * 8 + [0, 0] + [12] * 30
    assert trend["share"].is_null().arg_true().to_list() == [8, 9]
    means = model.transform(NEWS)[:, 1].reshape(-1, 12).mean(axis=1)
    np.testing.assert_allclose(trend["share"].drop_nulls(), means, rtol=1e-5)
    assert trend["p_interval"].sum() == pytest.approx(1)
    assert "intervals: 40, 2 of them with no documents" in " ".join(model.notes_)


def test_an_event_is_told_from_permanent_topics(model):
    [event] = model.events().filter(kind="event").to_dicts()
    assert event["id"] == topic_of(model, "flood")
    assert "2024-03-21" <= event["first"] <= event["last"] <= "2024-03-24"


@pytest.mark.parametrize(
    ("masses", "expected"), [([1] * 10, 0.5), ([0, 0, 1, 0], 0.125), (np.arange(1000) + 0.5, 1 - 0.5**0.5)]
)
def test_the_span_is_the_shortest_time_that_holds_half(masses, expected):
    assert shortest_half(np.array(masses, float), np.ones(len(masses)))[0] == pytest.approx(
        expected, abs=1e-4
    )


def test_another_spelling_gives_the_same_model_and_its_order_is_remembered(model, tmp_path):
    other = fit(NEWS.with_columns(pl.col("date").str.to_date().dt.strftime("%d/%m/%Y 09:30")), n_jobs=2)
    assert np.array_equal(other.phi_, model.phi_)
    other.save(tmp_path / "m")
    loaded = ARTM.load(tmp_path / "m")
    assert loaded.trends().equals(model.trends())
    assert loaded.trends(NEWS[:5].with_columns(date=pl.lit("01/05/2024")))["interval"][0] == "2024-05-01"


def test_theta_does_not_depend_on_the_date(model):
    theta = model.transform(NEWS["text"].to_list())
    for dates in (pl.col("date"), pl.lit("2031-01-01"), pl.lit(None, pl.String)):
        np.testing.assert_allclose(model.transform(NEWS.with_columns(date=dates)), theta, atol=1e-6)


def test_an_update_extends_the_calendar_both_ways():
    model = fit(time_smoothing=0.1, time_sparsing=0.05)
    before = model.trends()
    model.update(news([-3, *range(45, 50)], seed=1))
    trend = own(model.trends(), 0)
    assert trend["interval"].to_list() == [str(day) for day in np.datetime64("2024-02-27") + np.arange(53)]
    assert trend["documents"].sum() == len(NEWS) + 72
    assert model.changes_.new_words == []
    np.testing.assert_allclose(trend["share"][3:43], own(before, 0)["share"])
    assert model.trends().filter(interval="2024-04-19")["p_interval"].sum() > 0.01


def test_trends_follow_a_merge():
    model = fit()
    model.merge_topics([topic_of(model, "market"), topic_of(model, "match")])
    totals = model.trends().drop_nulls().group_by("interval").agg(pl.col("share").sum())
    np.testing.assert_allclose(totals["share"], 1, rtol=1e-5)
    assert sorted(model.events()["kind"]) == ["event", "permanent"]


def test_each_regularizer_improves_its_measure(model):
    assert fit(time_sparsing=0.2).scores_["time_sparsity"] > model.scores_["time_sparsity"] + 0.02
    assert fit(regularizers=["smooth_time"]).scores_["time_roughness"] < 0.9 * model.scores_["time_roughness"]


def test_a_modality_of_the_input_serves_as_the_column(model, tmp_path):
    lines = NEWS.select(pl.format("{} |text {} |date {}", "id", "text", "date")).to_series()
    (tmp_path / "news.vw").write_text("\n".join(lines))
    other = fit(Corpus.read(tmp_path / "news.vw"), time_step="week", time_smoothing=0.1, time_sparsing=0.1)
    trend = own(other.trends(), 0)
    assert trend["interval"][0] == "2024-02-26" and trend["documents"].to_list() == [
        36,
        60,
        84,
        84,
        84,
        84,
        24,
    ]
    assert trend["p_interval"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "options", [{"algorithm": "gibbs", "max_passes": 20}, {"algorithm": "online"}, {"n_background": 1}]
)
def test_it_combines_with_other_fits_and_with_missing_cells(options):
    holed = NEWS.with_columns(pl.when(pl.col("page") != n).then(c) for n, c in ((1, "date"), (2, "text")))
    model = ARTM(**OPTIONS | options).fit(holed, holdout=0.1)
    assert own(model.trends(), 0)["documents"].sum() == (NEWS["page"] > 2).sum()
    assert 1 < model.scores_["time_perplexity"] < 60


@pytest.mark.parametrize(
    ("dates", "options", "message"),
    [
        (pl.col("date"), {"time": "when"}, "no column 'when'"),
        (pl.lit("03/04/2024"), {}, "'03/04/2024' has the day or the month first"),
        (pl.lit(None, pl.String), {}, "is empty"),
        (pl.lit("2024"), {}, "do not say which day"),
        (pl.col("date").str.replace("2024-03-01", "1024-03-01"), {}, "runs from 1024-03-01 to 2024-04-09"),
        (pl.col("date"), {"time_step": "fortnight"}, "is not a step"),
        (pl.col("date"), {"time": None}, "need time"),
        (pl.col("date"), {"time": None, "time_step": None, "time_weight": 0.1}, "need time"),
        (
            pl.col("date"),
            {"time": None, "time_step": None, "regularizers": ["sparse_time"]},
            "needs the setting",
        ),
    ],
)
def test_bad_input_is_refused_by_name(dates, options, message):
    with pytest.raises(ArtmError, match=message):
        fit(NEWS.with_columns(date=dates), **options)
