"""The phrases and n-grams that a corpus counts, which a model keeps in order to count them in new text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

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
    """`phrases` gives each one's worth. The labels are known only while a vocabulary is being chosen."""

    phrases: dict[Gram, int] = field(default_factory=dict)
    ngrams: list[Gram] = field(default_factory=list)
    phrase_labels: dict[Gram, str] = field(default_factory=dict)
    ngram_labels: dict[Gram, str] = field(default_factory=dict)

    def state(self) -> dict[str, Any]:
        return {"phrases": list(self.phrases.items()), "ngrams": self.ngrams}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Phrasebook:
        phrases = {_gram(keys): int(worth) for keys, worth in state["phrases"]}
        return cls(phrases, list(map(_gram, state["ngrams"])))


def learn(text: RunningText, settings: TextSettings, min_df: int, notes: list[str]) -> Phrasebook:
    """Find what the settings ask for, leaving out any that the text has no place for."""
    phrases, phrase_labels = _phrases(text, settings, min_df, notes) if settings.has_phrases else ({}, {})
    ngram_labels = _ngrams(text, settings.ngrams, min_df) if settings.ngrams else {}
    return Phrasebook(phrases, list(ngram_labels), phrase_labels, ngram_labels)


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


def _phrases(
    text: RunningText, settings: TextSettings, min_df: int, notes: list[str]
) -> tuple[dict[Gram, int], dict[Gram, str]]:
    worth: dict[Gram, int] = {}
    if settings.phrases:
        for symbols, uses in collocations(text, text.roles, settings, min_df).items():
            gram = text.gram(symbols)
            worth[gram] = JOIN_WORTH * (length_of(gram) - 1) + (uses**4).bit_length()
    typed = listed_phrases(settings)
    listed = dict(zip(Keys(settings).grams(typed)[::-1], typed[::-1], strict=True))
    if single := [listed.pop(gram) for gram in list(listed) if len(gram) < 2][::-1]:
        notes.append(f"Ignored {counted(len(single), 'listed phrase')} of one word: {listing(single, 5)}.")
    worth |= {gram: LISTED_WORTH * len(gram) ** 2 for gram in filter(text.possible, listed)}

    grams, values = list(worth), np.array(list(worth.values()), np.int64)
    matcher = text.matcher(grams)
    found = text.labels(matcher.best(stream, values) for stream in text)
    labels = {grams[k]: listed.get(grams[k], label) for k, label in found.items()}
    if absent := [phrase for gram, phrase in listed.items() if gram not in labels][::-1]:
        notes.append(f"Did not find {counted(len(absent), 'listed phrase')}: {listing(absent, 5)}.")
    if settings.phrases:
        new = [gram for gram in sorted(grams, key=lambda gram: -(worth[gram] % JOIN_WORTH)) if gram in labels]
        new = [gram for gram in new if gram not in listed]
        notes.append(
            f"Found {counted(len(new), 'collocation')}, such as {listing(labels[gram] for gram in new[:5])}."
            if new
            else "Found no collocations; a small collection needs a lower phrase_significance."
        )
    return {gram: worth[gram] for gram in grams if gram in labels}, labels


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
