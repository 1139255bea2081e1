"""From a word as written to its token, a Snowball stem or a Russian lemma, or to why it is dropped."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.text import languages, russian
from artm_engine.text.scanning.shapes import Strings, as_array, marks, shapes_of
from artm_engine.text.settings import TextSettings
from artm_engine.text.spelling import fold as fold
from artm_engine.text.stop_words import function_words

if TYPE_CHECKING:
    from artm_engine.text.scanning.forms import Forms

# A token, and how this form of it would be shown.
Word = tuple[str, str]
# A word, or one of REASONS.
Verdict = Word | str

REASONS = FUNCTION_WORD, STOP_WORD, NUMBER, LETTER, TOO_LONG, UNKNOWN = (
    "function words",
    "stop_words",
    "numbers",
    "single letters",
    "overlong words",
    "unknown words",
)
MAX_WORD_CHARACTERS = 64
# In capitals these are names, though some language has each as a function word.
ACRONYMS = frozenset({"AI", "EU", "IT", "UN", "US", "WHO", "ИИ", "ПО"})
# So is a Russian word in capitals of up to this length: МОК is no form of мокнуть.
ACRONYM_LETTERS = 4
# For fewer, setting up arrays takes longer than judging each.
FEW_FORMS = 40

# What an apostrophe attaches to a word without being part of it.
_CLITICS = {
    "english": re.compile("'s$"),
    "french": re.compile("^(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu)'"),
    "italian": re.compile(
        "^(?:[cdlmstv]|un|(?:a|da|de|ne|su|que|co)ll|quest|nessun|tutt|anch|senz|com|dov)'"
    ),
    "catalan": re.compile("^[dlmnst]'|'(?:l|ls|m|n|ns|s|t|hi|ho)$"),
    "irish": re.compile("^[bdm]'"),
    "turkish": re.compile("'.*"),
}
_stemmers = threading.local()


class Verdicts(NamedTuple):
    """For each form. A dropped one has its reason's place in REASONS, inverted, and empty strings."""

    reasons: NDArray[np.int32]
    tokens: Strings
    spellings: Strings


class Normaliser:
    """Called with a written form, gives its `Word`, or None if it is to be dropped.

    The tokens of a user's tokenizer stay as they are, unless a language is set too.
    """

    def __init__(self, settings: TextSettings) -> None:
        self._as_given = settings.tokenizer is not None and settings.language == languages.AUTO
        chosen = {} if self._as_given else languages.by_script(settings.language)
        self._reducers = {script: _reducer(names[0]) for script, names in chosen.items()}
        self._latin = self._reducers.get(languages.LATIN, _unchanged)
        self._stemmed = chosen.get(languages.LATIN, [""])[0]
        self._turkish = self._stemmed == "turkish"
        dropped = chosen.values() if settings.drop_function_words is not False else ()
        self._function_words = frozenset[str]().union(
            *(function_words(n) for names in dropped for n in names)
        )
        keep, stop = (self._words(listed) for listed in (settings.keep_words, settings.stop_words))
        self._kept_forms = set(map(self._fold, keep))
        self._listed = self._function_words | self._kept_forms
        self.kept_tokens = {self._reduce(form)[0] for form in self._kept_forms}
        self._dropped_tokens = {self._reduce(self._fold(word))[0] for word in stop}

    def _words(self, listed: tuple[str, ...]) -> list[str]:
        """Each entry and, as our own words have no spaces, its parts."""
        return [*listed, *(() if self._as_given else " ".join(listed).split())]

    def __call__(self, form: str) -> Word | None:
        verdict = self.judge(form)
        return None if isinstance(verdict, str) else verdict

    def judge_all(self, forms: Forms) -> Verdicts:
        """`columns` of the forms' verdicts. Those that need no rule but reduction are reduced in bulk."""
        if self._as_given or self._turkish or len(forms) < FEW_FORMS:
            return columns(self.judge, forms)
        written, (latin, cyrillic, has_capital) = as_array(forms), shapes_of(forms, MAX_WORD_CHARACTERS)
        found = _, tokens, spellings = Verdicts(
            np.zeros(len(forms), np.int32), written.copy(), written.copy()
        )
        spellings[has_capital] = as_array(map(str.lower, written[has_capital].tolist()))
        others = ~(latin | cyrillic) | marks(self._listed.__contains__, spellings.tolist())
        stems = spellings[latin].tolist()
        stems = _stemmer(self._stemmed).stemWords(stems) if self._stemmed else stems
        tokens[latin] = as_array(stems)
        reduce = self._reducers.get(languages.CYRILLIC, _unchanged)
        words = as_array(chain.from_iterable(map(reduce, spellings[cyrillic].tolist())))
        tokens[cyrillic], spellings[cyrillic] = words[::2], words[1::2]
        others[cyrillic] |= marks(lambda label: len(label) < 2 or label in self._listed, words[1::2].tolist())
        if self._dropped_tokens or not all(stems):
            others |= marks({"", *self._dropped_tokens}.__contains__, tokens.tolist())
        for column, values in zip(found, columns(self.judge, written[others].tolist()), strict=True):
            column[others] = values
        return found

    def judge(self, written: str) -> Verdict:
        """The word, or the reason to drop it."""
        if self._as_given:
            unwanted = written in self._dropped_tokens and written not in self.kept_tokens
            return STOP_WORD if unwanted else (written, written)
        if written.isdecimal() and not self._kept_forms:
            return NUMBER
        if dotted := "." in written and written.isupper():
            written = written.replace(".", "")
        form = self._fold(written)
        if form in self._kept_forms:
            return self._reduce(form)
        if form in self._function_words:
            if written not in ACRONYMS:
                return FUNCTION_WORD
            return STOP_WORD if self._reduce(form)[0] in self._dropped_tokens else (written, written)
        if not form[:1].isalpha():
            return NUMBER
        if len(form) > MAX_WORD_CHARACTERS:
            return TOO_LONG
        token, label = self._reduce(form)
        if token not in self.kept_tokens:
            short = len(form) <= ACRONYM_LETTERS and written.isupper() and "а" <= form[0] <= "я"
            if short and label not in self._function_words and token not in self._dropped_tokens:
                token = label = form
            if label in self._function_words:
                return FUNCTION_WORD
            if token in self._dropped_tokens:
                return STOP_WORD
            # One character of Chinese or Korean can be a word.
            if len(label) < 2 and label < "\u3400":
                return LETTER
        return token, written if dotted else label

    def _fold(self, form: str) -> str:
        if self._as_given:
            return form
        return fold(form.replace("I", "ı") if self._turkish and form not in ACRONYMS else form)

    def _reduce(self, form: str) -> Word:
        if form < "\u0370":
            return self._latin(form)
        return self._reducers.get(languages.script_of(form), _unchanged)(form)


@lru_cache(maxsize=32)
def normaliser(settings: TextSettings) -> Normaliser:
    """Making one takes longer than reading a short text."""
    return Normaliser(settings)


def columns(judge: Callable[[str], Verdict], forms: Iterable[str]) -> Verdicts:
    """One form at a time."""
    verdicts = list(map(judge, forms))
    reasons = [~REASONS.index(each) if type(each) is str else 0 for each in verdicts]
    words = as_array(chain.from_iterable([("", "") if type(each) is str else each for each in verdicts]))
    return Verdicts(np.array(reasons, np.int32), words[::2], words[1::2])


def _reducer(language: str) -> Callable[[str], Word]:
    return {"russian": _lemmatised, "chinese": _unchanged}.get(language) or partial(_stemmed, language)


def _unchanged(form: str) -> Word:
    return form, form


def _lemmatised(form: str) -> Word:
    lemma = russian.lemma(form)
    return lemma, lemma


def _stemmed(language: str, form: str) -> Word:
    if "'" in form and language in _CLITICS:
        form = _CLITICS[language].sub("", form)
    return _stemmer(language).stemWord(form) or form, form


def _stemmer(language: str) -> Any:
    # A stemmer has state, so each thread needs its own.
    if not hasattr(_stemmers, language):
        import Stemmer

        setattr(_stemmers, language, Stemmer.Stemmer(language, 0))
    return getattr(_stemmers, language)
