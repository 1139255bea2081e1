import pickle
import subprocess
import sys

import numpy as np
import pytest

from artm_engine import Corpus, budget
from artm_engine.corpus.building import footprint
from artm_engine.corpus.encoding import short_texts
from artm_engine.corpus.identity import CONTENT, hash_strings
from artm_engine.errors import SettingsError
from artm_engine.text import documents
from artm_engine.text.pipeline import spread_by

FOOTER = "This message is confidential, and meant solely for the named recipient. Delete stray copies."
PIECES = [
    *(f"w{n} " for n in range(150)),
    "Cats ",
    "cat, ",
    "the ",
    "<b>",
    ". ",
    "\n",
    "a@b.com ",
    "кошки ",
    "7 ",
]
RNG = np.random.default_rng(0)
TEXTS = ["".join(RNG.choice(PIECES, RNG.integers(40))) + f". {FOOTER}" * (d % 4 == 0) for d in range(200)]


def arrays(corpus):
    parts = [*corpus.batches, *corpus.unfiltered.batches]
    found = [(b.indptr, b.words, b.counts, b.order.indptr, *b.order.columns) for b in parts]
    return [[array.tolist() for array in each] for each in found], corpus.identities.tolist()


def elsewhere(jobs):
    """Far ahead, last first, and on copies."""
    done = [pickle.dumps(pickle.loads(pickle.dumps(job))()) for job in reversed(list(jobs))]
    assert len(done) > 5
    return map(pickle.loads, reversed(done))


@pytest.mark.parametrize("options", [{}, {"ngrams": 2}])
def test_chunks_give_the_same_wherever_they_are_scanned(monkeypatch, options):
    monkeypatch.setattr(documents, "CHUNK_DOCUMENTS", 17)
    here = Corpus.from_texts(TEXTS, **options)
    with spread_by(elsewhere):
        there = Corpus.from_texts(TEXTS, **options)
    assert (arrays(there), there.vocabulary, there.notes) == (arrays(here), here.vocabulary, here.notes)


@pytest.mark.parametrize("ready_made", [False, True])
def test_short_texts_are_counted_as_a_whole_pass_counts_them(monkeypatch, ready_made):
    encoder = Corpus.from_texts([text.split() for text in TEXTS] if ready_made else TEXTS, min_df=12).encoder
    cases = [[text] for text in TEXTS[:30]] + [TEXTS[1:4], ["", "unheard of"]]
    quick = [arrays(encoder.encode(texts)) for texts in cases]
    assert encoder.short_texts.batch([TEXTS[1]]) is not None
    assert ready_made or encoder.short_texts.batch([TEXTS[0]]) is None
    monkeypatch.setattr(short_texts, "MOST_TEXTS", 0)
    assert quick == [arrays(encoder.encode(texts)) for texts in cases]


def test_the_hashes_that_models_store_stay_the_same():
    stored = {
        "": 0,
        "a": 6686611964701228038,
        "abcd": 14020839676836418178,
        "красный 😀": 17800650830190921070,
        "x" * 100: 2175188142075203441,
        "y" * 101: 8131192634573316939,
        "z" * 99: 8980512704732813663,
        "y" * 102: hash_strings(["y" * 102])[0],
    }
    assert hash_strings(list(stored)).tolist() == list(stored.values())
    padded = Corpus.from_texts([f"\u3000 {text}\n" for text in list(stored)[1:]])
    assert padded.identities[:, CONTENT].tolist() == list(stored.values())[1:]


def test_a_corpus_needs_no_library_for_text_or_tables():
    code = "import sys, artm_engine.corpus.corpus; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"polars", "pyarrow", "pydantic", "pydantic_core", "Stemmer", "pymorphy3"} & {*loaded.split()}


def test_the_words_in_hand_count_against_the_budget():
    texts, size = ["red sun " * 50_000], f"{footprint.PROGRAM / budget.MB + 2}MB"
    with budget.limited(size):
        assert Corpus.from_texts(texts).word_counts.sum() == 100_000
        with pytest.raises(SettingsError, match="memory_budget"):
            Corpus.from_texts(texts, phrases=True)
