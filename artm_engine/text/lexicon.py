"""The written forms met in one pass over an input: their tokens, their labels, and why some are dropped."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import compress
from operator import itemgetter
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from artm_engine.text import detection, languages
from artm_engine.text.languages import AUTO, BY_SCRIPT, HAN, NONE, script_of
from artm_engine.text.normaliser import REASONS, Normaliser, Verdict, columns
from artm_engine.text.scanner import Scan, scan
from artm_engine.text.settings import TextSettings
from artm_engine.text.spelling import fold
from artm_engine.text.tokenizers import tokenize

EXAMPLES = 10
NOTABLE_SHARE = 0.02
MIN_SHOUTED = 100
SAMPLING = 10
# Thai, Lao, Burmese, Khmer and kana.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff]").match


class Dropped(TypedDict):
    """How many times something was left out for one reason, with the commonest cases."""

    count: int
    examples: list[str]


class Lexicon:
    """A form ("Cats") has a spelling ("cats"), which has a token ("cat") and may be its label.

    Without `judge`, the forms are judged by the settings, and an `auto` language is chosen for each script
    from the first chunk that has it.
    """

    def __init__(self, settings: TextSettings, judge: Callable[[str], Verdict] | None = None) -> None:
        self.split: Callable[[list[str]], Scan] = (
            scan if settings.tokenizer is None else partial(tokenize, settings.tokenizer)
        )
        self.tokens: dict[str, int] = {}
        self._settings = settings
        self._judge = partial(columns, judge) if judge else Normaliser(settings).judge_all
        self._detects = judge is None and settings.language == AUTO and settings.tokenizer is None
        # For each script met, the uses that decided it, and its language if there are rules for that.
        self._detected: dict[str, tuple[int, str | None]] = {}
        self._skipped = Counter[str]()
        self._forms: list[str] = []
        # The forms' 64-bit hashes in order, and whose they are: far faster to search than a dict this large.
        self._hashes, self._owners = np.zeros((2, 0), np.int64)
        # For each form. A dropped one has no spelling, and its reason's place in REASONS, inverted, as token.
        self._spellings: list[str] = []
        self._token_of = np.zeros(0, np.int32)
        self._uses = np.zeros(0, np.int64)

    def number(self, found: Scan) -> NDArray[np.int32]:
        """The place in `tokens` of each of the scan's forms; negative for one that is dropped."""
        uses, first = found.uses, len(self._forms)
        ids = self._identify(found.forms)
        is_new = ids >= first
        forms = self._forms[first:]
        if self._detects:
            self._detect(forms, uses[is_new], found)
        tokens, (verdicts, spellings) = self.tokens, self._judge(forms)
        number = tokens.setdefault
        numbers = [number(token, len(tokens)) if isinstance(token, str) else token for token in verdicts]
        self._spellings += spellings
        self._token_of = np.concatenate([self._token_of, np.array(numbers, np.int32)])
        self._uses = np.concatenate([self._uses, np.zeros(len(forms), np.int64)])
        self._uses[ids] += uses
        self._skipped.update(found.skipped)
        return self._token_of[ids]

    @property
    def language(self) -> str:
        """The setting, with what was detected in place of `auto`."""
        if not self._detects:
            return self._settings.language
        ranked = sorted(self._detected.values(), key=itemgetter(0), reverse=True)
        return "+".join(dict.fromkeys(language for _, language in ranked if language)) or NONE

    def labels(self) -> list[str]:
        """Each token's most used spelling, in capitals if it is mostly written so, as AI and C++ are."""
        kept = np.flatnonzero(self._token_of >= 0)
        owners, uses = self._token_of[kept], self._uses[kept]
        # Most tokens have one form with over half of their uses, and then its spelling has won.
        leading = kept[2 * uses > np.bincount(owners, uses)[owners]]
        winners = np.full(len(self.tokens), -1)
        winners[self._token_of[leading]] = leading
        open_forms = kept[winners[owners] < 0]
        winners[winners < 0] = self._most_used(open_forms)
        forms, spellings = self._forms, self._spellings
        labels = list(map(spellings.__getitem__, winners.tolist()))
        marked = [i for i in leading.tolist() if forms[i] != spellings[i] and not forms[i][1:].islower()]
        # Capitals say nothing in a collection that is typed in them.
        if self._uses[marked].sum() < max(MIN_SHOUTED, uses.sum() / 2):
            for i, token in zip(marked, self._token_of[marked].tolist(), strict=True):
                if forms[i].lower() == labels[token]:
                    labels[token] = forms[i]
        return labels

    def _most_used(self, forms: NDArray[np.int64]) -> NDArray[np.int64]:
        """For each of these forms' tokens in order, the first form of its most used spelling."""
        owners = self._token_of[forms]
        hashes = map(hash, map(self._spellings.__getitem__, forms.tolist()))
        keys = np.fromiter(hashes, np.int64, len(forms)) + owners
        _, first, spelling = np.unique(keys, return_index=True, return_inverse=True)
        ranked = first[np.lexsort((first, -np.bincount(spelling, self._uses[forms]), owners[first]))]
        return forms[ranked[np.diff(owners[ranked], prepend=-1) > 0]]

    def dropped(self) -> dict[str, Dropped]:
        """What the rules left out, by reason."""
        forms, found = self._forms, dict[str, Dropped]()
        for place, reason in enumerate(REASONS):
            members = np.flatnonzero(self._token_of == ~place)
            if len(members):
                commonest = members[detection.most_used(self._uses[members], 3 * EXAMPLES)]
                examples = list(dict.fromkeys(fold(forms[i])[:30] for i in commonest.tolist()))
                found[reason] = Dropped(count=int(self._uses[members].sum()), examples=examples[:EXAMPLES])
        return found | {reason: Dropped(count=n, examples=[]) for reason, n in self._skipped.items() if n}

    def notes(self) -> list[str]:
        """The languages that were detected, and any that the rules in use do not suit."""
        if self._settings.tokenizer is not None or self._settings.language == NONE:
            return []
        forms, chosen = self._forms, languages.by_script(self.language)
        evidence = detection.gather(forms, self._uses).values()
        total = sum(each.uses.total() for each in evidence)
        in_use = [name for name in self.language.split("+") if name != NONE]
        sure, notes = [], []
        for each in sorted(evidence, key=lambda each: -each.uses.total()):
            names = chosen.get(each.script, [])
            if each.uses.total() < NOTABLE_SHARE * total:
                continue
            if self._detects and names:
                guessed = each.language() != names[0] and len(BY_SCRIPT[each.script]) > 1
                sure.append(names[0] + " (assumed)" * guessed)
            other = each.besides(names)
            if self._detects and not names and not other:
                notes.append(
                    f"There are no rules for the language of the {each.script} text, so its words are only "
                    "lower-cased: list its function words in stop_words, or set language."
                )
            if other:
                notes.append(
                    f"Some of the text looks {other.title()}, whose function words were kept: "
                    f"set language to {'+'.join([*in_use, other])} to drop them."
                )
        if sure:
            notes.insert(0, f"Detected the language: {', '.join(dict.fromkeys(sure))}.")
        sample = zip(forms[::SAMPLING], self._uses[::SAMPLING].tolist(), strict=True)
        unspaced = SAMPLING * sum(n for form, n in sample if _UNSPACED(form))
        if unspaced > 5 * NOTABLE_SHARE * self._uses.sum():
            notes.append("Some of the text has no spaces, as Japanese and Thai do: it needs a tokenizer.")
        return notes

    def _identify(self, forms: list[str]) -> NDArray[np.int64]:
        """The places of some distinct forms in `_forms`. New ones are added in the order given."""
        first = len(self._forms)
        hashes = np.fromiter(map(hash, forms), np.int64, len(forms))
        # Python hashes a string's bytes, so "ab" and the one character U+6261 differ only in length.
        hashes += np.fromiter(map(len, forms), np.int64, len(forms))
        order = hashes.argsort()
        hashes = hashes[order]
        if not first:
            self._forms, self._hashes, self._owners = list(forms), hashes, order
            return np.arange(len(forms))
        places = self._hashes.searchsorted(hashes)
        unknown = self._hashes.take(places, mode="clip") != hashes
        ids = np.empty(len(forms), np.int64)
        ids[order] = np.where(unknown, -1, self._owners.take(places, mode="clip"))
        is_new = ids < 0
        self._forms += compress(forms, is_new.tolist())
        ids[is_new] = np.arange(first, len(self._forms))
        self._hashes = np.insert(self._hashes, places[unknown], hashes[unknown])
        self._owners = np.insert(self._owners, places[unknown], ids[order[unknown]])
        return ids

    def _detect(self, forms: list[str], uses: NDArray[np.int32], found: Scan) -> None:
        known = set(self._detected)
        letters = {letter: fold(letter) for letter in set(map(itemgetter(0), forms))}
        scripts = {letter: script_of(plain) for letter, plain in letters.items() if plain.isalpha()}
        for script in (name for name in BY_SCRIPT if name not in self._detected and name in scripts.values()):
            initials = {letter for letter in scripts if scripts[letter] == script}
            members = list(map(initials.__contains__, map(itemgetter(0), forms)))
            evidence = detection.gather(list(compress(forms, members)), uses[members]).get(script)
            # Greek letters in a formula are not Greek text.
            if evidence and (script == HAN or max(map(len, evidence.uses)) > 1):
                self._detected[script] = evidence.uses.total(), evidence.choice(found)
        if self._detected.keys() - known:
            self._judge = Normaliser(self._settings.model_copy(update={"language": self.language})).judge_all
