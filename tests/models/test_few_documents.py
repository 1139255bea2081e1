import gc
import random
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from artm_engine import ARTM, ArtmError, Corpus
from artm_engine.models.few_documents import infer_few
from artm_engine.regularizers import Regularizer

THEMES = [
    "river boat harbour sailor anchor",
    "piano violin concert melody opera",
    "soil seed harvest farm barn",
]
pick = random.Random(0)
ROWS = [
    {"text": " ".join(pick.choices(f"{THEMES[d % 3]} {THEMES[d % 2]}".split(), k=25)), "group": f"g{d % 3}"}
    for d in range(60)
]
NEW = ["a boat in the harbour, with a violin", "", "nothing known here", ROWS[0]["text"]]


def same(one, other):
    return all(np.array_equal(value, getattr(other, name)) for name, value in vars(one).items())


def fitted(**options):
    return ARTM(3, max_passes=5, n_jobs=1, **options).fit(ROWS)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "em", "alpha": 0, "regularizers": [{"kind": "sparse_phi", "tau": 0.5}]},
        {"regularizers": [{"kind": "correlate_topics", "start": 1}]},
    ],
)
def test_a_few_documents_get_the_theta_of_the_general_way_bit_for_bit(options):
    model = fitted(**options)
    corpus = model.encoder_.encode(NEW)
    expected = model.infer(corpus)
    assert expected.empty.tolist() == [False, True, True, False]
    assert same(infer_few(model.fitted_, NEW), expected)
    assert same(infer_few(model.fitted_, corpus.batches[0]), expected)
    assert same(infer_few(model.fitted_, corpus.matrix()), model.infer(Corpus.from_matrix(corpus.matrix())))
    assert np.array_equal(model.transform(NEW[:1]), expected.theta[:1])


@pytest.mark.parametrize(
    "options",
    [
        {"regularizers": [{"kind": "sparse_theta", "tau": 0.3}]},
        {"recipe": "short-texts"},
        {"document_weights": "equal"},
        {"label": "group"},
    ],
)
def test_a_model_that_needs_more_than_the_kernel_goes_the_general_way(options):
    assert infer_few(fitted(**options).fitted_, NEW) is None


@pytest.mark.parametrize("options", [{"authors": "group"}, {"bigram_model": True}])
def test_passes_made_in_one_call_are_those_made_one_by_one(options):
    class NoAddend(Regularizer):
        def theta(self, view):
            return np.zeros_like(view.theta)

    rows = [*ROWS[:5], {"text": "", "group": "g1"}, {"text": NEW[0], "group": "new"}, {"text": ""}]
    together, apart = (fitted(**options, regularizers=own).infer(rows) for own in ([], [NoAddend()]))
    del Regularizer.kinds["no_addend"]
    np.testing.assert_allclose(together.theta, apart.theta, atol=1e-5)
    assert np.array_equal(together.wiped, apart.wiped)


@pytest.mark.parametrize("options", [{"correlated": True}, {"bigram_model": True}])
def test_what_is_kept_for_inference_goes_with_the_model(options):
    model = ARTM(3, max_passes=12, tol=0, n_jobs=1, **options).fit(ROWS)
    model.transform(NEW)
    state = weakref.ref(model.fitted_.delivered)
    del model
    gc.collect()
    assert state() is None


def test_it_follows_edits_and_updates():
    model = fitted()
    model.transform(NEW)
    for change in (
        lambda: model.merge_topics([0, 1]),
        lambda: model.update([f"boat melody galaxy {theme}" for theme in THEMES]),
        lambda: model.ban_words("violin"),
    ):
        change()
        corpus = model.encoder_.encode(NEW)
        assert same(model.infer(NEW), model.infer(corpus))
        assert same(model.infer(corpus.matrix()), model.infer(Corpus.from_matrix(corpus.matrix())))


def test_a_result_is_not_overwritten_by_the_next_call_or_by_another_thread():
    model, texts = fitted(), [[row["text"]] for row in ROWS] * 5
    expected = model.transform(model.encoder_.encode(ROWS))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(model.transform, texts))
    np.testing.assert_allclose(np.concatenate(results), np.tile(expected, (5, 1)), atol=1e-5)


def test_a_bad_row_is_refused_as_a_large_matrix_is():
    model = fitted()
    row = model.encoder_.encode(NEW[:1]).matrix()
    with pytest.raises(ArtmError, match="Negative"):
        model.transform(-row)
    with pytest.raises(ArtmError, match="features"):
        model.transform(row[:, 1:])
