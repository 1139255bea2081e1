"""Extensions alone and in pairs, with nothing else set."""

import random
from itertools import combinations

import pytest

from artm_engine import ARTM, Corpus
from artm_engine.errors import SettingsError
from artm_engine.models.exports.tables import write_tables
from tests.models.themes import LABELS, TEXTS

ROWS = [
    {
        "id": f"d{d}",
        "text": ". ".join(" ".join(text.split()[w : w + 6]) for w in range(0, 30, 6)),
        "group": label,
        "many": f"label {d % 30}",
        "rating": d % 4 + d / 200,
        "by": f"author {d % 8}",
        "date": f"2020-{1 + d % 12:02}-13",
        "cites": [f"d{d % 4}"],
        "side": "xy"[d % 7 % 2],
    }
    for d, (text, label) in enumerate(zip(TEXTS, LABELS, strict=True))
]
CORPUS = Corpus.from_texts(ROWS)
SETTINGS = {
    "label": "group",
    "target": "rating",
    "authors": "by",
    "correlated": True,
    "time": "date",
    "links": "cites",
    "citations": "cites",
    "guides": {"sea": "boat"},
    "levels": [2, 4],
    "for_vectors": True,
    "bigram_model": True,
    "sentence_model": "senlda",
    "segments": "optimal",
    "cooccurrence_model": "biterms",
    "pool_by": "by",
    "effects": "~ side",
}
OWN_E_STEP = {"authors", "bigram_model", "sentence_model"}
PAIRS = [pair for pair in combinations(SETTINGS, 2) if not set(pair) <= OWN_E_STEP]


@pytest.mark.parametrize("names", [*zip(SETTINGS), *random.Random(0).sample(PAIRS, 16)], ids="+".join)
def test_it_fits_saves_exports_and_updates(names, tmp_path):
    options = {name: SETTINGS[name] for name in names}
    ARTM(max_passes=3, n_jobs=1, **options).fit(CORPUS, holdout=0.1).save(tmp_path / "m")
    model = ARTM.load(tmp_path / "m")
    corpus = model.encoder_.encode(CORPUS)
    write_tables(tmp_path, model, corpus, model.infer(corpus))
    model.update([row | {"id": f"new {row['id']}", "text": f"{row['text']} boat piano"} for row in ROWS[:9]])
    assert model.changes_.documents == 9
    assert model.transform(["boat river"]).sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("names", [*combinations(sorted(OWN_E_STEP), 2)], ids="+".join)
def test_two_e_steps_are_refused(names):
    with pytest.raises(SettingsError, match="the E-step"):
        ARTM(**{name: SETTINGS[name] for name in names}).fit(CORPUS)


def test_the_number_of_topics_is_the_largest_that_an_extension_wants():
    model = ARTM(guides={"sea": "boat"}, label="many", max_passes=1, n_jobs=1).fit(CORPUS)
    assert model.settings_.n_topics == 30


def test_dates_do_not_turn_off_the_recipe_for_short_texts():
    rows = [row | {"id": None, "text": " ".join(row["text"].split()[k::6])} for row in ROWS for k in range(2)]
    assert ARTM(4, time="date", max_passes=2, n_jobs=1).fit(rows).settings_.recipe == "short-texts"
