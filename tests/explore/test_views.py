"""What the explorer computes, against plain NumPy and SciPy."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from artm_engine import ARTM, Corpus
from artm_engine.explore.collection import Collection
from artm_engine.explore.views import geometry, topic_map
from artm_engine.explore.views.atlas import Atlas
from artm_engine.explore.views.documents import Fetched, document_views, views_of
from artm_engine.explore.views.numbers import short
from artm_engine.explore.views.training import training_view
from artm_engine.explore.views.words import LISTED, WEIGHTS, Lexis, word_view
from tests.explore.marked_up import FRAME, PHRASES, collection
from tests.models.themes import THEMES


def marks_of(view):
    gaps, lengths, *rest = np.reshape(view["marks"], (-1, 5)).T
    ends = (gaps + lengths).cumsum()
    return [view["text"][end - n : end] for end, n in zip(ends, lengths, strict=True)], *rest


def test_a_documents_words_are_marked_in_place_with_their_likeliest_topics():
    documents, model = collection(), collection().model
    for view in document_views(documents, [2, 13, 9]):
        written, words, topics, sureness = marks_of(view)
        assert view["text"] == FRAME["text"][view["row"]] and len(written) > 24
        assert [model.encoder_.word_id(each) for each in written] == words.tolist()
        p = model.phi_[words] * documents.theta[view["row"]]
        ids = [-1 if t in model.edits_["hidden"] else t for t in model.topic_ids_]
        assert topics.tolist() == [ids[column] for column in p.argmax(axis=1)]
        assert sureness == pytest.approx(100 * p.max(axis=1) / p.sum(axis=1), abs=0.51)
        assert view["topics"][0] == ids[documents.theta[view["row"]].argmax()]
    assert document_views(documents, [100])[0]["topics"] == []


def test_a_long_documents_excerpt_goes_where_its_topic_is():
    model = collection().model
    text = f"{THEMES['farm']}, " * 3 + f"{THEMES['sea']}, " * 20
    long = Collection.of(model, [text])
    fetched = Fetched.of(long, [0], Atlas(long).settings)
    [view] = views_of(long, fetched, 150)
    assert text[view["start"] :].startswith(view["text"]) and len(view["text"]) <= 150
    assert set(marks_of(view)[0]) == set(THEMES["sea"].split())


def test_a_words_topics_follow_bayes_rule():
    model = collection().model
    word = model.encoder_.word_id("снег")
    joint = model.phi_[word] * model.topics()["share"].to_numpy()
    expected = dict(zip(model.topic_ids_, joint / joint.sum(), strict=True))
    view = word_view(collection(), word)
    ids, shares = view["topics"][::2], view["topics"][1::2]
    assert view["label"] == "снег" and ids[0] == max(expected, key=expected.get)
    assert shares == pytest.approx([expected[topic] for topic in ids], abs=1e-3)
    with pytest.raises(IndexError):
        word_view(collection(), len(model.phi_))


def test_the_candidates_hold_the_most_relevant_words_at_every_place_of_the_slider():
    random = np.random.default_rng(0)
    phi, shares = random.dirichlet(np.full(2000, 0.3), 6).T + 1e-12, random.dirichlet(np.ones(6))
    lexis = Lexis("text", 0, [], phi.astype(np.float32), np.ones(2000), shares.astype(np.float32))
    for column, found in zip([4, 1], lexis.candidates(np.array([4, 1])), strict=True):
        own, lift = np.log(phi[:, column]), np.log(phi[:, column] / (phi @ shares))
        best = {w for weight in WEIGHTS for w in np.argsort(-weight * own - (1 - weight) * lift)[:LISTED]}
        assert set(found) == best


def test_shares_by_metadata_have_students_intervals_however_theta_is_cut(monkeypatch):
    monkeypatch.setattr("artm_engine.scores.summary.CELLS_AT_ONCE", 100)
    atlas, theta = Atlas(collection()), collection().theta.astype(float)
    columns = {each["name"]: each for each in atlas.breakdowns}
    members = {
        "desk": lambda label: FRAME["desk"] == label,
        "year": lambda label: FRAME["year"] == int(label),
        "tags": lambda label: FRAME["tags"].list.contains(label),
    }
    for name, inside in members.items():
        for topic, own in columns[name]["topics"].items():
            for group, mean, margin in zip(own["groups"], own["mean"], own["margin"], strict=True):
                if len(label := columns[name]["labels"][group]) < 80:
                    rows = inside(label).to_numpy() & ~collection().empty
                    shares = theta[rows, atlas.model.topic_ids_.index(topic)]
                    high = stats.ttest_1samp(shares, 0).confidence_interval().high
                    assert (mean, margin) == pytest.approx((shares.mean(), high - shares.mean()), 6e-3, 1e-5)
    assert "2010" not in [columns["year"]["labels"][g] for g in columns["year"]["topics"][topic]["groups"]]
    for column in atlas.shown.columns:
        related = atlas.relations[atlas.model.topic_ids_[column]]
        lengths = collection().lengths[:100]
        score = theta[:100, column] * lengths / (lengths + np.median(lengths) / 2)
        assert score[related["best"][0]] == pytest.approx(score.max())
        assert related["leads"] == (theta[:100].argmax(axis=1) == column).sum()


def test_related_topics_are_ranked_by_shared_words_and_by_correlation():
    random = np.random.default_rng(0)
    themes = random.dirichlet(np.full(60, 0.3), 6)
    mixes = random.dirichlet(np.full(3, 0.3), 300).repeat(2, axis=1) * random.uniform(0.2, 1, (300, 6))
    counts = random.poisson(200 * mixes @ themes)
    model = ARTM(6, max_passes=20, n_jobs=1).fit(counts)
    documents = Collection.of(model, counts)
    roots, relations = np.sqrt(model.components_), Atlas(documents).relations
    for key, expected in ("similar", roots @ roots.T), ("together", np.corrcoef(documents.theta.T)):
        np.fill_diagonal(expected, 0)
        order = [t for t in np.argsort(-expected[0])[:5] if expected[0, t] >= 0.02]
        assert relations[0][key][::2] == order != []
        assert relations[0][key][1::2] == pytest.approx(expected[0, order], abs=1e-3)


def test_the_spectrum_recovers_a_chain_and_the_plane_keeps_clusters_apart():
    places = np.random.default_rng(0).permutation(40)
    order = places[geometry.spectrum(np.exp(-np.abs(places - places[:, None]) / 5))].tolist()
    assert order in (list(range(40)), list(range(39, -1, -1)))
    clusters = places % 4
    alike = geometry.contrast(0.2 + 0.4 * (clusters == clusters[:, None]) + 0.4 * np.eye(40))
    points = geometry.plane(alike)
    distances = np.linalg.norm(points - points[:, None], axis=2) + 9 * np.eye(40)
    assert (clusters[distances.argmin(axis=1)] == clusters).all()


@pytest.mark.parametrize("n", [0, 1, 2, 5, 200])
def test_no_two_marks_on_the_map_overlap_even_if_all_the_topics_are_equal(n):
    random = np.random.default_rng(n)
    names = random.choice(["W" * 300, "股票市场" * 9, "a", "", "белый дом, президент, США"], n).tolist()
    points = geometry.plane(geometry.contrast(np.ones((n, n))))
    for width in topic_map.WIDTHS[:: 1 + (n > 5)]:
        view = topic_map.lay_out(points, random.dirichlet(np.ones(n)), names, width)
        boxes = [
            (
                m["x"] - half,
                m["y"] - m["r"],
                m["x"] + half,
                m["y"] + m["r"] + topic_map.LINE * len(m["lines"]),
            )
            for m in view["marks"]
            for half in [max(m["r"], m["width"] / 2)]
        ]
        assert len(boxes) == n and all(
            min(b) >= 0 and b[2] <= width and b[3] <= view["height"] for b in boxes
        )
        assert not any(
            a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for a, b in combinations(boxes, 2)
        )


def test_a_topics_phrases_are_found_as_written_unless_the_model_counts_its_own():
    phrases = Atlas(collection()).lexes[1]
    found = {
        phrases.labels[phrases.first + i]: row.argmax() for i, row in enumerate(phrases.phi * phrases.shares)
    }
    for subject, phrase in enumerate(PHRASES[:4]):
        assert found[phrase] == collection().theta[subject:100:5].sum(axis=0).argmax()
    corpus = Corpus.from_texts(FRAME["text"], phrase_list=PHRASES[:1])
    own = Collection.of(ARTM(2, max_passes=2, n_jobs=1).fit(corpus), corpus, texts=FRAME["text"])
    assert [lexis.name for lexis in Atlas(own).lexes] == ["text"]


def test_the_trajectory_is_the_same_for_a_loaded_model(tmp_path):
    regularizers = [{"kind": "decorrelate", "tau": 0.04, "start": 2, "ramp": 4}]
    model = ARTM(2, regularizers=regularizers, max_passes=7, tol=0, n_jobs=1).fit(FRAME["text"])
    model.save(tmp_path / "model")
    view = training_view(ARTM.load(tmp_path / "model"))
    assert view == training_view(model)
    assert view["trajectory"][0]["values"] == [0, 0, 0.01, 0.02, 0.03, 0.04, 0.04]
    assert view["scores"][0]["values"] == pytest.approx([row["perplexity"] for row in model.history_], 1e-5)


def test_numbers_are_short_and_never_nan():
    assert short([1 / 3, 0, np.nan, -np.inf, 2e-9 / 3, 123456.7]) == [
        0.3333,
        0,
        None,
        None,
        6.667e-10,
        123457,
    ]
    assert short(np.nan) is None


@pytest.mark.parametrize("cells", [10**6, 20])
def test_repeating_a_text_in_pieces_does_not_narrow_its_intervals(monkeypatch, cells):
    monkeypatch.setattr("artm_engine.scores.summary.CELLS_AT_ONCE", cells)
    pick, words = np.random.default_rng(0), " ".join(THEMES.values()).split()
    rows = [{"text": " ".join(pick.choice(words, 12)), "desk": "ab"[d % 2]} for d in range(30)]
    repeated = [row | {"text": "\n\n".join([row["text"]] * 5)} for row in rows]
    model = ARTM(3, max_passes=5).fit(rows)

    def margins(collection):
        [desk] = (each for each in Atlas(collection).breakdowns if each["name"] == "desk")
        return [margin for own in desk["topics"].values() for margin in own["margin"]]

    whole = margins(Collection.of(model, rows))
    assert margins(Collection.of(model, repeated, split_into="paragraphs")) == pytest.approx(whole, rel=0.02)
