import numpy as np
import polars as pl
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.errors import ArtmError
from artm_engine.explore.page import Explorer
from artm_engine.explore.search.index import Index
from tests.models.links.papers import CORPUS, EDGES, FIELDS, OPTIONS, TABLE, N, agreement


@pytest.fixture(scope="module")
def linked():
    return ARTM(**OPTIONS, links="cites").fit(CORPUS)


@pytest.fixture(scope="module")
def plain():
    return agreement(ARTM(**OPTIONS).fit_transform(CORPUS))


@pytest.mark.parametrize(
    "options",
    [
        {"links": "cites"},
        {"links": "cites", "link_model": "net_plsa"},
        {"links": "cites", "n_background": 1},
        {"links": "cites", "link_model": "itopic", "n_background": 1},
        {"links": "cites", "algorithm": "online", "batch_size": 64},
        {"links": "Cites", "regularizers": [{"kind": "itopic", "tau": 2}]},
        {"citations": "cites"},
        {"link_vertices": "team", "link_model": "net_plsa_phi"},
        {"coordinates": "lat,lon"},
    ],
    ids=str,
)
def test_the_exported_theta_gains(plain, options):
    assert agreement(ARTM(**OPTIONS | options).fit_transform(CORPUS)[:, :3]) > plain + 0.05


@pytest.mark.parametrize(
    ("targets", "options"),
    [
        *((np.zeros(N, int), {"link_model": kind}) for kind in ("links", "net_plsa", "itopic", "itopic_phi")),
        (np.random.default_rng(0).integers(N, size=(N, 3)), {}),
        (np.random.default_rng(0).integers(N, size=(N, 3)), {"link_strength": 0.75}),
    ],
)
def test_a_hub_or_random_links_do_not_draw_all_into_one_topic(plain, targets, options):
    table = TABLE.with_columns(cites=pl.Series(TABLE["id"].to_numpy()[targets].tolist()))
    theta = ARTM(**OPTIONS, links="cites", **options).fit_transform(table)
    assert np.bincount(theta.argmax(axis=1)).max() < 0.45 * N and agreement(theta) > plain - 0.1


def test_a_training_document_has_one_theta_in_any_company(linked):
    together = linked.transform(CORPUS)
    assert np.allclose(linked.transform(TABLE[[5, 2]]), together[[5, 2]], atol=1e-5)
    assert np.allclose(linked.transform(TABLE[5:6].select("id", "text")), together[5], atol=1e-5)


def test_another_document_with_a_training_id_gets_none_of_its_links(linked):
    texts = TABLE["text"].reverse()
    assert np.array_equal(linked.transform(TABLE.select("id", text=texts)), linked.transform(texts.to_list()))


def test_new_documents_gain_from_old_ones_and_from_each_other(linked):
    alone = agreement(linked.transform(TABLE["text"].to_list()))
    citing_old = TABLE.with_columns(id="new " + pl.col("id"))
    citing_new = citing_old.with_columns(pl.col("cites").list.eval("new " + pl.element()))
    assert agreement(linked.transform(citing_old)) > (1 + alone) / 2
    assert agreement(linked.transform(citing_new)) > (1 + alone) / 2


@pytest.mark.parametrize("form", ["{}", "[{}]"])
@pytest.mark.parametrize("separator", [", ", ";", " | ", " "])
def test_separated_text_is_a_list(linked, separator, form):
    if form == "[{}]":
        cells = TABLE["cites"].to_list()
        cells = [str(own).replace("'", {",": "'", ";": '"'}.get(separator[0], "")) for own in cells]
    else:
        cells = TABLE["cites"].list.join(separator)
    new = TABLE.with_columns(id="new " + pl.col("id"))
    assert np.array_equal(linked.transform(new.with_columns(cites=pl.Series(cells))), linked.transform(new))


def test_a_file_gives_the_same_model_and_is_not_needed_again(linked, tmp_path):
    EDGES.write_csv(file := tmp_path / "edges.csv")
    bare = TABLE.select("id", "text")
    ARTM(**OPTIONS, links_file=file).fit(bare).save(tmp_path / "model")
    file.unlink()
    model = ARTM.load(tmp_path / "model")
    assert np.array_equal(model.transform(bare), linked.transform(CORPUS))
    assert agreement(model.resume(bare, 2).transform(bare)) > 0.9
    model.update(pl.DataFrame({"id": ["q"], "text": ["biobax biobex"]}))
    assert "Used the stored links, as edges.csv is no longer there." in model.notes_
    assert len(model.link_influence(bare)) == len(EDGES)


@pytest.mark.parametrize("source", ["links", "links_file"])
def test_an_update_links_new_documents_to_old_ones(source, tmp_path):
    old, new, file = TABLE[:120], TABLE[120:], tmp_path / "edges.csv"
    EDGES.filter(pl.col("source").is_in(old["id"].implode())).write_csv(file)
    model = ARTM(**OPTIONS, **{source: "cites" if source == "links" else file}).fit(old)
    EDGES.write_csv(file)
    model.update(new)
    assert agreement(model.transform(new.select("id", "text")), FIELDS[120:]) > 0.9
    assert len(model.link_influence(TABLE.select("id", "text"))) == len(EDGES)


@pytest.mark.parametrize("kind", ["net_plsa", "itopic_phi"])
def test_a_checkpoint_and_threads_change_nothing(kind, tmp_path):
    options = OPTIONS | {"links": "cites", "link_model": kind, "coordinates": "lat,lon", "max_passes": 8}

    def interrupt(row):
        if row["pass"] in (4, 10):
            raise KeyboardInterrupt

    whole = ARTM(**options | {"n_jobs": 2}).fit(CORPUS, holdout=0.2)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            ARTM(**options).fit(CORPUS, holdout=0.2, checkpoint=tmp_path / "fit", on_pass=interrupt)
    resumed = ARTM(**options).fit(CORPUS, holdout=0.2, checkpoint=tmp_path / "fit")
    assert np.array_equal(resumed.transform(CORPUS), whole.transform(CORPUS))


def test_the_score_of_held_out_links_sees_only_words():
    held = np.arange(100, N)
    wrong = TABLE.with_columns(cites=pl.concat([TABLE["cites"][:100], TABLE["cites"][100:].shuffle(0)]))
    options = OPTIONS | {"links": "cites", "citations": "cites", "link_strength": 1.5}
    true, shuffled = (ARTM(**options).fit(each, holdout=held).scores_ for each in (TABLE, wrong))
    assert true["link_auc"] > 0.7
    assert abs(shuffled["link_auc"] - 0.5) < 0.1
    assert "heldout_perplexity/cites" not in true


def test_numbers_saved_with_a_point_are_ids():
    table = TABLE.select("text", id=pl.int_range(N), parent=pl.format("{}.0", (pl.int_range(N) + 3) % N))
    assert len(ARTM(**OPTIONS, links="parent").fit(table).link_influence(table)) == N


def test_an_index_shows_each_link_once(linked):
    assert f'"graph":{{"links":{len(EDGES)},' in Explorer(Index.build(linked, TABLE).collection()).html


def test_odd_links_are_reported():
    odd = {"id": ["p0", "z"], "text": ["biobax", "lawbax"], "cites": [["gone", "lost"], ["z", "p1", "p1"]]}
    notes = ARTM(**OPTIONS, links="cites").fit(pl.concat([TABLE, pl.DataFrame(odd)], how="diagonal")).notes_
    for part in (
        "2 links to or from unknown documents: 'gone', 'lost'",
        "1 link from a document to itself",
        "1 repeated link",
        "1 id on several documents",
    ):
        assert any(part in note for note in notes), part


def test_influence_is_a_topic_s_share_of_citations(linked):
    theta, n_dc = linked.transform(CORPUS), np.zeros((N, N))
    sources, targets = (EDGES[end].str.slice(1).cast(int).to_numpy() for end in EDGES.columns)
    n_dc[sources, targets] = 1
    p_ct = n_dc.T @ theta / (n_dc.T @ theta).sum(axis=0)
    best = linked.influence(CORPUS, 1)
    assert best["cited"].to_list() == [f"p{c}" for c in p_ct.argmax(axis=0)]
    assert np.allclose(best["influence"], p_ct.max(axis=0), atol=1e-5)
    source, target, _, shared, _ = linked.link_influence(CORPUS).row(7)
    assert shared == pytest.approx(np.minimum(theta[int(source[1:])], theta[int(target[1:])]).sum(), abs=1e-4)


def test_the_citation_modality_keeps_what_is_cited_enough_even_from_outside():
    table = TABLE.with_columns(pl.col("cites").list.concat(pl.lit("Darwin, 1859")).list.join("; "))
    model = ARTM(**OPTIONS, citations="cites", min_citations=8).fit(table)
    often = EDGES["target"].value_counts().filter(pl.col("count") >= 8)["target"]
    influence = model.influence(table, 100)
    assert set(influence["cited"]) == {*often, "Darwin, 1859"}
    assert influence.filter(rank=1)["cited"].to_list() == ["Darwin, 1859"] * 3


def test_a_modality_serves_as_links(linked):
    corpus = Corpus.from_texts(TABLE, modalities=["cites"])
    model = ARTM(**OPTIONS, links="cites").fit(corpus)
    assert len(model.link_influence(corpus)) == len(EDGES)


def test_merged_topics_keep_their_links(linked, tmp_path):
    linked.save(tmp_path / "model")
    (model := ARTM.load(tmp_path / "model")).merge_topics([0, 1])
    expected = linked.transform(CORPUS) @ [[1, 0], [1, 0], [0, 1]]
    assert np.abs(np.sort(model.transform(CORPUS)) - np.sort(expected)).mean() < 0.05


@pytest.mark.parametrize("kind", ["net_plsa", "itopic"])
def test_groups_that_share_documents_come_closer(kind):
    teams = TABLE["team"].explode().str.slice(1).cast(int).to_numpy().reshape(N, 2)

    def gap(**options):
        theta = ARTM(**OPTIONS, **options).fit_transform(CORPUS)
        means = np.array([theta[(teams == team).any(axis=1)].mean(axis=0) for team in range(18)])
        return np.square(means[teams[:, 0]] - means[teams[:, 1]]).sum()

    assert gap(link_vertices="team", link_model=kind) < 0.8 * gap()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"links": "refs"}, "links: the documents have no column 'refs'"),
        ({"links": "team"}, "no link joins two documents; these names match none: 't"),
        ({"links_file": "absent.csv"}, "links_file: there is no file absent.csv"),
        ({"regularizers": ["net_plsa"]}, "net_plsa needs the setting links"),
        ({"links": "cites", "algorithm": "gibbs"}, "takes no regularizers"),
        ({"citations": "cites", "min_citations": 99}, "lower min_citations"),
        ({"coordinates": "lon,lon"}, "which is no latitude"),
        ({"coordinates": "lat"}, "must hold pairs"),
        ({"coordinates": "city,lon"}, "which is not a number"),
        ({"citations": "cites", "link_strength": 2}, "link_strength needs links"),
        ({"place_radius": 50}, "place_radius needs coordinates or geotags"),
        ({"geotags_file": "places.csv"}, "geotags_file needs geotags"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(ArtmError, match=message):
        ARTM(**OPTIONS | options).fit(CORPUS)
