import copy
import random
import string

import numpy as np
import pytest

from artm_engine import ARTM, Corpus
from artm_flows.refresh.gates import perplexity_gate
from artm_flows.refresh.sample import is_held_out, sample_of
from artm_flows.refresh.screening import screen
from artm_flows.refresh.symptoms import kinship

pick = random.Random(0)
WORDS = ["".join(pick.choices(string.ascii_lowercase, k=8)) for _ in range(3000)]
THEMES = [WORDS[first : first + 20] for first in range(0, 80, 20)]


def texts(themes, n=200):
    return [" ".join(pick.choices(themes[d % len(themes)], k=20)) for d in range(n)]


@pytest.fixture(scope="module")
def champion():
    corpus = Corpus.from_texts(texts(THEMES, 400))
    held = is_held_out(corpus)
    return ARTM(n_topics=4).fit(corpus.subset(~held)), sample_of((corpus, held))


BATCHES = {
    "usual": (texts(THEMES), True),
    "one old subject": (texts(THEMES[:1]), True),
    "one new subject": (texts([WORDS[100:130]]), True),
    "some gibberish": (texts([*THEMES, WORDS[80:]]), True),
    "gibberish": (texts([WORDS[80:]]), False),
    "shuffled words": (texts([WORDS[:80]]), False),
    "copies": (texts(THEMES, 2) * 100, False),
    "one sentence": ([f"{' '.join(THEMES[0])} {n}" for n in range(100)], False),
    "a few words": (texts([WORDS[100:104]]), False),
    "a few known words": (texts([THEMES[0][:4]]), False),
    "numbers": ([str(n) for n in range(100)], False),
}


@pytest.mark.parametrize("kind", BATCHES)
def test_the_input_gate_tells_documents_from_garbage(champion, kind):
    (model, usual), (batch, passes) = champion, BATCHES[kind]
    assert screen(model, usual, model.encoder_.encode(batch)).passed == passes


def prose(n, themes=THEMES, ordinary=WORDS[200:400]):
    """Like real text, with words that all subjects use and a tail of rare ones."""
    weights = 1 / np.arange(1, len(ordinary) + 1)
    return [
        " ".join([*text.split()[:8], *pick.choices(ordinary, weights, k=10), pick.choice(WORDS[400:])])
        for text in texts(themes, n)
    ]


@pytest.mark.parametrize("size", [30, 200])
def test_a_new_subject_has_the_ordinary_words_which_garbage_lacks(size):
    pick.seed(size)
    corpus = Corpus.from_texts(prose(size))
    held = is_held_out(corpus)
    model, usual = ARTM(n_topics=4).fit(corpus.subset(~held)), sample_of((corpus, held))
    good = [prose(100), prose(3), prose(100, [WORDS[100:120]])]
    bad = [texts([WORDS[100:130]]), texts([[word[::-1] for word in WORDS]], 20)]
    passed = [screen(model, usual, model.encoder_.encode(each)).passed for each in good + bad]
    assert passed[:3] == [True] * 3 and not any(passed[3:])


def test_shuffled_words_show_without_a_model():
    pick.seed(0)
    real = prose(100)
    words = " ".join(real).split()
    shuffled = [" ".join(pick.choices(words, k=19)) for _ in real]
    assert kinship(Corpus.from_texts(shuffled).matrix()) < 1.05
    assert kinship(Corpus.from_texts(real).matrix()) > 1.1


def test_perplexity_is_that_of_documents_which_neither_model_has_learned(champion):
    model, usual = champion
    assert perplexity_gate("", model, model, usual, 0).champion == pytest.approx(20, rel=0.05)
    new = model.encoder_.encode(texts([WORDS[100:110]], 100))
    taught = copy.copy(model).update(new.subset(np.arange(70)))
    gate = perplexity_gate("", model, taught, sample_of((new, np.ones(100, bool))), 0)
    assert gate.passed and "on 30 held out" in gate.detail
    assert gate.candidate == pytest.approx(10, rel=0.1)
    assert gate.champion == pytest.approx(2 * taught.fitted_.state.n_w.sum())
    assert not perplexity_gate("", taught, model, sample_of((new, np.ones(100, bool))), 0.05).passed
