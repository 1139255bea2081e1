"""Russian lemmas: the one that pymorphy3 ranks first, found without making and ranking all the others."""

import re
from functools import cache, lru_cache, partial
from typing import Any

_RUSSIAN = re.compile("[а-я][а-я-]*").fullmatch


@lru_cache(maxsize=1 << 18)
def lemma(form: str) -> str:
    """For a form in lower case with е for ё. One that is not Russian is given back."""
    if not _RUSSIAN(form):
        return form
    analyser = morphology()
    readings = analyser.dictionary.words.similar_item_values(form, analyser.char_substitutes)
    if not readings:
        return _guess(form).replace("ё", "е")
    places = readings[0] if len(readings) == 1 else [place for some in readings for place in some]
    start, end, prefix, suffix = change = _change(places[0])
    for place in places[1:]:
        if _change(place) != change:
            odds = _odds(form)
            best = max(places, key=partial(_odds_of, odds, form)) if odds else places[0]
            start, end, prefix, suffix = _change(best)
            break
    return prefix + form[start:end] + suffix


def _guess(form: str) -> str:
    if "-" not in form and not _odds(form):
        # With no corpus counts to rank them, the first reading of the first guesser is the winner.
        for guesser in _guessers():
            if readings := guesser.parse(form, form, set()):
                return str(readings[0][2])
        return form
    return str(morphology().parse(form)[0][2])


def _odds(form: str) -> dict[str, int]:
    """How often the corpus has each `form:tag`."""
    return dict(morphology().prob_estimator.p_t_given_w.items(f"{form}:"))


def _odds_of(odds: dict[str, int], form: str, place: tuple[int, int]) -> int:
    return odds.get(f"{form}:{_tag(place)}", 0)


@cache
def _change(place: tuple[int, int]) -> tuple[int, int | None, str, str]:
    """What to cut from a form at this place of a paradigm, and what to add, to get its lemma."""
    dictionary, (number, index) = morphology().dictionary, place
    # A paradigm lists its forms' suffixes, then their tags, then their prefixes.
    paradigm = dictionary.paradigms[number]
    suffix, new_suffix = (dictionary.suffixes[paradigm[i]] for i in (index, 0))
    prefix, new_prefix = (
        dictionary.paradigm_prefixes[paradigm[len(paradigm) // 3 * 2 + i]] for i in (index, 0)
    )
    return len(prefix), -len(suffix) or None, new_prefix, new_suffix.replace("ё", "е")


@cache
def _tag(place: tuple[int, int]) -> str:
    return str(morphology().dictionary.build_tag_info(*place))


@cache
def _guessers() -> list[Any]:
    from pymorphy3 import units
    from pymorphy3.lang.ru import KNOWN_PREFIXES

    guessers = [
        units.KnownPrefixAnalyzer(known_prefixes=KNOWN_PREFIXES),
        units.UnknownPrefixAnalyzer(),
        units.KnownSuffixAnalyzer(),
    ]
    for guesser in guessers:
        guesser.init(morphology())
    return guessers


@cache
def morphology() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer(result_type=None)
