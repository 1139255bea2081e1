"""Which of a model's few languages a text or a word is in."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from artm_engine.text.languages import BY_SCRIPT, LATIN, script_of
from artm_engine.text.normaliser import Normaliser
from artm_engine.text.scanning.forms import Forms
from artm_engine.text.scanning.scanner import Scan
from artm_engine.text.settings import TextSettings
from artm_engine.text.spelling import fold
from artm_engine.text.stop_words import function_words

# Beside 1 for a word that is merely in the language's script.
KNOWN = 2
# Texts in other scripts are full of Latin names, and the reverse is rare.
NOT_LATIN = 2
SAMPLED_WORDS, LEAST_SCRIPT_SHARE = 500, 0.3


class Identifier:
    """Goes by script and, among the languages of one script, by their function words and vocabularies.

    Languages are known by their places, and a tie goes to the first.
    """

    def __init__(self, settings: Sequence[TextSettings], vocabularies: Sequence[Collection[str]]) -> None:
        self._vocabularies, self._normalisers = vocabularies, list(map(Normaliser, settings))
        names = [each.language.split("+")[0] for each in settings]
        self._scripts = list(map(_scripts, names, vocabularies))
        self._function_words = [function_words(name) if _scripts(name, ()) else () for name in names]
        self._contested = {
            script for script, n in Counter(s for own in self._scripts for s in own).items() if n > 1
        }

    def evidence(self, forms: Sequence[str]) -> NDArray[np.float32]:
        """Languages × written forms."""
        scripts = np.array([script_of(form.lower()) if form[:1].isalpha() else "" for form in forms], str)
        found = np.array([np.isin(scripts, own) for own in self._scripts], np.float32)
        contested = np.isin(scripts, list(self._contested))
        for row, rules, words, common in zip(
            found, self._normalisers, self._vocabularies, self._function_words, strict=True
        ):
            places = np.flatnonzero(contested & (row > 0))
            asked = [forms[i] for i in places.tolist()]
            pairs = zip(map(fold, asked), rules.judge_all(Forms.of(asked)).tokens, strict=True)
            row[places] += KNOWN * np.array([a in common or a in words or b in words for a, b in pairs], bool)
        found[:, scripts != LATIN] *= NOT_LATIN
        return found

    def of_texts(self, scan: Scan) -> NDArray[np.intp]:
        totals = np.zeros((len(self._scripts), len(scan.indptr) - 1), np.float32)
        filled = np.diff(scan.indptr) > 0
        for total, by_form in zip(totals, self.evidence(scan.forms), strict=True):
            total[filled] = np.add.reduceat(by_form[scan.form_ids], scan.indptr[:-1][filled])
        return np.asarray(totals.argmax(axis=0))


def _scripts(language: str, words: Collection[str]) -> list[str]:
    """The language's own, or for one that has no rules, those of its words."""
    if listed := [script for script, names in BY_SCRIPT.items() if language in names]:
        return listed
    sample = islice(words, 0, None, len(words) // SAMPLED_WORDS + 1)
    met = Counter(script_of(word) for word in sample if word[:1].isalpha())
    return [script for script, n in met.items() if n >= LEAST_SCRIPT_SHARE * met.total()]
