import numpy as np
import pytest

from artm_engine import Corpus, inspect_corpus
from artm_engine.corpus.encoder import Encoder

FOOTER = "This message is confidential, and meant solely for the named recipient. Delete stray copies."


def bodies(n, length=20, words=300, seed=0):
    return [
        " ".join(f"w{w}" for w in row) for row in np.random.default_rng(seed).integers(0, words, (n, length))
    ]


def counts(texts, **options):
    corpus = Corpus.from_texts(texts, min_df=1, max_df=1, **options)
    return dict(zip(corpus.vocabulary.labels, corpus.word_counts.tolist(), strict=True))


@pytest.mark.parametrize("layout", ["{0} {1}", "{1} {0}", "{0}. {1} {0}"])
def test_a_footer_goes_and_its_words_elsewhere_stay(layout):
    texts = [*bodies(200), "A confidential message"]
    signed = [layout.format(text, FOOTER * (d % 4 == 1)) for d, text in enumerate(texts)]
    assert counts(signed) == counts([layout.format(text, "") for text in texts])
    assert counts(signed, drop_boilerplate=False)["confidential"] > 50


def test_new_text_loses_the_same_footer(tmp_path):
    corpus = Corpus.from_texts([f"{text} {FOOTER}" for text in bodies(40)] + ["recipient"], min_df=1)
    assert "drop_boilerplate" in corpus.notes[1]
    corpus.encoder.save(tmp_path)
    encoder, texts = Encoder.load(tmp_path), [f"w1 {FOOTER}", "the recipient"]
    for new in (texts, Corpus.from_texts(texts)):
        assert encoder.encode(new).matrix().sum(axis=1).tolist() == [1, 1]
    assert inspect_corpus(corpus).boilerplate == [
        {"words": "message confidential meant solely named recipient delete stray copies", "documents": 40}
    ]


def test_duplicates_lose_only_their_footer():
    texts = bodies(60) + bodies(1, seed=1) * 100
    assert counts([f"{text} {FOOTER}" for text in texts]) == counts(texts, drop_boilerplate=False)


STORY, SENTENCES = bodies(1, 200, seed=1)[0], bodies(12, 8, seed=2)
CONTENT = {
    "reprints": bodies(50) + [f"{headline}. {STORY}" for headline in bodies(30, 5, seed=3)],
    "a few quotations": [f"{text}. {STORY * (d < 4)}" for d, text in enumerate(bodies(50, 100))],
    "a long name": [f"{text} General Agreement on Tariffs and Trade Council {text}" for text in bodies(50)],
    "a tiny vocabulary": bodies(200, 30, words=4),
    "shuffled sentences": [". ".join(np.random.default_rng(d).choice(SENTENCES, 4)) for d in range(100)],
}


@pytest.mark.parametrize("case", CONTENT)
def test_repeated_content_stays(case):
    assert counts(CONTENT[case]) == counts(CONTENT[case], drop_boilerplate=False)
