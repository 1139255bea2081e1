import numpy as np
import polars as pl
import pytest
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.multitest import fdrcorrection

from artm_engine import ARTM, ArtmError, Corpus
from artm_engine.models.effects.covariates import variable
from artm_engine.models.effects.design import design
from artm_engine.models.effects.formula import Covariate, Formula
from artm_engine.models.effects.methods import effects_of
from artm_engine.models.effects.regression import regress
from experiments.benchmarks.planted_effects import EFFECTS, FORMULA, TOPICS, plant
from tests.models.dated import news, topic_of

NEWS = news(range(16))
TABLE = pl.DataFrame(
    {
        "Партия": ["b", "A", "a", "a", "c", "B", "b", "c"],
        "net income": ["1,5", "2", "4", "8", "3", "5", "7", "6"],
        "in-crowd (%)": [1, 0, 1, 1, 0, 0, 1, 0],
        "when": [f"{n} марта {2000 + n}" for n in range(1, 9)],
    }
)


@pytest.fixture(scope="module")
def model():
    return ARTM(n_topics=2, n_jobs=1, effects="~ desk + page").fit(NEWS)


def designed(formula):
    return design(Formula.read(formula), None, TABLE, np.ones(len(TABLE), bool), None)


@pytest.mark.parametrize(
    ("formula", "terms"),
    [
        ("~ партия + Net Income", ["Партия[b]", "Партия[c]", "net income"]),
        ("C(ПАРТИЯ, ref='C')", ["Партия[a]", "Партия[b]"]),
        (
            "~ log(net income) * `in-crowd (%)`",
            ["log(net income)", "in-crowd (%)", "log(net income):in-crowd (%)"],
        ),
        ("~ (when + net income)^2 - when", ["net income", "when:net income"]),
        (
            "~ poly(when, 2) + s(net income, df=3)",
            [*(f"poly(when)[{n}]" for n in "12"), *(f"bs(net income)[{n}]" for n in "123")],
        ),
        ("~ factor('in-crowd (%)')", ["in-crowd (%)[1]"]),
    ],
)
def test_terms_are_named_as_the_columns_are(formula, terms):
    assert designed(formula).terms == ["(intercept)", *terms]


def test_the_matrix_holds_the_columns():
    made = designed("~ 0 + Партия + log(net income) + when")
    assert made.terms[:3] == ["Партия[a]", "Партия[b]", "Партия[c]"]
    assert made.matrix[:, :3].argmax(axis=1).tolist() == [1, 0, 0, 0, 2, 1, 1, 2]
    np.testing.assert_allclose(np.exp(made.matrix[:, 3]), [1.5, 2, 4, 8, 3, 5, 7, 6])
    np.testing.assert_allclose(made.matrix[:, 4], 2001.17 + np.arange(8), atol=0.02)


@pytest.mark.parametrize("cells", [[45292, 45658], ["20240101", "20250101"], [1704067200, 1735689600]])
def test_dates_saved_as_numbers_give_a_slope_for_a_year(cells):
    years = variable(pl.Series("Pub_Date", cells), Covariate("Pub_Date"), None).values
    np.testing.assert_allclose(years, [2024, 2025], atol=0.01)
    assert variable(pl.Series("candidates", cells), Covariate("candidates"), None).values[0] == int(cells[0])


def test_categories_take_their_commonest_spelling_with_numbers_first():
    codes, levels = variable(
        pl.Series("x", ["b", "B ", "B", "10", None, "9", "NA", "a", "A"]), Covariate("x"), None
    )
    assert levels == ["9", "10", "A", "B"]
    np.testing.assert_array_equal(codes, [3, 3, 3, 1, np.nan, 0, np.nan, 2, 2])


def test_a_category_of_one_document_is_not_the_reference():
    documents = pl.DataFrame({"x": list("abbcc")})
    made = design(Formula.read("~x"), None, documents, np.ones(5, bool), None)
    assert made.terms[1:] == ["x[a]", "x[c]"]
    assert np.isnan(regress(made.matrix, np.arange(5.0)[:, None], None).errors[1:, 0]).tolist() == [
        True,
        False,
    ]


@pytest.mark.parametrize("cells", [[["a"], ["a", "b"]], ["['a']", "['a', 'b']"]])
def test_a_cell_with_several_values_is_no_category(cells):
    with pytest.raises(ArtmError, match="holds lists"):
        variable(pl.Series("x", cells), Covariate("x"), None)


@pytest.mark.parametrize("written", ["${}", "{} %", "{} кг"])
def test_amounts_with_a_unit_are_not_taken_for_categories(written):
    cells = pl.Series("x", [written.format(n) for n in (1.5, 20, 300)])
    with pytest.raises(ArtmError, match="take the unit out"):
        variable(cells, Covariate("x"), None)
    assert len(variable(cells, Covariate("x", "C"), None).levels) == 3


@pytest.mark.parametrize(
    "wrap", ["{}", "I({})", "{{{}}}", "C(desk, {})", "`{}`", "bs(page, df={})", "log({})"]
)
def test_a_formula_is_never_run(model, wrap, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ArtmError):
        model.estimate_effects(NEWS, "~ " + wrap.format("open('ran', 'w')"))
    assert not list(tmp_path.iterdir())


def test_a_column_named_like_code_is_a_column(model):
    name = "__import__('os').getcwd()"
    found = model.estimate_effects(NEWS.rename({"page": name}), f"~ desk + `{name}`")
    assert found["term"][2] == name and found["estimate"].equals(model.estimate_effects(NEWS)["estimate"])


@pytest.mark.parametrize("size", [1, 7])
def test_errors_and_degrees_are_bell_and_mccaffreys(size):
    rng, n = np.random.default_rng(0), 42
    x, y = np.c_[np.ones(n), 2000 + rng.normal(size=n), rng.random(n) < 0.3], rng.normal(size=(n, 2))
    groups = np.arange(n) if size == 1 else rng.integers(0, 6, n)
    found = regress(x, y, None if size == 1 else groups)
    weights, rest = np.linalg.pinv(x), np.eye(n) - x @ np.linalg.pinv(x)
    for j in range(3):
        terms = []
        for rows in (groups == g for g in np.unique(groups)):
            values, vectors = np.linalg.eigh(rest[np.ix_(rows, rows)])
            terms.append(weights[j, rows] @ (vectors / np.sqrt(values)) @ vectors.T @ rest[rows])
        omega = np.array(terms) @ np.array(terms).T
        np.testing.assert_allclose(found.errors[j], np.linalg.norm(np.array(terms) @ y, axis=0), rtol=1e-6)
        assert found.degrees[j] == pytest.approx(omega.trace() ** 2 / (omega**2).sum())
    if size == 1:
        np.testing.assert_allclose(found.errors[:, 0], OLS(y[:, 0], x).fit().HC2_se, rtol=1e-6)


@pytest.mark.parametrize(("length", "n_clusters"), [(10, None), (100, 8)])
def test_intervals_cover_planted_and_null_effects(length, n_clusters):
    found = []
    for seed in range(8):
        planted = plant(seed, 1500, length, n_clusters)
        model = ARTM(n_topics=TOPICS, n_jobs=1).fit(planted.corpus)
        table = model.estimate_effects(planted.corpus, FORMULA, cluster=n_clusters and "group")
        found.append(
            table["estimate", "low", "high"].to_numpy().reshape(TOPICS, 4, 3)[planted.columns(model), 1:].T
        )
    estimate, low, high = np.stack(found, axis=1)
    assert 0.88 < ((low <= EFFECTS) & (high >= EFFECTS)).mean() < 0.995
    assert (estimate.mean(axis=0) * EFFECTS).sum() / (EFFECTS**2).sum() == pytest.approx(1, abs=0.15)


def test_the_setting_is_saved_and_finds_the_desk(model, tmp_path):
    model.save(tmp_path / "m")
    table = ARTM.load(tmp_path / "m").estimate_effects(NEWS)
    [effect] = table.filter(id=topic_of(model, "match"), term="desk[Sport]").to_dicts()
    assert 0.2 < effect["low"] < 0.5 < effect["high"] and effect["q_value"] < 1e-4


def test_q_values_are_those_of_statsmodels_for_each_term(model):
    for term in model.estimate_effects(NEWS).partition_by("term"):
        np.testing.assert_allclose(term["q_value"], fdrcorrection(term["p_value"])[1])


def test_missing_cells_and_empty_documents_are_left_out_and_counted(model):
    gaps = [NEWS[:3].with_columns(desk=pl.lit("N/A")), NEWS[:2].with_columns(text=pl.lit(""))]
    effects = effects_of(model, pl.concat([NEWS, *gaps]).drop("id"), None, None)
    assert effects.documents == len(NEWS)
    assert "desk in 3" in effects.notes[0] and "no known word: 2" in " ".join(effects.notes)
    np.testing.assert_allclose(effects.table["estimate"], model.estimate_effects(NEWS)["estimate"], atol=2e-3)


def test_collinear_terms_get_no_estimate_and_the_others_keep_theirs(model):
    table = model.estimate_effects(NEWS.with_columns(leaf=pl.col("page") * 2), "~ desk + page + leaf")
    assert set(table.filter(pl.col("estimate").is_null())["term"]) == {"page", "leaf"}
    plain = model.estimate_effects(NEWS).filter(term="desk[Sport]")
    np.testing.assert_allclose(table.filter(term="desk[Sport]")["low"], plain["low"])


def test_a_term_that_rests_on_one_cluster_gets_no_interval(model):
    effects = effects_of(
        model, NEWS.with_columns(star=pl.col("author") == "writer3"), "star + page", "author"
    )
    assert set(effects.table.filter(pl.col("low").is_null())["term"]) == {"star[true]"}
    assert "single cluster: 'star[true]'" in effects.notes[-1] and effects.clusters == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"effects": "~ DATE", "time": "date"}, "'DATE' would be circular"),
        ({"effects": "~ party"}, "no column 'party'"),
        ({"effects": "topic ~ desk"}, "nothing may come before"),
        ({"effects": "~ desk + (1 | author)"}, "formula"),
        ({"effects": "~ desk +"}, "ends too soon"),
        ({"effects": "~ desk * 0"}, "0 and 1"),
        ({"effects": "~ 1"}, "names no column"),
        ({"effects": "~ " + "*".join("abcdefghijkl")}, "limit of 500 terms"),
        ({"effects": "~ id * author"}, "coefficients, most of them from 'id'"),
        ({"effects": "~ log(desk)"}, "log needs numbers"),
        ({"effects": "~ C(desk, Arts)"}, "no value 'Arts'"),
        ({"effects": "~ slip"}, "holds 'x', which is not a number"),
        ({"effects": "~ page + leaf"}, "are collinear"),
        ({"effects_cluster": "author"}, "needs effects"),
    ],
)
def test_a_bad_formula_is_refused_before_training(options, message):
    frame = NEWS.with_columns(leaf=pl.col("page") * 2, slip=pl.col("page").cast(str).replace("1", "x"))
    with pytest.raises(ArtmError, match=message):
        ARTM(n_topics=2, **options).fit(frame, on_pass=pytest.fail)


def test_a_modality_is_circular_too():
    model = ARTM(n_topics=2, n_jobs=1).fit(corpus := Corpus.from_texts(NEWS, modalities=["desk"]))
    with pytest.raises(ArtmError, match="circular"):
        model.estimate_effects(corpus, "~ desk")


def with_repeats():
    day, writer = pl.col("date").str.to_date(), pl.col("author").str.strip_prefix("writer").cast(int)
    return NEWS.with_columns(
        week=day.dt.week(),
        spelled=day.dt.strftime("%d %b %Y"),
        era=pl.when(day.dt.day() < 4).then(pl.lit("old")).otherwise(pl.lit("new")),
        odd_day=day.dt.day() % 2,
        section=pl.col("desk").str.head(1),
        sporty=(pl.col("desk") == "Sport").cast(int),
        party=(writer % 3).cast(str) + "rd way",
        front=pl.col("page") < 3,
    ).with_columns(section=pl.when(pl.col("id") == "0-0").then(pl.lit("S")).otherwise("section"))


@pytest.mark.parametrize(
    ("options", "column"),
    [
        *(({"time": "date"}, column) for column in ("week", "C(week)", "spelled", "era")),
        ({"time": "week"}, "date"),
        ({"time": "date", "effects_cluster": "date"}, "era"),
        *(({"label": "desk"}, column) for column in ("section", "sporty", "author")),
        ({"target": "page"}, "front"),
        ({"authors": "author"}, "party"),
    ],
)
def test_a_column_that_repeats_a_trained_one_is_circular(options, column):
    with pytest.raises(ArtmError, match="would be circular, since it"):
        ARTM(n_topics=2, effects=column, **options).fit(with_repeats(), on_pass=pytest.fail)


def test_the_training_documents_must_bring_the_trained_column():
    model = ARTM(n_topics=2, n_jobs=1, label="desk").fit(frame := with_repeats())
    with pytest.raises(ArtmError, match="trained on 'desk' of these documents"):
        model.estimate_effects(frame.drop("desk"), "section")
    unseen = frame.drop("desk").with_columns(pl.col("text") + " again")
    assert len(model.estimate_effects(unseen, "section"))


def test_the_pieces_of_a_document_are_a_cluster(model):
    pieces = model.encoder_.encode(Corpus.from_texts(NEWS, split_into=5))
    assert len(pieces) > len(NEWS) == effects_of(model, pieces, "desk", None).clusters
    assert effects_of(model, pieces, "desk", "").clusters is None


def test_a_column_that_repeats_a_modality_is_circular():
    with pytest.raises(ArtmError, match="repeats 'desk'"):
        ARTM(n_topics=2, effects="section").fit(Corpus.from_texts(with_repeats(), modalities=["desk"]))


@pytest.mark.parametrize(
    "options",
    [
        {"time": "date", "effects": "desk + page + odd_day + party"},
        {"target": "page", "effects": "desk + date"},
        {"authors": "author", "effects": "party + week", "effects_cluster": "Author"},
    ],
)
def test_other_columns_are_not_circular(options):
    model = ARTM(n_topics=2, n_jobs=1, **options).fit(frame := with_repeats())
    assert model.estimate_effects(frame)["low"].null_count() == 0
