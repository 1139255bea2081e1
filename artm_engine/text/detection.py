"""Telling the language of each script in a collection, by its function words."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.text.documents import count_marked
from artm_engine.text.languages import BY_SCRIPT, LATIN, script_of
from artm_engine.text.scanning.scanner import Scan
from artm_engine.text.spelling import fold
from artm_engine.text.stop_words import function_words

COMMONEST = 3000
# Running text is a fifth to a half function words. A few of another language's turn up by chance.
MIN_SHARE, MIN_DISTINCT = 0.06, 3
# The share of the text, at least, that is in documents where a language leads.
MIN_SPREAD = 0.3
# In a collection, a second language has many function words of its own.
MIN_SECOND_SHARE, MIN_SECOND_DISTINCT = 0.02, 15
# Ukrainian or Bulgarian would pass for Russian or Serbian but for their letters.
MAX_FOREIGN_SHARE, MIN_FOREIGN = 0.15, 10
_FOREIGN = {
    "english": re.compile(r"[^\0-\x7f]"),
    "russian": re.compile(r"[ѐ-ԯ]"),
    "serbian": re.compile(r"[йщъыьэюяєіїѓќў]"),
}


@dataclass(frozen=True)
class Evidence:
    """How often each of a script's commonest words is used, in lower case."""

    script: str
    uses: dict[str, int]

    @cached_property
    def total(self) -> int:
        return sum(self.uses.values())

    def language(self) -> str | None:
        """The language whose function words are most used, if enough of them are."""
        return self._best((), MIN_SHARE, MIN_DISTINCT)

    def choice(self, found: Scan) -> str | None:
        """The language to apply: the one that shows, or else the script's usual one if that is plausible."""
        shown = self.language()
        if shown and shown != BY_SCRIPT[self.script][0] and not _is_widespread(shown, self.script, found):
            shown = None
        # Most text in Hebrew letters is not Yiddish.
        if shown is None and self.script == "Hebrew":
            return None
        language = shown or BY_SCRIPT[self.script][0]
        return None if self._is_foreign_to(language) else language

    def besides(self, languages: Sequence[str]) -> str | None:
        """A language whose function words are common once those of `languages` are set aside."""
        known = frozenset[str]().union(*map(function_words, languages))
        other = self._best(known, MIN_SECOND_SHARE, MIN_SECOND_DISTINCT)
        return None if other is None or (not languages and self._is_foreign_to(other)) else other

    def _is_foreign_to(self, language: str) -> bool:
        if language not in _FOREIGN:
            return False
        foreign = filter(_FOREIGN[language].search, filterfalse(str.isascii, self.uses))
        return sum(map(self.uses.__getitem__, foreign)) > max(MAX_FOREIGN_SHARE * self.total, MIN_FOREIGN)

    def _best(self, set_aside: Collection[str], min_share: float, min_distinct: int) -> str | None:
        owners, uses, total = _owners(self.script), self.uses, self.total
        found = defaultdict[str, list[int]](list)
        for word in filter(owners.__contains__, uses):
            # Single letters are also initials and variables.
            if word not in set_aside and (len(word) > 1 or not word.isascii()):
                for language in owners[word]:
                    found[language].append(uses[word])
        # One word that is frequent for its own reasons, such as "die" or "la", should not decide.
        scores = {
            language: sum(n**0.5 for n in found[language])
            for language in BY_SCRIPT[self.script]
            if len(found[language]) >= min_distinct and sum(found[language]) >= min_share * total
        }
        return max(scores, key=scores.__getitem__, default=None)


def _is_widespread(language: str, script: str, found: Scan) -> bool:
    """Whether the documents with this language's own function words outweigh those with the usual one's.

    A few sentences of it must not decide for many terse notes. Capitalised words may be names: Los Angeles.
    """
    own, usual = function_words(language), function_words(BY_SCRIPT[script][0])
    forms = ["" if form.istitle() else fold(form) for form in found.forms]

    def by_document(marks: list[bool]) -> NDArray[np.int64]:
        return count_marked(np.array(marks)[found.form_ids], found.indptr)

    lead = by_document([form in own for form in forms]) - by_document([form in usual for form in forms])
    lengths = by_document([form[:1].isalpha() and script_of(fold(form[0])) == script for form in found.forms])
    return bool(lengths[lead > 0].sum() >= max(lengths[lead < 0].sum(), MIN_SPREAD * lengths.sum()))


def gather(forms: Sequence[str], uses: NDArray[Any]) -> dict[str, Evidence]:
    """The evidence for each script with rules, among the most used of the written forms."""
    commonest, found = most_used(uses, COMMONEST), defaultdict[str, dict[str, int]](dict)
    for word, n in zip(
        map(str.lower, map(forms.__getitem__, commonest.tolist())), uses[commonest].tolist(), strict=True
    ):
        if "a" <= word < "{" and word.isascii():
            own = found[LATIN]
        elif (word := fold(word))[:1].isalpha():
            own = found[script_of(word)]
        else:
            continue
        own[word] = own.get(word, 0) + n
    return {script: Evidence(script, words) for script, words in found.items() if script in BY_SCRIPT}


def most_used(uses: NDArray[Any], limit: int) -> NDArray[np.int64]:
    """The places of the largest values, largest first; of equals, the earlier."""
    least = np.partition(uses, -limit)[-limit] if len(uses) > limit else 0
    places = np.flatnonzero(uses >= least)
    return places[np.argsort(-uses[places], kind="stable")[:limit]]


@cache
def _owners(script: str) -> dict[str, list[str]]:
    """The languages that have each function word."""
    owners: dict[str, list[str]] = {}
    for language in BY_SCRIPT[script]:
        for word in function_words(language):
            owners.setdefault(word, []).append(language)
    return owners
