"""Each topic's name: the user's, one that was kept, or one made from its words and phrases."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count
from weakref import WeakKeyDictionary

import numpy as np

from artm_engine.em.state import State
from artm_engine.models.fitted import Fitted
from artm_engine.models.names.roster import Name, Roster
from artm_engine.models.names.terms import Term, leading_tokens, topic_terms

TERMS_IN_NAME = 3
LONGEST = 42
"""Characters past which a name does without its third term."""
USED_WORTH = 0.5
"""For a term that a larger topic has in its name."""

_made: WeakKeyDictionary[State, tuple[Roster, list[Name]]] = WeakKeyDictionary()


def topic_names(fitted: Fitted) -> list[str]:
    """A name for each column, no two alike."""
    return [name.text for name in _names(fitted)]


def with_kept_names(fitted: Fitted) -> Fitted:
    """The same fit, whose topics will keep their present names for as long as they keep their subjects."""
    roster = fitted.roster
    made = {topic: name for topic, name in zip(roster.ids, _names(fitted), strict=True) if name.tokens}
    return replace(fitted, roster=replace(roster, kept_names=roster.kept_names | made))


def _names(fitted: Fitted) -> list[Name]:
    state = fitted.delivered
    if state not in _made or _made[state][0] is not fitted.roster:
        _made[state] = fitted.roster, _choose(fitted)
    return _made[state][1]


def _choose(fitted: Fitted) -> list[Name]:
    """The user's names come first, then the kept ones, then new ones for the topics from largest to least."""
    roster, state = fitted.roster, fitted.state
    prefix = "" if fitted.encoder.vocabulary.named else "columns "
    names = {t: Name(roster.names[topic], ()) for t, topic in enumerate(roster.ids) if topic in roster.names}
    taken, used = {_key(name.text) for name in names.values()}, set[str]()

    def give(t: int, name: Name) -> bool:
        if free := _key(name.text.removeprefix(prefix)) not in taken:
            names[t] = name
            taken.add(_key(name.text.removeprefix(prefix)))
            used.update(name.tokens)
        return free

    leading = leading_tokens(fitted) if roster.kept_names else []
    for t, topic in enumerate(roster.ids):
        if t not in names and (kept := roster.kept_names.get(topic)) and _still_fits(kept, leading[t]):
            give(t, kept)
    terms = topic_terms(fitted) if len(names) < state.width else []
    for t in np.lexsort((-state.shares, np.arange(state.width) >= state.n_topics)).tolist():
        if t not in names:
            any(give(t, name) for name in _offers(terms[t], used, prefix, roster.ids[t]))
    return [names[t] for t in range(state.width)]


def _offers(terms: list[Term], used: Collection[str], prefix: str, topic: int) -> Iterator[Name]:
    """The best name, then the same with other last terms, and at last with a number."""
    ranked = sorted(terms, key=lambda term: -term.worth * (USED_WORTH if term.tokens[0] in used else 1))
    # A phrase may be about a corner of the topic, so the name starts with its best word, alone or not.
    head = next((term.tokens[0] for term in ranked if len(term.tokens) == 1), None)
    chosen = [term for term in ranked if head in term.tokens][:1]
    best = None
    for term in ranked:
        if any(map(term.repeats, chosen)):
            continue
        if len(chosen) < TERMS_IN_NAME - 1:
            chosen.append(term)
            continue
        name = _joined([*chosen, term], prefix)
        if best is None:
            yield (best := name if len(name.text) <= LONGEST else _joined(chosen, prefix))
        yield name
    if best is None:
        yield (best := _joined(chosen, prefix) if chosen else Name("(dead)", ()))
    yield from (Name(f"{best.text} #{number}", best.tokens) for number in count(topic))


def _joined(terms: list[Term], prefix: str) -> Name:
    text = ", ".join(" ".join(term.text.split()) for term in terms)
    return Name(prefix + text, tuple(token for term in terms for token in term.tokens))


def _key(text: str) -> frozenset[str]:
    """Names that differ only in order or letter case are alike."""
    return frozenset(text.casefold().split(", "))


def _still_fits(name: Name, leading: set[str]) -> bool:
    return 2 * sum(token in leading for token in name.tokens) >= len(name.tokens)
