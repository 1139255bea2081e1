"""Every language of a collection is cleaned, and gets its phrases, as it would alone."""

import numpy as np
import pytest

from artm_engine import Corpus, inspect_corpus
from artm_engine.corpus.encoder import Encoder

ENGLISH = "the labour market", "Subscribe today: our weekly newsletter brings exclusive stories."
FRENCH = "le marché du travail et les", "Abonnez-vous vite: notre lettre hebdomadaire offre récits exclusifs."


def texts(phrase, footer, seed):
    rng = np.random.default_rng(seed)
    words = ["".join(rng.choice(list("bcdfgkpr"), 6)) for _ in range(150)]
    return [
        " ".join([*rng.choice(words, 20), ",", phrase * (i % 3 == 0), words[i], ".", footer * (i % 4 == 0)])
        for i in range(90)
    ]


EN, FR = texts(*ENGLISH, 0), texts(*FRENCH, 1)
PARALLEL = [{"text": en, "fr": fr} for en, fr in zip(EN, FR, strict=True)]
TAGGED = [{"text": text, "lang": lang} for lang, own in (("en", EN), ("fr", FR)) for text in own]


def bags(corpus, modality):
    span = corpus.vocabulary.modalities[modality]
    rows = corpus.matrix().toarray()[:, span]
    labels = np.array(corpus.vocabulary.labels[span])
    return [dict(zip(labels[row > 0], row[row > 0], strict=True)) for row in rows if row.any()]


@pytest.mark.parametrize("options", [{}, {"phrases": True}, {"phrase_list": ["marché du travail"]}])
@pytest.mark.parametrize(
    ("rows", "layout", "modality"),
    [(PARALLEL, {"parallel": ["fr=french"]}, "fr"), (TAGGED, {"language_column": "lang"}, "french")],
)
def test_each_language_is_counted_as_it_is_alone(tmp_path, monkeypatch, rows, layout, modality, options):
    english, french = Corpus.from_texts(EN, **options), Corpus.from_texts(FR, language="french", **options)
    monkeypatch.setattr("artm_engine.text.documents.CHUNK_DOCUMENTS", 70)
    both = Corpus.from_texts(rows, **layout, **options)
    assert bags(both, "text") == bags(english, "text") and bags(both, modality) == bags(french, "text")
    assert "hebdomadaire" not in both.vocabulary.labels
    assert ("marché du travail" in both.vocabulary.labels) == bool(options)
    assert not any("Did not find" in note for note in both.notes)
    assert both.batches[0].order.words.tolist() == english.batches[0].order.words.tolist()

    both.encoder.save(tmp_path)
    encoder = Encoder.load(tmp_path)
    assert bags(encoder.encode(FR), modality) == bags(french, "text")
    assert bags(encoder.encode(EN), "text") == bags(english, "text")
    assert (encoder.of_language(modality).word_id("Marchés du travail") is not None) == bool(options)


@pytest.mark.parametrize("options", [{"ngrams": 2}, {"phrases": True, "phrase_modalities": True}])
def test_boilerplate_goes_from_a_language_that_gets_no_phrases(options):
    both = Corpus.from_texts(PARALLEL, parallel=["fr=french"], **options)
    assert bags(both, "fr") == bags(Corpus.from_texts(FR, language="french"), "text")
    assert any("hebdomadaire" in passage["words"] for passage in inspect_corpus(both).boilerplate)
