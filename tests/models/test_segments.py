from itertools import accumulate, combinations, pairwise

import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.em.simd import pad
from artm_engine.em.workers import Workers
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.fitting.recipes import resolve
from artm_engine.models.judging.consensus import fit_consensus
from artm_engine.models.sequences import extension
from artm_engine.models.sequences.cutting import PENALTY, openings
from artm_engine.models.sequences.settings import SegmentSettings
from artm_engine.models.settings import ModelSettings
from tests.models.passages import TEXTS, WORDS, corpus, passages

METHODS = "optimal", "tiling", "dominant"
PIECES = [passages(seed) for seed in range(100, 110)]
JOINED = list(map("".join, PIECES))


@pytest.fixture(scope="module")
def model():
    return ARTM(4).fit(corpus())


def cuts(counts, **settings):
    with Workers(1) as workers:
        opens = openings(
            pad(counts), np.array([0, len(counts)]), counts.shape[1], SegmentSettings(**settings), workers
        )
    return np.flatnonzero(opens).tolist()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n_segments", [None, 3])
def test_planted_passages_are_found_to_the_character(model, method, n_segments):
    table = model.segment(JOINED, method, n_segments=n_segments)
    assert table["text"].to_list() == [piece for own in PIECES for piece in own]
    assert table["segment"].to_list() == [0, 1, 2] * 10 and table["share"].min() > 0.9
    assert table["topic"].to_list() == model.transform(table["text"].to_list()).argmax(axis=1).tolist()
    assert [JOINED[int(d)][a:b] for d, a, b in table.select("id", "start", "end").iter_rows()] == list(
        table["text"]
    )


def test_the_optimal_cuts_are_the_best_of_all():
    def fit(counts, starts):
        each = [counts[a:b].sum(axis=0) + 5 / 3 for a, b in pairwise([*starts, len(counts)])]
        return sum(n @ np.log(n / n.sum()) + 5 * np.log(3) for n in each)

    rng = np.random.default_rng(0)
    for _ in range(10):
        counts = 8 * rng.dirichlet([0.4] * 3, 8)
        every = [[0, *inner] for n in range(8) for inner in combinations(range(1, 8), n)]
        penalty = PENALTY * np.log(7) * np.log(66)
        best = max(every, key=lambda starts: fit(counts, starts) - penalty * len(starts))
        assert cuts(counts) == best == cuts(counts, n_segments=len(best))


def test_a_long_passage_is_not_cut_for_its_length():
    counts = np.repeat(np.eye(3) * 6 + 1, [500, 5, 300], axis=0)
    assert (
        cuts(counts) == cuts(counts, segments="dominant") == cuts(counts, segments="tiling") == [0, 500, 505]
    )


def test_topictiling_cuts_at_the_deep_valleys():
    counts = np.random.default_rng(0).dirichlet([0.5] * 4, 40)
    sides = [(counts[max(0, s - 2) : s].sum(axis=0), counts[s : s + 2].sum(axis=0)) for s in range(1, 40)]
    c = [x @ y / np.linalg.norm(x) / np.linalg.norm(y) for x, y in sides]

    def peak(i, step):
        return peak(i + step, step) if 0 <= i + step < 39 and c[i + step] >= c[i] else c[i]

    depths = {
        i + 1: (peak(i, -1) + peak(i, 1)) / 2 - c[i]
        for i in range(39)
        if c[i] == min(c[max(0, i - 1) : i + 2])
    }
    least = np.mean([*depths.values()]) - np.std([*depths.values()]) / 2
    assert cuts(counts, segment_window=2) == [0, *(s for s in depths if depths[s] > least)]
    assert cuts(counts, segment_window=2, n_segments=4) == sorted([0, *sorted(depths, key=depths.get)[-3:]])


@pytest.mark.parametrize("method", METHODS)
def test_the_number_given_is_kept_where_there_are_sentences_enough(model, method):
    for n in (1, 2, 7, 50):
        assert len(model.segment(JOINED[:1], method, n_segments=n)) == min(n, 12)


def test_odd_texts_are_covered_whole(model):
    sea, music = "Boat river anchor island sailor. " * 3, "J. Smith: piano violin opera guitar singer! " * 3
    texts = ["", "zzz", None, "piano", f"😀 <b>{sea}</b>\r\n\r\n{music}", f"{sea}\ud800 {music}"]
    table = model.segment(texts)
    assert table["topic"].is_null().to_list() == [True] * 3 + [False] * 5
    assert table["text"][3:6].to_list() == ["piano", f"😀 <b>{sea}</b>\r\n\r\n", music]
    assert table["end"][-1] == len(texts[-1])
    assert model.segment([""])["tokens"].to_list() == [0] and model.segment([]).is_empty()


def test_a_corpus_gives_the_offsets_of_known_words(model):
    table = model.segment(model.encoder_.encode(JOINED[:1]))
    assert table["start"][0] == len('"So the ') and "text" not in table.columns and len(table) == 3


def test_a_hidden_topic_names_no_segment():
    model = ARTM(4, n_background=1).fit(corpus())
    hidden = model.segment(JOINED)["topic"][0]
    model.hide_topics(hidden)
    table = model.segment(JOINED)
    assert len(table) == 30 and set(table["topic"]).isdisjoint([hidden, 4])


def test_true_segments_are_scored_on_held_out_documents():
    def scores(spelt):
        own = [passages(seed, 1 + seed % 3) for seed in range(60)]
        rows = [{"text": "".join(each), "cuts": spelt([0, *accumulate(map(len, each))])} for each in own]
        found = ARTM(4, true_segments="Cuts").fit(corpus(rows), holdout=0.3).scores_
        return found["heldout_pk"], found["heldout_window_diff"]

    assert scores(list) == scores(str) == scores(lambda starts: "; ".join(map(str, starts[1:]))) == (0, 0)
    assert min(scores(lambda starts: [start // 2 for start in starts])) > 0.2
    with pytest.raises(InputError, match="holds 'intro', which is not an offset"):
        scores(lambda _: "intro")
    with pytest.raises(SettingsError, match="leave out split_into"):
        ARTM(4, true_segments="cuts").fit(corpus([{"text": t, "cuts": "0"} for t in TEXTS], split_into=20))


def test_bad_options_and_input_are_named(model):
    for options, message in (
        ({"method": "best"}, "segments='best'"),
        ({"n_segments": 0}, "n_segments=0"),
        ({"method": "dominant", "window": 2}, "segment_window is for segments='tiling'"),
    ):
        with pytest.raises(SettingsError, match=message):
            model.segment(JOINED, **options)
    with pytest.raises(InputError, match="bag of words"):
        model.segment(Corpus.from_matrix([[1]], ["piano"]))
    with pytest.raises(InputError, match="needs sentences"):
        model.segment([["piano", "boat"]])


@pytest.mark.parametrize(
    "form", ["so the {}\n", "so the {}\r\n", '<p title="a. b"><b>The</b> {}.</p>', "the {}<br>"]
)
@pytest.mark.parametrize("options", [{}, {"phrases": True}])
def test_lines_and_tags_are_cut_at_their_edges(form, options):
    pieces = ["".join(form.format(" ".join(words[i : i + 5])) for i in range(4)) for words in WORDS[:3]]
    assert ARTM(4).fit(corpus(**options)).segment(["".join(pieces)])["text"].to_list() == pieces


def test_segments_get_more_topics_from_a_larger_collection(monkeypatch):
    assert resolve(ModelSettings(segments="optimal"), corpus()).n_topics == 20
    monkeypatch.setattr(extension, "TOKENS_A_TOPIC", 1)
    for options, n_topics in (({"n_segments": 2}, 100), ({"n_segments": 2, "n_topics": 5}, 5), ({}, 20)):
        assert resolve(ModelSettings(**options), corpus()).n_topics == n_topics
    assert resolve(ModelSettings(n_segments=2), corpus(), ModelSettings(n_topics=7)).n_topics == 7


def test_a_consensus_reads_the_texts_for_its_recipe():
    found = fit_consensus(ARTM(2, recipe="ngrams", max_passes=2), TEXTS, seeds=2)
    assert found.model.encoder_.text_settings.phrase_modalities
