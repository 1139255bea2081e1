import random

import numpy as np

from artm_engine import Corpus
from artm_engine.corpus.building.boilerplate import RUN, Boilerplate

WORDS = "boat Harbour sailors сады урожай 北京大学 U.S. don't caf&eacute; <b>piano</b> a@b.org \ud800 😀 the"
FOOTER = [f"footer{letter}x" for letter in "abcdefghijklmnop"[:RUN]]


def test_counts_are_those_of_the_batch_that_has_the_order():
    pick = random.Random(0)
    texts = [" ".join(pick.choices(WORDS.split(), k=pick.randrange(9))) for _ in range(60)]
    encoder = Corpus.from_texts(texts, min_df=1, max_df=1.0).encoder
    encoder.boilerplate = Boilerplate([FOOTER])
    assert encoder.short_texts.counts([" the ".join(FOOTER)]) is None
    for first in range(len(texts)):
        some = texts[first : first + 1 + first % 3]
        quick, whole = encoder.short_texts.counts(some), encoder.short_texts.batch(some)
        assert quick.order is None
        for name in "indptr", "words", "counts":
            assert np.array_equal(getattr(quick, name), getattr(whole, name))
