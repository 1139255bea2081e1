import copy

import numpy as np
import polars as pl
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.errors import ArtmError
from artm_engine.models.judging.consensus import fit_consensus
from artm_engine.regularizers import SparseTheta
from tests.models.bylined import NAMES, THEMES, written

TEXTS = written()
TOPICS = "^topic_.*$"


def fit(texts=TEXTS, **options):
    return ARTM(**{"n_topics": 4, "authors": "BY", "n_jobs": 1} | options).fit(texts)


@pytest.fixture(scope="module")
def model():
    return fit()


def main_words(model):
    table, words = model.author_topics(), model.topics(5)["words"].to_list()
    largest = table.select(TOPICS).to_numpy().argmax(axis=1)
    return {name: set(words[t]) for name, t in zip(table["author"], largest, strict=True)}


def test_each_author_gets_the_planted_topic(model):
    assert main_words(model) == {name: set(theme.split()) for name, theme in THEMES.items()}
    table = model.author_topics()
    assert table.select(TOPICS).to_numpy().max(axis=1).min() > 0.95
    assert (table["documents"].sum(), round(table["tokens"].sum())) == (120, 3200)


def test_a_document_is_shared_as_it_was_written(model):
    new = written(6, seed=1)
    shares = {(d, name): share for d, name, share in model.document_authors(new).rows()}
    expected = {
        (d, name): share
        for d, by in new.select("id", "by").rows()
        for name, share in zip(by.split("; "), [0.75, 0.25] if ";" in by else [1], strict=True)
    }
    assert shares == pytest.approx(expected, abs=0.02)


def test_likely_authors_go_by_the_words_alone(model):
    texts = pl.DataFrame({"text": ["a comet in orbit", "", "violin concert"], "by": ["Ann"] * 3})
    likely = model.likely_authors(texts, n=9)
    assert likely.filter(rank=1).select("id", "author").rows() == [("0", "Dan"), ("2", "Smith, Bob")]
    assert likely["probability"].sum() == pytest.approx(2)
    assert model.evaluate(written(20, seed=1))["author_accuracy"] == 1


def test_documents_with_no_or_unknown_authors_have_their_own_topics(model):
    texts = pl.DataFrame(
        {"text": ["comet orbit"] * 4 + ["", ""], "by": [None, "Eve", "Ann", "Ann;Eve", "Ann", ""]}
    )
    theta = model.transform(texts)
    assert (theta[:2] == model.transform(["comet orbit"])).all()
    ann = model.author_topics().filter(author="Ann").select(TOPICS).to_numpy()[0]
    assert (theta[2] == theta[3]).all()
    assert theta[0, ann.argmax()] < 0.1 < 0.5 < theta[2, ann.argmax()]
    assert np.allclose(theta[4:], [ann, model.fitted_.state.shares], atol=1e-6)
    unsigned = fit(
        TEXTS.with_columns(pl.when(~pl.col("by").str.contains("Dan")).then("by")), exact_authors=True
    )
    assert set(THEMES["Dan"].split()) in map(set, unsigned.topics(5)["words"])


def test_a_held_out_half_keeps_all_its_authors():
    sure = fit(author_strength=1e9)
    assert sure.evaluate(written(60, seed=1)[::2])["heldout_perplexity"] < 5.3


def test_lists_bars_and_a_modality_serve_as_the_column(model, tmp_path):
    lines = (
        f"{d} |text {text} |by {by.replace(', ', '_').replace(';', '')}\n" for d, text, by in TEXTS.rows()
    )
    (tmp_path / "in.vw").write_text("".join(lines), "utf-8")
    by = pl.col("by")
    for texts in (TEXTS.with_columns(by.str.split("; ")), TEXTS.with_columns(by.str.replace("; ", " | "))):
        assert fit(texts).author_topics().equals(model.author_topics())
    assert (
        fit(Corpus.read(tmp_path / "in.vw"))
        .author_topics()["documents"]
        .equals(model.author_topics()["documents"])
    )


@pytest.mark.parametrize(
    "options", [{}, {"exact_authors": False, "correlated": True}, {"algorithm": "online"}]
)
def test_stopping_saving_and_threads_change_nothing(options, tmp_path):
    options |= {"tol": 0}
    whole = fit(max_passes=9, **options)

    def stop(row):
        if row["pass"] == 5:
            raise KeyboardInterrupt

    stopped = ARTM(4, authors="BY", max_passes=9, n_jobs=2, **options)
    with pytest.raises(KeyboardInterrupt):
        stopped.fit(TEXTS, checkpoint=tmp_path / "fit", on_pass=stop)
    stopped.fit(TEXTS, checkpoint=tmp_path / "fit").save(tmp_path / "model")
    loaded = ARTM.load(tmp_path / "model")
    assert loaded.author_topics().equals(whole.author_topics())
    assert (loaded.transform(TEXTS[3:5]) == whole.transform(TEXTS)[3:5]).all()


def test_an_author_of_a_held_out_document_joins_afterwards():
    texts = pl.concat([pl.DataFrame({"id": "x", "text": THEMES["Dan"], "by": "Eve"}), TEXTS])
    model = ARTM(4, authors="by", n_background=1, n_jobs=1).fit(texts, holdout=[0, 1, 2])
    assert model.scores_["author_accuracy"] == 1
    assert model.author_topics().height == 5


def test_an_update_adds_authors_and_keeps_the_others(model):
    updated = copy.deepcopy(model).update(written(10, 3, {"Eve": THEMES["Dan"], "Ann": THEMES["Ann"]}))
    assert main_words(updated) == main_words(model) | {"Eve": set(THEMES["Dan"].split())}
    assert round(updated.author_topics()["tokens"].sum()) == 3600
    halved = copy.deepcopy(model).update(written(10, 3), forgetting=0.5)
    assert halved.author_topics()["tokens"].sum() == pytest.approx(2000, abs=2)


def test_psi_follows_a_merge_and_a_consensus(model):
    psi = model.author_topics().select(TOPICS).to_numpy()
    merged = copy.deepcopy(model)
    merged.merge_topics([0, 1])
    assert np.allclose(
        np.sort(merged.author_topics().select(TOPICS).to_numpy()),
        np.sort(np.c_[psi[:, :2].sum(1), psi[:, 2:]]),
    )
    assert main_words(fit_consensus(ARTM(4, authors="by", n_jobs=1), TEXTS, 2).model) == main_words(model)


def test_regularizers_do_what_they_are_for(model):
    def shares(kind):
        return (
            fit(regularizers=[{"kind": kind, "tau": 1}]).document_authors(TEXTS[1])["share"].sort().to_list()
        )

    assert shares("sparse_pi") == [0, 1]
    assert shares("smooth_pi") == pytest.approx([0.375, 0.625], abs=0.01)
    assert model.evaluate(TEXTS)["sparsity_psi"] == 0
    for sparsing in ({"kind": "sparse_psi"}, SparseTheta()):
        assert fit(regularizers=[sparsing]).evaluate(TEXTS)["sparsity_psi"] == 0.75


def test_labels_and_targets_combine_with_it():
    boats = pl.col("text").str.count_matches(THEMES["Ann"].replace(" ", "|"))
    texts = TEXTS.with_columns(nautical=boats > 20, boats=boats)
    for option, score in (({"label": "nautical"}, "heldout_accuracy"), ({"target": "boats"}, "heldout_r2")):
        model = ARTM(4, authors="by", n_jobs=1, **option).fit(texts, holdout=0.2)
        assert model.scores_[score] > 0.9


def test_few_authors_leave_documents_their_own_topics():
    texts = TEXTS.with_columns(by=pl.lit(NAMES[0]))
    few = fit(texts)
    assert sorted(map(sorted, few.topics(5)["words"])) == sorted(sorted(t.split()) for t in THEMES.values())
    assert any("fewer authors than topics" in note for note in few.notes_)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"authors": "writer"}, "no column 'writer'"),
        ({"authors": "text"}, "documents' words"),
        ({"authors": None, "regularizers": ["sparse_psi"]}, "need `authors`"),
        ({"authors": None, "author_strength": 3}, "need `authors`"),
        ({"label": "by"}, "both the authors"),
        ({"algorithm": "gibbs"}, "gibbs"),
        ({"recipe": "thetaless"}, "thetaless"),
    ],
)
def test_what_cannot_work_is_refused(options, message):
    with pytest.raises(ArtmError, match=message):
        fit(**options)


def test_names_match_in_any_letter_case_and_a_missing_cell_is_nobody():
    names = ["Lee, A.", "Lee, A.", "LEE, A.", "Ortiz, B.", "Ortiz, B.", "ortiz, b.", "N/A"]
    texts = ["river boat harbour"] * 3 + ["piano violin opera"] * 4
    rows = pl.DataFrame({"text": texts * 5, "by": names * 5})
    model = fit(rows, n_topics=2)
    assert sorted(model.author_topics().select("author", "documents").rows()) == [
        ("Lee, A.", 15),
        ("Ortiz, B.", 15),
    ]
    new = pl.DataFrame({"text": ["boat"], "by": ["lee, a."]})
    assert model.document_authors(new)["author"].to_list() == ["Lee, A."]
