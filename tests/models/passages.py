"""Texts that are made of passages on known subjects."""

import random

from artm_engine import Corpus
from tests.models.themes import THEMES

WORDS = [words.split() for words in THEMES.values()]


def passages(seed, n_passages=3, n_sentences=4):
    """Neighbours differ in subject. A sentence opens with words that no model keeps."""
    pick = random.Random(seed)
    return [
        "".join(f'"So the {" ".join(pick.choices(words, k=6))}." ' for _ in range(n_sentences))
        for words in pick.sample(WORDS, n_passages)
    ]


TEXTS = ["".join(passages(seed, 1 + seed % 2)) for seed in range(60)]


def corpus(texts=TEXTS, **options):
    return Corpus.from_texts(texts, max_df=1, drop_boilerplate=False, **options)


def jumbled():
    """A few documents of short sentences over a few words, with no subjects to find."""
    pick = random.Random(0)
    texts = [
        " ".join(" ".join(pick.choices(WORDS[0], k=pick.randint(1, 4))) + "." for _ in range(12))
        for _ in range(6)
    ]
    return corpus(texts, min_df=1)


def sentences_of(corpus):
    """Each sentence's document and words."""
    order, found = corpus.batches[0].order, {}
    for d in range(len(corpus)):
        for i in range(order.indptr[d], order.indptr[d + 1]):
            found.setdefault((d, order.sentences[i]), []).append(int(order.words[i]))
    return [(d, words) for (d, _), words in found.items()]
