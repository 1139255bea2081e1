"""Which of the ways a phrase or a name was written to show."""

import re
from collections.abc import Mapping
from functools import lru_cache

from artm_engine.text.russian import morphology as morphology
from artm_engine.text.spelling import fold

_RUSSIAN_WORDS = re.compile("[а-я]+(?:-[а-я]+)*").findall
_CYRILLIC = re.compile("[а-яА-Я]").search
# A word's readings: part of speech, case and number, the likeliest first.
Readings = list[tuple[str, str, str]]
MODIFIERS = "ADJF", "PRTF"
# A form this much rarer than the usual one is likely to be two words that merely met.
MIN_SHARE = 0.03
NO, MAYBE, SURELY = range(3)


def headword(uses: Mapping[str, int]) -> str:
    """The most used spelling. A Russian noun phrase is in the nominative, if people write it so."""
    usual, *others = sorted(uses, key=lambda spelling: (-uses[spelling], spelling))
    words = _RUSSIAN_WORDS(fold(usual)) if others and _CYRILLIC(usual) else []
    if not words or _readings(words[0])[0][0] not in ("NOUN", *MODIFIERS):
        return usual
    if _nominative(usual) == SURELY:
        return usual
    best = max([usual, *(each for each in others if uses[each] >= MIN_SHARE * uses[usual])], key=_nominative)
    # The nominative often opens a sentence, which says nothing about its capital.
    return best[0].lower() + best[1:] if usual[0].islower() and best[1:2].islower() else best


def _nominative(spelling: str) -> int:
    """Whether the first noun and the adjectives before it are nominative."""
    numbers = {"sing", "plur"}
    agreeing = False
    for word in _RUSSIAN_WORDS(fold(spelling)):
        readings = _readings(word)
        if readings[0][0] in MODIFIERS:
            numbers &= {number for _, case, number in readings if case == "nomn"}
            agreeing = True
            continue
        fitting = numbers & {number for part, case, number in readings if part == "NOUN" and case == "nomn"}
        if not fitting:
            return NO
        # Alone, a plural such as "точки" is as likely to be a singular genitive.
        singular_too = any(number == "sing" and case == "gent" for _, case, number in readings)
        return SURELY if agreeing or not singular_too or "sing" in fitting else MAYBE
    return SURELY if agreeing and numbers else NO


@lru_cache(maxsize=1 << 16)
def _readings(word: str) -> Readings:
    # As plain strings, since pymorphy3's own check every comparison against a list of grammemes.
    return [(str(tag.POS), str(tag.case), str(tag.number)) for _, tag, *_ in morphology().parse(word)]
