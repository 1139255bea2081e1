import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_engine.em import scratch
from artm_engine.em.gibbs import grid
from artm_engine.em.gibbs.tokens import make_tokens
from tests import planted


@pytest.fixture
def small_tiles(monkeypatch):
    """A few thousand tokens then have several bands, of several tiles, with groups and single tokens."""
    limits = {"EXACT_TOKENS": 0, "FEWEST_GROUPED": 64, "TILE_WORK": 2**13, "RUN": 64, "BAND_DOCUMENTS": 50}
    for name, value in limits.items():
        monkeypatch.setattr(grid, name, value)


def gibbs(n_topics=4, **options):
    return ARTM(n_topics, **{"algorithm": "gibbs", "max_passes": 10} | options)


def bands_of(X, n_topics=4, n_words=None):
    (tokens,) = make_tokens(Corpus.from_matrix(X), {})
    return tokens, list(grid.make_bands(tokens, n_words or [X.shape[1]], n_topics, X.sum()))


@pytest.mark.parametrize("seed", range(3))
def test_each_token_is_in_one_tile_and_a_stages_tiles_share_no_document_or_word(small_tiles, seed):
    X, modality = planted.counts(seed=seed), np.repeat([0, 1], [60, 30])
    X[[0, 50, -1]] = 0
    tokens, bands = bands_of(X, n_words=[60, 30])
    assert sorted(np.concatenate([band.places for band in bands])) == list(range(int(X.sum())))
    assert {len(band.bounds) for band in bands} == {1, 4}
    for band in bands:
        assert np.array_equal(tokens.words[band.places], band.words)
        by_place = band.documents[band.places.argsort()]
        assert np.array_equal(by_place, np.arange(len(band.lengths)).repeat(band.lengths))
        sizes = (band.bounds[..., 2] - band.bounds[..., 0]).ravel()
        part, word_part, m = (each.ravel().repeat(sizes) for each in np.indices(band.bounds.shape[:3]))
        assert np.array_equal(band.parts[band.documents], part)
        assert np.array_equal(modality[band.words], m)
        assert len(set(zip(band.words, word_part, strict=True))) == len(set(band.words))


def test_a_small_collection_is_sampled_token_by_token():
    X = planted.counts()
    (band,) = bands_of(X)[1]
    assert band.bounds.tolist() == [[[[0, 0, X.sum()]]]]


def test_a_token_is_not_grouped_with_its_copies():
    (band,) = bands_of(np.ones((grid.GROUP, 1500)))[1]
    assert band.bounds[0, 0, 0, 1] == len(band.words)
    assert np.diff(np.sort(band.words.reshape(-1, grid.GROUP))).all()


def test_a_last_modality_with_no_words_changes_nothing(small_tiles):
    X = planted.counts()
    assert np.array_equal(gibbs().fit(planted.with_tags(X, 0)).components_, gibbs().fit(X).components_)


def test_tokens_and_bands_past_the_memory_limit_go_to_disk(small_tiles, monkeypatch):
    X = planted.counts()
    phi = gibbs().fit(X).phi_
    monkeypatch.setattr(scratch, "MEMORY_LIMIT", 0)
    assert not bands_of(X)[0].words.flags.owndata
    assert np.array_equal(gibbs().fit(X).phi_, phi)


def test_threads_and_stops_do_not_change_the_chain(small_tiles, tmp_path):
    corpus = planted.with_tags(planted.counts(), 30)
    whole = gibbs(n_jobs=1).fit(corpus)
    gibbs(n_jobs=4, max_passes=4).fit(corpus).save(tmp_path / "model")
    resumed = ARTM.load(tmp_path / "model").resume(corpus, 6)
    assert np.array_equal(resumed.phi_, whole.phi_)
    assert [row["perplexity"] for row in resumed.history_] == [row["perplexity"] for row in whole.history_]


def test_tiles_and_groups_settle_where_the_exact_chain_does(monkeypatch):
    """The tiles are about as small as they get with groups."""
    X = planted.counts(n_documents=600)

    def settled(n_parts, **limits):
        for name, value in limits.items():
            monkeypatch.setattr(grid, name, value)
        assert len(bands_of(X)[1][0].bounds) == n_parts
        model = gibbs(init="clusters", max_passes=100).fit(X)
        return np.mean([row["perplexity"] for row in model.history_[30:]]), model

    tiled_perplexity, tiled = settled(4, TILE_WORK=2**17)
    exact_perplexity, exact = settled(1, EXACT_TOKENS=np.inf)
    assert tiled_perplexity == pytest.approx(exact_perplexity, rel=2e-3)
    phi = exact.components_.copy()
    chance = np.abs(exact.resume(X, 100).components_ - phi).sum()
    assert np.abs(tiled.components_ - phi).sum() < 2 * chance
