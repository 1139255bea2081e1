"""Hierarchies in Python: the planted tree, the mathematics, and all that they combine with."""

import copy

import numpy as np
import polars as pl
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.errors import SettingsError
from artm_engine.explore.search.index import Index
from artm_engine.models.judging.consensus import fit_consensus
from artm_engine.regularizers import Decorrelate, ParentTopics, SelectTopics
from artm_engine.regularizers.hierarchy import PARENTS, PSI, backbone
from tests import planted
from tests.models.families import NEWCOMERS, SUBJECTS, TEXTS
from tests.reference import norm, times_gradient

X = planted.counts(n_topics=6)


def fit(documents=X, **options):
    return ARTM(**{"levels": [2, 6], "n_jobs": 1} | options).fit(documents)


@pytest.fixture(scope="module")
def corpus():
    return Corpus.from_texts([*TEXTS, ""])


@pytest.fixture(scope="module")
def fitted(corpus):
    return fit(corpus, levels=[3, 6])


@pytest.fixture
def model(fitted):
    return copy.copy(fitted)


def having(model, word, level):
    [topic] = model.hierarchy(14 if level == 1 else 9).filter(
        pl.col("words").list.contains(word), level=level
    )["id"]
    return topic


def parents(model):
    return dict(model.hierarchy().select("id", "parents").rows())


def sound(model, documents):
    """Ids are unique, no child is an orphan, no parent is childless, and the levels add up."""
    table, links = model.hierarchy().filter(~pl.col("background")), model.parent_links()
    assert model.hierarchy()["id"].is_unique().all()
    level_of, last = dict(table.select("id", "level").rows()), table["level"].max()
    for level, own in table.select("level", "parents").rows():
        assert {level_of[each] for each in own} == ({level - 1} if level > 1 else set())
    assert set(links["parent"]) == set(table.filter(pl.col("level") < last)["id"])
    np.testing.assert_allclose(links.group_by("child").sum()["share_of_child"], 1)
    for level in range(1, last):
        upper, lower = (
            dict(zip(model.level_ids(n), model.level_theta(documents, n).T, strict=True))
            for n in (level, level + 1)
        )
        np.testing.assert_allclose(sum(upper.values()), 1, atol=1e-5)
        for (parent,), own in links.filter(level=level).group_by("parent"):
            total = sum(share * lower[child] for child, share in own.select("child", "share_of_child").rows())
            np.testing.assert_allclose(upper[parent], total, atol=1e-5)


def test_the_planted_tree_is_found(model, corpus):
    sound(model, corpus)
    for family in ("ocean", "sailor", "whale"), ("concert", "piano", "opera"), ("снег", "лыжник", "подарок"):
        children = {having(model, word, 2) for word in family[1:]}
        assert [parents(model)[child] for child in children] == [[having(model, family[0], 1)]] * 2
    assert model.level_theta(corpus, 1).shape == (len(TEXTS) + 1, 3)
    assert len(set(zip(SUBJECTS, model.level_theta(TEXTS, 1).argmax(axis=1), strict=True))) == 3
    assert model.scores_["parents_per_topic"] == 1


def test_a_parent_is_the_mixture_of_its_children():
    model = fit(distinctness=0)
    psi = np.zeros((6, 2))
    for parent, child, share in model.parent_links().select("parent", "child", "share_of_parent").rows():
        psi[child, model.level_ids(1).index(parent)] = share
    np.testing.assert_allclose(model.level_phi(1), model.phi_ @ psi, atol=1e-6)


def test_psi_takes_an_em_step_each_pass():
    model = fit(algorithm="em", max_passes=2, tol=0)
    state = model.fitted_.state
    phi, n_wt, psi = state.phi[:, :6].astype(float), state.learned[PARENTS].values, state.learned[PSI].values
    expected = norm(psi * (np.divide(n_wt, phi @ psi.T + 1e-300).T @ phi), 1)
    np.testing.assert_allclose(model.resume(X, 1).fitted_.state.learned[PSI].values, expected, atol=1e-5)


def test_sparsing_follows_its_objective():
    n_ts = np.random.default_rng(0).uniform(20, 60, (3, 5))
    n_t, n_s = n_ts.sum(axis=1, keepdims=True), n_ts.sum(axis=0)
    addend = times_gradient(lambda psi: -(n_s / 3 * np.log(norm(psi * n_t, 0))).sum(), n_ts / n_t)
    np.testing.assert_allclose(ParentTopics(sparsity=0.4).sparsed(n_ts), n_ts + 0.4 * addend, rtol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_the_backbone_is_the_heaviest_tree_that_leaves_no_parent_out(seed):
    p = norm(np.random.default_rng(seed).uniform(0.1, 1, (3, 4)) * [[3], [1], [1]], 0)
    best = max(p[each, range(4)].sum() for each in np.ndindex(3, 3, 3, 3) if len(set(each)) == 3)
    assert (backbone(p).sum(axis=0) == 1).all() and p[backbone(p)].sum() == pytest.approx(best)


def test_links_thin_out_to_a_tree():
    mixed = planted.counts(n_topics=12, n_documents=200)
    options = {}, {"parent_sparsity": 5}, {"single_parent": True}
    models = [fit(mixed, levels=[4, 7], parent_weight=0.01, **each) for each in options]
    loose, sparse, tree = (each.scores_["parents_per_topic"] for each in models)
    assert loose > sparse >= tree == 1
    for each in models:
        sound(each, mixed)


def test_pseudo_documents_stay_out_of_the_scores():
    model = fit(algorithm="em", parent_weight=5, max_passes=3, tol=0)
    phi = model.fitted_.state.phi[:, :6].astype(float)
    theta = model.resume(X, 1).fitted_.state.thetas[0][:, :6]
    expected = np.exp(-(X * np.log(theta @ phi.T + 1e-300)).sum() / X.sum())
    assert model.history_[-1]["perplexity"] == pytest.approx(expected, rel=1e-4)
    n_t = (theta * (X / (theta @ phi.T + 1e-300) @ phi)).sum(axis=0)
    np.testing.assert_allclose(model.topics()["share"], n_t / X.sum(), atol=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {"levels": "2, 3,6", "n_background": 1},
        {"levels": np.array([1, 2]), "algorithm": "online"},
        {"recipe": "sparse", "single_parent": True},
        {"recipe": "robust", "max_passes": 15},
        {"recipe": "fast", "modality_weights": {"tags": 3}},
        {"regularizers": [Decorrelate(tau=0.01), Decorrelate(tau=0.01, topics=[4, 5])]},
    ],
    ids=str,
)
def test_it_combines(options):
    documents = planted.with_tags(X, 10)
    sound(fit(documents, **options), documents)


def test_more_topics_than_documents():
    sound(fit(X[:2, :9] + 1, levels=[3, 5, 12]), X[:2, :9])


def test_topics_are_selected_within_every_level():
    few = planted.counts(n_topics=2)
    model = fit(few, levels=[5, 8], algorithm="em", regularizers=[SelectTopics(tau=0.3)], max_passes=60)
    sound(model, few)
    assert len(model.level_ids(1)) < 5 and model.scores_["dead_topics"]
    assert not model.hierarchy().filter(level=1)["dead"].any()
    assert any(note.startswith("Level 1 keeps") for note in model.notes_)


def test_threads_checkpoints_and_saving_change_nothing(tmp_path):
    def interrupt(row):
        if row["pass"] == 12:
            raise KeyboardInterrupt

    options = {"levels": [2, 3, 6], "single_parent": True}
    whole = ARTM(n_jobs=1, **options).fit(X, holdout=0.2)
    with pytest.raises(KeyboardInterrupt):
        ARTM(n_jobs=2, **options).fit(X, holdout=0.2, checkpoint=tmp_path / "c", on_pass=interrupt)
    ARTM(n_jobs=2, **options).fit(X, holdout=0.2, checkpoint=tmp_path / "c").save(tmp_path / "m")
    loaded = ARTM.load(tmp_path / "m")
    assert loaded.hierarchy().equals(whole.hierarchy())
    np.testing.assert_array_equal(loaded.level_theta(X, 1), whole.level_theta(X, 1))


def test_a_consensus_has_the_tree(corpus):
    model = fit_consensus(ARTM(levels=[3, 6], n_jobs=1), corpus, 2).model
    sound(model, corpus)
    assert parents(model)[having(model, "whale", 2)] == [having(model, "ocean", 1)]


def test_a_new_topic_joins_the_parent_most_like_it(model):
    sea, before = having(model, "ocean", 1), model.hierarchy().filter(level=1).select("id", "name")
    model.update(NEWCOMERS)
    [new] = model.changes_.emerging
    assert parents(model)[new] == [sea] and having(model, "pirate", 1) == sea
    assert model.hierarchy().filter(level=1).select("id", "name").equals(before)
    sound(model.resume([*TEXTS, *NEWCOMERS], 5), TEXTS)
    assert parents(model)[new] == [sea]


def test_edits_keep_the_tree(model, corpus):
    sea, music = having(model, "ocean", 1), having(model, "concert", 1)
    whale, sailor, piano, opera = (having(model, word, 2) for word in ("whale", "sailor", "piano", "opera"))
    model.edit(corpus, split=whale, rename={sea: "Sea"}, ban="wave")
    assert [parents(model)[part] for part in model.edits_["heirs"][whale]] == [[sea], [sea]]
    [row] = model.hierarchy(30).filter(id=sea).to_dicts()
    assert row["name"] == "Sea" and "wave" not in row["words"]
    model.edit(merge=[[sailor, piano]], hide=[opera])
    assert set(parents(model)[sailor]) == {sea, music}
    sound(model, corpus)
    model.edit(merge=[[sailor, opera]])
    model.hide_topics(sailor)
    assert dict(model.hierarchy().select("id", "hidden").rows()).items() >= {(music, True), (sea, False)}
    with pytest.raises(SettingsError, match="made of its subtopics"):
        model.merge_topics([sea, music])
    with pytest.raises(SettingsError, match="more topics than the 3 above"):
        model.merge_topics(model.topic_ids_[:3])


def test_a_refit_takes_over_the_parents_ids_and_names(model, corpus):
    sea = having(model, "ocean", 1)
    model.rename_topic(sea, "Sea")
    refit = fit(corpus, levels=[3, 8], random_state=3).inherit(model)
    sound(refit, corpus)
    assert having(refit, "ocean", 1) == sea and set(refit.level_ids(1)) == set(model.level_ids(1))
    assert refit.hierarchy().filter(id=sea)["name"].item() == "Sea"
    flat = ARTM(n_topics=7, n_jobs=1).fit(corpus)
    sound(fit(corpus, levels=[3, 6]).inherit(flat), corpus)
    assert not set(flat.inherit(model).topic_ids_) & set(model.level_ids(1))


def test_search_goes_by_any_level(model):
    index, sea = Index.build(model, TEXTS), having(model, "ocean", 1)
    listed = index.search(topics=[sea], limit=100).results
    assert sorted(each.row for each in listed) == list(range(0, len(TEXTS), 3))
    assert {SUBJECTS[each.row] for each in index.search("whale piano", topics=[sea]).results} == {"sea"}
    answer = index.search("whale dolphin")
    assert [each.id for each in answer.broader] == [each.id for each in answer.groups[0].path] == [sea]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"levels": 5}, "2 to 8 levels"),
        ({"levels": "20,5"}, "more topics than the one before"),
        ({"levels": "5,many"}, "levels"),
        ({"levels": [0, 4]}, "levels"),
        ({"n_topics": 20}, "leave out n_topics=20"),
        ({"n_topics": "auto"}, "leave out n_topics"),
        ({"algorithm": "gibbs"}, "levels cannot go with"),
        ({"levels": None, "single_parent": True}, "need levels"),
        ({"levels": None, "regularizers": [ParentTopics()]}, "need levels"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(SettingsError, match=cause):
        fit(**options)


def test_levels_that_are_not_there_are_refused(model):
    with pytest.raises(SettingsError, match="levels are 1, at the top, to 2"):
        model.level_ids(0)
    with pytest.raises(SettingsError, match="no hierarchy"):
        fit(levels=None, n_topics=2).hierarchy()
    with pytest.raises(SettingsError, match="levels cannot change"):
        model.set_params(levels=[2, 6]).resume(TEXTS, 1)
