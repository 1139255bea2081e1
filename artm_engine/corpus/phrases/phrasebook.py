"""The phrases and n-grams that a corpus counts, which a model keeps in order to count them in new text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.phrases.frequent_grams import WORD, Stream, count_grams
from artm_engine.corpus.phrases.gram_tree import spell
from artm_engine.corpus.phrases.running_text import RunningText
from artm_engine.corpus.phrases.topmine import mine
from artm_engine.text.documents import counted, listing
from artm_engine.text.phrase_keys import Gram, Keys, length_of, listed_phrases
from artm_engine.text.settings import TextSettings

MAX_NGRAMS = 100_000
# Merging goes past the longest phrase wanted, so that a longer formula is dropped whole and not kept cut.
OVERSHOOT = 2
# Where phrases overlap, those that join more words win, and then the more frequent. A user's own beat all.
JOIN_WORTH, LISTED_WORTH = 1 << 10, 1 << 20


@dataclass(frozen=True)
class Phrasebook:
    """`phrases` gives each one's worth. The labels are known only while a vocabulary is being chosen.

    It is the main language's, and `others` has the books of the rest, by their names.
    """

    phrases: dict[Gram, int] = field(default_factory=dict)
    ngrams: list[Gram] = field(default_factory=list)
    phrase_labels: dict[Gram, str] = field(default_factory=dict)
    ngram_labels: dict[Gram, str] = field(default_factory=dict)
    others: dict[str, Phrasebook] = field(default_factory=dict)

    def of_language(self, name: str) -> Phrasebook:
        return self.others.get(name) or Phrasebook()

    def state(self) -> dict[str, Any]:
        others = {name: book.state() for name, book in self.others.items()}
        own = {"phrases": list(self.phrases.items()), "ngrams": self.ngrams}
        return own | {"others": others} if others else own

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Phrasebook:
        phrases = {_gram(keys): int(worth) for keys, worth in state["phrases"]}
        others = {name: cls.from_state(own) for name, own in dict(state.get("others", ())).items()}
        return cls(phrases, list(map(_gram, state["ngrams"])), others=others)


class _Found(NamedTuple):
    """One language's phrases, the listed ones that are a single word or absent, and a note of the rest."""

    book: Phrasebook
    single: list[str]
    absent: list[str]
    note: str


def learn(texts: list[RunningText], min_dfs: list[int], notes: list[str]) -> Phrasebook:
    """Find what each language's settings ask for, leaving out any that its text has no place for."""
    found = {
        text.language: _phrases(text, min_df)
        for text, min_df in zip(texts, min_dfs, strict=True)
        if text.settings.has_phrases
    }
    main = found.pop(texts[0].language, _Found(Phrasebook(), [], [], ""))
    if single := main.single:
        notes.append(f"Ignored {counted(len(single), 'listed phrase')} of one word: {listing(single, 5)}.")
    elsewhere = [{*each.single, *each.absent} for each in found.values()]
    if absent := [phrase for phrase in main.absent if all(phrase in lacking for lacking in elsewhere)]:
        notes.append(f"Did not find {counted(len(absent), 'listed phrase')}: {listing(absent, 5)}.")
    if main.note:
        notes += [main.note, *(f"{name}: {each.note}" for name, each in found.items())]
    n = texts[0].settings.ngrams
    labels = _ngrams(texts[0], n, min_dfs[0]) if n else {}
    others = {name: each.book for name, each in found.items() if each.book.phrases}
    return replace(main.book, ngrams=list(labels), ngram_labels=labels, others=others)


def collocations(
    streams: Iterable[Stream], roles: NDArray[np.uint8], settings: TextSettings, min_df: int
) -> dict[tuple[int, ...], int]:
    """TopMine's phrases of the length wanted, with their uses."""
    mined = mine(
        streams,
        roles,
        max_words=settings.phrase_length + OVERSHOOT,
        significance=settings.phrase_significance,
        strength=settings.phrase_strength,
        min_documents=min_df,
    )
    is_word = (roles == WORD).tolist()
    return {gram: n for gram, n in mined.items() if sum(is_word[s] for s in gram) <= settings.phrase_length}


def _phrases(text: RunningText, min_df: int) -> _Found:
    settings, worth, note = text.settings, dict[Gram, int](), ""
    if settings.phrases:
        for symbols, uses in collocations(text, text.roles, settings, min_df).items():
            gram = text.gram(symbols)
            worth[gram] = JOIN_WORTH * (length_of(gram) - 1) + (uses**4).bit_length()
    typed = listed_phrases(settings)
    listed = dict(zip(Keys(settings).grams(typed)[::-1], typed[::-1], strict=True))
    single = [listed.pop(gram) for gram in list(listed) if len(gram) < 2][::-1]
    worth |= {gram: LISTED_WORTH * len(gram) ** 2 for gram in filter(text.possible, listed)}

    grams, values = list(worth), np.array(list(worth.values()), np.int64)
    matcher = text.matcher(grams)
    found = text.labels(matcher.best(stream, values) for stream in text)
    labels = {grams[k]: listed.get(grams[k], label) for k, label in found.items()}
    absent = [phrase for gram, phrase in listed.items() if gram not in labels][::-1]
    if settings.phrases:
        new = [gram for gram in sorted(grams, key=lambda gram: -(worth[gram] % JOIN_WORTH)) if gram in labels]
        new = [gram for gram in new if gram not in listed]
        note = (
            f"Found {counted(len(new), 'collocation')}, such as {listing(labels[gram] for gram in new[:5])}."
            if new
            else "Found no collocations; a small collection needs a lower phrase_significance."
        )
    book = Phrasebook({gram: worth[gram] for gram in grams if gram in labels}, phrase_labels=labels)
    return _Found(book, single, absent, note)


def _ngrams(text: RunningText, max_words: int, min_df: int) -> dict[Gram, str]:
    """For each n, the n-grams that are in the most documents."""
    counts, n_symbols = count_grams(text, text.roles, max_words, min_df), len(text.roles)
    is_whole = text.roles[counts.keys.astype(np.int32)] == WORD
    entries = np.flatnonzero(
        is_whole & (counts.counts[n_symbols:] >= counts.support) & (counts.documents >= min_df)
    )
    entries = entries[np.argsort(-counts.documents[entries], kind="stable")]
    grams, taken = [], Counter[int]()
    for gram in map(text.gram, spell(counts.keys, entries, n_symbols)):
        taken[length := length_of(gram)] += 1
        if taken[length] <= MAX_NGRAMS:
            grams.append(gram)
    labels = text.labels(map(text.matcher(grams).every, text))
    return {gram: labels[k] for k, gram in enumerate(grams)}


def _gram(keys: list[Any]) -> Gram:
    if len(keys) < 2:
        raise ValueError("a phrase has fewer than two words")
    return tuple(map(str, keys))
