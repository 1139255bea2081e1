"""Named entities, by the real Natasha and by a small spaCy pipeline."""

import json
import shutil
import subprocess
import sys

import pytest

from artm_engine import ARTM, Corpus
from artm_engine.errors import InputError, SettingsError
from artm_engine.text.entities import PIECE_CHARACTERS
from artm_engine.text.recognisers import require_extra

TEXTS = ["Ada Lovelace's notes reached the Royal Society on Monday.", None, "ADA LOVELACE and Ada Lovelace"]


def build_pipeline(folder, names):
    import spacy

    pipeline = spacy.blank("en")
    ruler = pipeline.add_pipe("entity_ruler", config={"phrase_matcher_attr": "LOWER"})
    ruler.add_patterns([{"label": label, "pattern": name} for name, label in names.items()])
    pipeline.to_disk(folder)
    return folder


@pytest.fixture
def pipeline(tmp_path):
    names = {"Ada Lovelace": "PERSON", "the Royal Society": "ORG", "Monday": "DATE"}
    return build_pipeline(tmp_path / "pipeline", names)


def entities(corpus):
    ids = corpus.vocabulary.modalities["entities"]
    labels, rows = corpus.vocabulary.labels[ids], corpus.matrix()[:, ids].toarray()
    return [{label: n for label, n in zip(labels, row, strict=True) if n} for row in rows]


def test_natasha_joins_the_cases_of_a_name_and_shows_the_nominative():
    texts = [
        "Поэт Александр Пушкин родился в Москве, а умер далеко от неё.",
        "",
        "Only English here.",
        "Москва помнит Александра Пушкина. Туристы гуляют по Москве.",
    ]
    corpus = Corpus.from_texts(texts, entities="natasha")
    expected = [{"Александр Пушкин": 1, "Москва": 1}, {}, {}, {"Александр Пушкин": 1, "Москва": 2}]
    assert entities(corpus) == expected
    assert entities(corpus.encoder.encode(texts)) == expected


def test_a_spacy_pipeline_gives_names_and_not_quantities(pipeline):
    corpus = Corpus.from_texts(TEXTS, entities=pipeline)
    assert entities(corpus) == [{"Ada Lovelace": 1, "Royal Society": 1}, {}, {"Ada Lovelace": 2}]
    assert entities(Corpus.from_texts(TEXTS, entities=pipeline, min_df=2))[0] == {"Ada Lovelace": 1}


def test_a_long_text_loses_no_name_at_the_cuts(pipeline):
    corpus = Corpus.from_texts(["So wrote Ada Lovelace. " * PIECE_CHARACTERS], entities=pipeline)
    assert entities(corpus) == [{"Ada Lovelace": PIECE_CHARACTERS}]


def test_a_changed_pipeline_is_not_served_from_the_cache(pipeline, tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": TEXTS[0]}))
    options = {"cache": tmp_path / "cache", "entities": pipeline}
    assert "Ada Lovelace" in entities(Corpus.read(tmp_path / "in.jsonl", **options))[0]
    build_pipeline(pipeline, {"Royal Society": "ORG"})
    assert entities(Corpus.read(tmp_path / "in.jsonl", **options)) == [{"Royal Society": 1}]


def test_a_saved_model_loads_no_pipeline_until_the_user_names_it(pipeline, tmp_path):
    corpus = Corpus.from_texts(TEXTS, entities=pipeline)
    model = ARTM(2, random_state=0, max_passes=3).fit(corpus)
    assert "Ada Lovelace" in model.topics(modality="entities")["words"].explode()
    model.save(tmp_path / "model")
    script = """
import sys
from artm_engine import ARTM
from artm_engine.errors import SettingsError
try:
    ARTM.load(sys.argv[1]).transform(["Ada Lovelace"])
except SettingsError as error:
    print("spacy" in sys.modules, error)
"""
    command = [sys.executable, "-c", script, str(tmp_path / "model")]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert said.startswith("False ")
    assert "name it again" in said

    loaded = ARTM.load(tmp_path / "model")
    loaded.encoder_.use_entities(shutil.move(pipeline, tmp_path / "moved"))
    assert (loaded.transform(TEXTS) == model.transform(corpus)).all()
    assert entities(loaded.encoder_.encode(TEXTS[2:])) == [{"Ada Lovelace": 2}]


def test_what_cannot_work_is_said_in_one_line(pipeline, tmp_path):
    with pytest.raises(SettingsError, match=r"^entities='no_such_pipeline' is neither [^\n]*$"):
        Corpus.from_texts(TEXTS, entities="no_such_pipeline")
    with pytest.raises(SettingsError, match=r"""^[^\n]*pip install "\.\[not_installed\]"'$"""):
        require_extra("not_installed")
    (tmp_path / "in.vw").write_text("d1 Ada Lovelace\n")
    with pytest.raises(InputError, match="raw text"):
        Corpus.read(tmp_path / "in.vw", entities=pipeline)
    nameless = Corpus.from_texts(["nobody wrote notes"], entities=pipeline)
    assert list(nameless.vocabulary.modalities) == ["text"]
    assert any("modality entities" in note for note in nameless.notes)
