"""How words are written next to each other.

A corpus keeps one spelling of each word, and where each use starts and ends. The lengths tell its form.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.encoder import Encoder
from artm_engine.text.headwords import MODIFIERS
from artm_engine.text.russian import morphology

is_russian = re.compile("[а-я]+(?:-[а-я]+)*").fullmatch
is_ideographic = re.compile("[\u3040-\u30ff\u3400-\u9fff]").search
PERSONAL = {"Name", "Surn", "Patr"}
# Roughly how often a Russian noun is in each case.
CASES = {"nomn": 0.3, "gent": 0.3, "accs": 0.15, "loct": 0.1, "ablt": 0.1, "datv": 0.05}

Sizes = NDArray[np.int32]


def written(encoder: Encoder, words: Sequence[int], lengths: Sizes, gaps: Sizes) -> str | None:
    """The phrase as people write it, or None if that cannot be told. The arrays have a row for each use."""
    labels, spaces = [encoder.vocabulary.labels[w] for w in words], [0, *map(_usual, gaps.T)]
    if any(spaces) and any(map(is_ideographic, labels)):
        # These scripts have no spaces, so the gap holds punctuation or a dropped word.
        return None
    if any(map(is_russian, labels)) and "russian" in encoder.text_settings.language:
        forms = _russian(labels, lengths)
    else:
        forms = [_of_length(encoder, w, _usual(sizes)) for w, sizes in zip(words, lengths.T, strict=True)]
    if not all(forms):
        return None
    return "".join(" " * space + form for space, form in zip(spaces, forms, strict=True))


@lru_cache(maxsize=1 << 14)
def tag_of(lemma: str) -> Any:
    return _reading(lemma)[1]


def _usual(sizes: Sizes) -> int:
    return int(np.bincount(sizes).argmax())


def _of_length(encoder: Encoder, w: int, length: int) -> str:
    """The label, or its other number where a final s makes that."""
    label = encoder.vocabulary.labels[w]
    if len(label) == length:
        return label
    if label.endswith(("ed", "ing", "y", "x", "h")):
        return ""
    other = label[:-1] if label.endswith("s") else f"{label}s"
    return other if len(other) == length and encoder.word_id(other) == w else ""


def _russian(lemmas: list[str], lengths: Sizes) -> list[str]:
    """A person's name, or a noun with its adjectives, perhaps followed by another in the genitive."""
    tags = list(map(tag_of, lemmas))
    forms: list[str] = []
    for i, (lemma, tag) in enumerate(zip(lemmas, tags, strict=True)):
        first = len(forms)
        if tag.POS in MODIFIERS and i + 1 < len(lemmas):
            continue
        if tag.grammemes & PERSONAL:
            if i > first or (i and not tags[i - 1].grammemes & PERSONAL):
                return [""]
            feminine = i and "Surn" in tag and {"Name", "femn"} in tags[i - 1]
            forms.append((feminine and _inflected(lemma, "nomn", "sing", "femn")) or lemma)
        elif i == first and ("Fixd" in tag or "LATN" in tag):
            forms.append(lemma)
        elif tag.POS == "NOUN":
            forms += _agreeing(lemmas[first : i + 1], lengths[:, first : i + 1], "gent" if first else "nomn")
        else:
            return [""]
    return forms


def _agreeing(lemmas: list[str], lengths: Sizes, case: str) -> list[str]:
    """Adjectives and their noun, in the number that best explains the lengths. A genitive is always one."""
    *adjectives, noun = lemmas
    gender = str(tag_of(noun).gender or "masc")

    def forms(case: str, number: str) -> list[str]:
        agreement = (case, number) if number == "plur" else (case, number, gender)
        return [*(_inflected(each, *agreement) for each in adjectives), _inflected(noun, case, number)]

    def chances(number: str) -> NDArray[np.float64]:
        cases = CASES if case == "nomn" else {case: 1.0}
        fits = [(lengths == list(map(len, forms(each, number)))).all(axis=1) for each in cases]
        return np.asarray(np.array(list(cases.values())) @ fits)

    singular, plural = chances("sing"), chances("plur")
    if np.mean(singular + plural > 0) < 0.5:
        return [""] * len(lemmas)
    # The plural is the rarer, so it has to be clearly likelier.
    return forms(case, "plur" if np.log((plural + 0.01) / (singular + 0.01)).mean() > 0.3 else "sing")


def _inflected(lemma: str, *grammemes: str) -> str:
    wanted = set(grammemes)
    return next((form for form, has in _paradigm(lemma) if wanted <= has), "")


@lru_cache(maxsize=1 << 10)
def _paradigm(lemma: str) -> list[tuple[str, frozenset[str]]]:
    reading = _reading(lemma)
    part = reading[1].POS
    forms = morphology().get_lexeme(reading)
    return [(form.replace("ё", "е"), tag.grammemes) for form, tag, *_ in forms if part in tag.grammemes]


def _reading(lemma: str) -> Any:
    """The likeliest reading in which the word is a dictionary form."""
    readings = morphology().parse(lemma)
    return next((each for each in readings if each[2].replace("ё", "е") == lemma), readings[0])
