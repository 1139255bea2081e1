"""From a word as written to its token: an English stem or a Russian lemma."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from typing import Any

from artm_engine.text import stop_words
from artm_engine.text.scanner import APOSTROPHES, HYPHENS, INVISIBLE
from artm_engine.text.settings import TextSettings

# A token, and how this form of it would be shown.
Word = tuple[str, str]

MAX_WORD_CHARACTERS = 64
STRESS_MARKS = "\u0300\u0301"

_PLAIN = str.maketrans(
    {"ё": "е"}
    | dict.fromkeys(APOSTROPHES, "'")
    | dict.fromkeys(HYPHENS, "-")
    | dict.fromkeys(INVISIBLE + STRESS_MARKS, "")
)
_RUSSIAN = re.compile("[а-я][а-я-]*").fullmatch
_UNUSUAL = re.compile("[^а-я]").search
_stemmers = threading.local()


def fold(form: str) -> str:
    """Lower case, with one way to write each accent, apostrophe and hyphen, and with е for ё."""
    form = form.lower()
    if form.isascii() or not _UNUSUAL(form):
        return form
    return unicodedata.normalize("NFKC", form).lower().translate(_PLAIN)


class Normaliser:
    """Called with a written form, gives its `Word`, or None if it is to be dropped."""

    def __init__(self, settings: TextSettings) -> None:
        self._english = settings.language in ("auto", "english")
        self._russian = settings.language in ("auto", "russian")
        self._function_words = frozenset[str]().union(
            stop_words.ENGLISH if self._english else (), stop_words.RUSSIAN if self._russian else ()
        )
        self.kept_tokens = {self._reduce(fold(word))[0] for word in settings.keep_words}
        self._kept_forms = set(map(fold, settings.keep_words))
        self._dropped_tokens = {
            self._reduce(fold(word))[0] for word in settings.stop_words
        } - self.kept_tokens

    def __call__(self, form: str) -> Word | None:
        form = fold(form)
        if form in self._kept_forms:
            return self._reduce(form)
        if form in self._function_words or not form[:1].isalpha() or len(form) > MAX_WORD_CHARACTERS:
            return None
        token, label = word = self._reduce(form)
        if token in self.kept_tokens:
            return word
        if len(label) < 2 or label in self._function_words or token in self._dropped_tokens:
            return None
        return word

    def _reduce(self, form: str) -> Word:
        if self._russian and _RUSSIAN(form):
            lemma = _lemma(form)
            return lemma, lemma
        if self._english and form < "\u0250":
            form = form.removesuffix("'s")
            return _stem(form), form
        return form, form


def _stem(form: str) -> str:
    # A stemmer has state, so each thread needs its own.
    if not hasattr(_stemmers, "english"):
        import Stemmer

        _stemmers.english = Stemmer.Stemmer("english", 0).stemWord
    stem: str = _stemmers.english(form)
    return stem


@lru_cache(maxsize=1 << 18)
def _lemma(form: str) -> str:
    analyser = _morphology()
    dictionary = analyser.dictionary
    lemmas = {
        dictionary.build_normal_form(paradigm, place, spelling)
        for spelling, parses in dictionary.words.similar_items(form, analyser.char_substitutes)
        for paradigm, place in parses
    }
    # Most of a full parse goes on ranking the readings, which is needless when they share one lemma.
    lemma: str = lemmas.pop() if len(lemmas) == 1 else analyser.parse(form)[0][2]
    return lemma.replace("ё", "е")


@cache
def _morphology() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer(result_type=None)
