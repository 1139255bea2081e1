import numpy as np
import pytest

from artm_engine import ARTM, ArtmError
from artm_engine.models.judging.concepts import match_concepts, match_labels
from tests.models import themes
from tests.models.themes import LABELS, TEXTS, THEMES

ALL_MATCHED = {"matched": 4, "junk": 0, "fused": 0, "repeated": 0, "missing": 0}


@pytest.fixture(scope="module")
def model():
    return themes.fit()


def test_planted_themes_are_matched_by_their_words_and_by_their_labels(model):
    by_words, by_labels = match_concepts(model, THEMES), match_labels(model, TEXTS, LABELS)
    assert by_words.counts == by_labels.counts == ALL_MATCHED
    assert {*by_words.table["concept", "topic"].rows()} == {*by_labels.table["concept", "topic"].rows()}
    assert all(
        name.split(", ")[0] in THEMES[concept] for concept, name in by_words.table["concept", "name"].rows()
    )


def test_each_misalignment_is_told_apart(model):
    concepts = {
        "ships": "boat anchor",
        "crew": "sailor captain",
        "country life": f"{THEMES['farm']} piano violin orchestra concert",
        "space": "rocket",
    }
    found = match_concepts(model, concepts)
    assert found.counts == {"matched": 0, "junk": 1, "fused": 1, "repeated": 1, "missing": 1}
    assert found.table["status"].to_list() == ["fused", "fused", "repeated", "repeated", "missing", "junk"]
    assert found.table["name"][-1].split(", ")[0] in THEMES["зима"]


def test_the_similarity_of_a_list_is_the_rescaled_dot_product():
    model = ARTM(n_topics=2, beta=5).fit(TEXTS)
    words = ["boat", "piano", "garden"]
    listed = np.isin(model.encoder_.vocabulary.labels, words) / 3
    ordered = np.sort(model.components_, axis=1)
    most, least = ordered @ np.sort(listed), ordered @ np.sort(listed)[::-1]
    expected = (model.components_ @ listed - least) / (most - least)
    np.testing.assert_allclose(match_concepts(model, {"c": words}).similarity[0], expected, atol=1e-6)


def test_the_similarity_of_a_label_is_its_correlation_with_theta(model):
    labels = [[label, "even"] if d % 2 == 0 else label for d, label in enumerate(LABELS)]
    found = match_labels(model, [*TEXTS, "boat", "boat", ""], [*labels, None, np.nan, "sea"])
    has = [[concept in each for each in labels] for concept in found.concepts]
    np.testing.assert_allclose(
        found.similarity, np.corrcoef(has, model.transform(TEXTS).T)[:5, 5:], atol=1e-5
    )
    assert "3 documents" in found.notes[0]


def test_labels_that_differ_in_spelling_alone_are_one(model):
    typed = [f" {label.upper()}" if d % 7 == 0 else label for d, label in enumerate([*LABELS, "N/A", "N/A"])]
    found = match_labels(model, [*TEXTS, "boat", "boat"], typed)
    assert found.table.equals(match_labels(model, TEXTS, LABELS).table)


def test_a_file_goes_through_the_models_preprocessing_and_unknown_words_are_named(model, tmp_path):
    path = tmp_path / "concepts.csv"
    path.write_text("Concept;Words\nsea;Boats, (SAILORS) submarine\nsea;rivers\nзима;Снега, елки", "utf-16")
    found = match_concepts(model, path)
    same = match_concepts(model, {"sea": ["boat", "sailor", "river"], "зима": ["снег", "ёлка"]})
    assert found.table.equals(same.table) and found.counts["matched"] == 2
    assert found.notes == ["The model does not know these words of 'sea': 'submarine'."]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: match_concepts(model, {}), "no concepts"),
        (lambda model: match_concepts(model, {"space": "rocket"}), "no word of any"),
        (lambda model: match_concepts(model, {"sea": [1]}), "strings"),
        (lambda model: match_concepts(model, THEMES, 0), "threshold"),
        (lambda model: match_labels(model, TEXTS, LABELS[1:]), "119 labels for 120"),
        (lambda model: match_labels(model, TEXTS, ["a"] * 120), "two different"),
        (lambda model: match_labels(model, TEXTS, "genre"), "no column 'genre'"),
    ],
)
def test_bad_input_is_named(model, call, message):
    with pytest.raises(ArtmError, match=message):
        call(model)
