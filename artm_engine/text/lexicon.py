"""The written forms met in one pass over an input: their tokens, their labels, and why some are dropped."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from artm_engine.text import detection, languages
from artm_engine.text.languages import AUTO, BY_SCRIPT, HAN, NONE, script_of
from artm_engine.text.normaliser import REASONS, Verdict, Verdicts, columns, normaliser
from artm_engine.text.scanning.codes import CodeTable, codes_of
from artm_engine.text.scanning.forms import Forms
from artm_engine.text.scanning.scanner import Scan
from artm_engine.text.scanning.shapes import Strings, as_array
from artm_engine.text.settings import TextSettings
from artm_engine.text.spelling import fold
from artm_engine.text.tokenizers import split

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
        self.split: Callable[[list[str]], Scan] = partial(split, tokenizer=settings.tokenizer)
        self.tokens: list[str] = []
        self._settings = settings
        self._judge = partial(columns, judge) if judge else normaliser(settings).judge_all
        self._detects = judge is None and settings.language == AUTO and settings.tokenizer is None
        # For each script met, the uses that decided it, and its language if there are rules for that.
        self._detected: dict[str, tuple[int, str | None]] = {}
        self._skipped = Counter[str]()
        self.forms: list[str] = []
        self._form_table, self._token_table = CodeTable(), CodeTable()
        # For each form. A dropped one has no spelling, and its reason's place in REASONS, inverted, as token.
        self._spellings = [as_array([])]
        self.token_of = np.zeros(0, np.int32)
        self._uses = np.zeros(0, np.int64)

    def number(self, found: Scan) -> NDArray[np.int32]:
        """The place in `tokens` of each of the scan's forms; negative for one that is dropped."""
        places = self.place(found)
        return self.token_of[places]

    def place(self, found: Scan) -> NDArray[np.int32]:
        """The place in `forms` and `token_of` of each of the scan's forms. New ones are added."""
        places, firsts = self._form_table.number(found.distinct.codes)
        forms = found.distinct if len(firsts) == len(places) else found.distinct.take(firsts)
        if self._detects:
            self._detect(forms, found.uses[firsts], found)
        verdicts = self._judge(forms)
        self.forms += forms.strings
        self._spellings.append(verdicts.spellings)
        self.token_of = np.concatenate([self.token_of, self._numbered(verdicts)])
        self._uses = np.concatenate([self._uses, np.zeros(len(forms), np.int64)])
        self._uses[places] += found.uses
        self._skipped.update(found.skipped)
        return places

    @property
    def language(self) -> str:
        """The setting, with what was detected in place of `auto`."""
        if not self._detects:
            return self._settings.language
        ranked = sorted(self._detected.values(), key=itemgetter(0), reverse=True)
        return "+".join(dict.fromkeys(language for _, language in ranked if language)) or NONE

    def labels(self) -> list[str]:
        """Each token's most used spelling, in capitals if it is mostly written so, as AI and C++ are."""
        kept = np.flatnonzero(self.token_of >= 0)
        owners, uses = self.token_of[kept], self._uses[kept]
        # Most tokens have one form with over half of their uses, and then its spelling has won.
        leading = kept[2 * uses > np.bincount(owners, uses)[owners]]
        winners = np.full(len(self.tokens), -1)
        winners[self.token_of[leading]] = leading
        open_forms = kept[winners[owners] < 0]
        forms, spellings = as_array(self.forms), np.concatenate(self._spellings)
        winners[winners < 0] = self._most_used(open_forms, spellings)
        labels: list[str] = spellings[winners].tolist()
        changed = leading[forms[leading] != spellings[leading]]
        marked = changed[[not form[1:].islower() for form in forms[changed].tolist()]]
        # Capitals say nothing in a collection that is typed in them.
        if self._uses[marked].sum() < max(MIN_SHOUTED, uses.sum() / 2):
            for form, token in zip(forms[marked].tolist(), self.token_of[marked].tolist(), strict=True):
                if form.lower() == labels[token]:
                    labels[token] = form
        return labels

    def _most_used(self, forms: NDArray[np.int64], spellings: Strings) -> NDArray[np.int64]:
        """For each of these forms' tokens in order, the first form of its most used spelling."""
        owners = self.token_of[forms]
        hashes = map(hash, spellings[forms].tolist())
        keys = np.fromiter(hashes, np.int64, len(forms)) + owners
        _, first, spelling = np.unique(keys, return_index=True, return_inverse=True)
        ranked = first[np.lexsort((first, -np.bincount(spelling, self._uses[forms]), owners[first]))]
        return forms[ranked[np.diff(owners[ranked], prepend=-1) > 0]]

    def dropped(self) -> dict[str, Dropped]:
        """What the rules left out, by reason."""
        forms, found = self.forms, dict[str, Dropped]()
        for place, reason in enumerate(REASONS):
            members = np.flatnonzero(self.token_of == ~place)
            if len(members):
                commonest = members[detection.most_used(self._uses[members], 3 * EXAMPLES)]
                examples = list(dict.fromkeys(fold(forms[i])[:30] for i in commonest.tolist()))
                found[reason] = Dropped(count=int(self._uses[members].sum()), examples=examples[:EXAMPLES])
        return found | {reason: Dropped(count=n, examples=[]) for reason, n in self._skipped.items() if n}

    def notes(self) -> list[str]:
        """The languages that were detected, and any that the rules in use do not suit."""
        if self._settings.tokenizer is not None or self._settings.language == NONE:
            return []
        forms, chosen = self.forms, languages.by_script(self.language)
        evidence = detection.gather(forms, self._uses).values()
        total = sum(each.total for each in evidence)
        in_use = [name for name in self.language.split("+") if name != NONE]
        sure, notes = [], []
        for each in sorted(evidence, key=lambda each: -each.total):
            names = chosen.get(each.script, [])
            if each.total < NOTABLE_SHARE * total:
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

    def _numbered(self, verdicts: Verdicts) -> NDArray[np.int32]:
        """Each token's place in `tokens`, where new ones are added. A reason stays as it is."""
        numbers, is_token = verdicts.reasons, verdicts.reasons == 0
        tokens = verdicts.tokens[is_token]
        numbers[is_token], firsts = self._token_table.number(codes_of(tokens.tolist()))
        self.tokens += tokens[firsts].tolist()
        return numbers

    def _detect(self, forms: Forms, uses: NDArray[np.int32], found: Scan) -> None:
        known, initials = set(self._detected), forms.initials.view(np.uint32)
        letters = {point: fold(chr(point)) for point in np.bincount(initials).nonzero()[0].tolist()}
        scripts = {point: script_of(plain) for point, plain in letters.items() if plain.isalpha()}
        for script in (name for name in BY_SCRIPT if name not in self._detected and name in scripts.values()):
            members = np.flatnonzero(np.isin(initials, [each for each in scripts if scripts[each] == script]))
            usual = members[detection.most_used(uses[members], detection.COMMONEST)].astype(np.int32)
            evidence = detection.gather(forms.take(usual).strings, uses[usual]).get(script)
            # Greek letters in a formula are not Greek text.
            if evidence and (script == HAN or any(len(word) > 1 for word in evidence.uses)):
                self._detected[script] = evidence.total, evidence.choice(found)
        if self._detected.keys() - known:
            self._judge = normaliser(self._settings.model_copy(update={"language": self.language})).judge_all
