"""Counting phrases, n-grams and pieces of words, beside or in place of the words themselves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch, Derived, TokenOrder, side_by_side
from artm_engine.corpus.building.boilerplate import Boilerplate
from artm_engine.corpus.kernels import merge_repeats
from artm_engine.corpus.phrases.gram_matching import Matches
from artm_engine.corpus.phrases.phrasebook import LISTED_WORTH, Phrasebook
from artm_engine.corpus.phrases.running_text import RunningText, running_texts
from artm_engine.corpus.tokens import Terms, Tokens
from artm_engine.text.phrase_keys import Gram, length_of, token_of
from artm_engine.text.phrase_settings import CHARACTER_MODALITY, ngram_modality, phrase_modality
from artm_engine.text.settings import TextSettings

# Marks the two ends of a word among its pieces.
EDGE = "_"


@dataclass(frozen=True)
class Enriched:
    """`phrases` are the term ids of the phrases, and `listed` those of the user's own."""

    tokens: Tokens
    book: Phrasebook = field(default_factory=Phrasebook)
    phrases: Sequence[int] = ()
    listed: Sequence[int] = ()

    def spare_phrases(self, rare: NDArray[np.bool_], common: NDArray[np.bool_]) -> None:
        """A phrase has taken its words' places, so to drop it as rare would lose them."""
        rare[list(self.phrases)] = common[list(self.listed)] = False


def enrich(
    tokens: Tokens,
    settings: TextSettings,
    boilerplate: Boilerplate,
    phrasebook: Callable[[list[RunningText]], Phrasebook],
    *,
    normalised: bool,
) -> Enriched:
    """Take out the boilerplate and add what the settings ask for. Training and new text both come here."""
    if settings.needs_order:
        texts = running_texts(tokens, settings, boilerplate, normalised=normalised)
        result = _with_phrases(tokens, texts, phrasebook(texts))
    else:
        result = Enriched(boilerplate.remove(tokens))
    if settings.char_ngrams:
        result = replace(result, tokens=_with_characters(result.tokens, settings.char_ngrams))
    return result


def _with_phrases(tokens: Tokens, texts: list[RunningText], book: Phrasebook) -> Enriched:
    """The terms of the text and then the phrasebook's. The batches are counted on demand."""
    added, books = _AddedTerms(tokens.terms), [book, *(book.of_language(text.language) for text in texts[1:])]
    languages = [_PhraseCounts(added, *pair) for pair in zip(texts, books, strict=True)]
    terms, is_text = added.terms(), np.any([text.is_main for text in texts], axis=0)

    def count(number: int) -> Batch:
        batch = tokens.batches[number]
        rest = Batch(
            batch.indptr, np.where(is_text.take(batch.words), np.int32(-1), batch.words), batch.counts
        )
        words, *parts = chain.from_iterable(each.parts(number) for each in languages)
        whole = reduce(side_by_side, [words, rest, *parts])
        return Batch(*merge_repeats(whole.indptr, whole.words, whole.counts, len(terms.tokens)), words.order)

    phrases = [term for each in languages for term in each.phrases.tolist()]
    listed = [term for each in languages for term in each.listed.tolist()]
    return Enriched(Tokens(terms, Derived(range(len(tokens.batches)), count)), book, phrases, listed)


class _PhraseCounts:
    """Counts one language's text again, with a phrasebook's terms, which it adds to `added`."""

    def __init__(self, added: "_AddedTerms", text: RunningText, book: Phrasebook) -> None:
        self._text, self._apart = text, text.settings.phrase_modalities
        phrases, ngrams = (list(filter(text.possible, grams)) for grams in (book.phrases, book.ngrams))
        place = phrase_modality if self._apart else lambda _: text.modality
        self.phrases = added.grams(phrases, place, book.phrase_labels)
        self._ngrams = added.grams(ngrams, ngram_modality, book.ngram_labels)
        self._worth = np.array([book.phrases[gram] for gram in phrases], np.int64)
        self.listed = self.phrases[self._worth >= LISTED_WORTH]
        self._phrase_matcher, self._ngram_matcher = text.matcher(phrases), text.matcher(ngrams)

    def parts(self, number: int) -> list[Batch]:
        """A batch's words in order, and then whatever is counted beside them."""
        stream, order, parts = self._text.stream(number), self._text.words(number), []
        if len(self._ngrams):
            parts.append(_rows(order, self._ngram_matcher.every(stream), self._ngrams))
        found = self._phrase_matcher.best(stream, self._worth)
        if self._apart:
            parts.append(_rows(order, found, self.phrases))
        else:
            order = _joined(order, found, self.phrases)
        order = order.where(order.words >= 0)
        return [Batch(order.indptr, order.words, np.ones(len(order.words), np.float32), order), *parts]


def _with_characters(tokens: Tokens, size: int) -> Tokens:
    """Add the pieces of the main modality's tokens. A word too short to cut is one piece."""
    added, main = _AddedTerms(tokens.terms), tokens.terms.names.index(tokens.terms.main)
    pieces: list[int] = []
    bounds = [0]
    for modality, token in zip(tokens.terms.modality, tokens.terms.tokens, strict=True):
        for word in token.split() if modality == main else ():
            marked = EDGE + word + EDGE
            cuts = range(max(len(marked) - size, 0) + 1)
            pieces += [added.number(CHARACTER_MODALITY, marked[i : i + size]) for i in cuts]
        bounds.append(len(pieces))
    terms = added.terms()
    # A row for each term, so that taking the rows of a batch's words gives its pieces.
    table = Batch(np.array(bounds), np.array(pieces, np.int32), np.ones(len(pieces), np.float32))

    def count(batch: Batch) -> Batch:
        rows = table.take(batch.words)
        cut = Batch(rows.indptr[batch.indptr], rows.words, batch.counts.repeat(np.diff(rows.indptr)))
        whole = side_by_side(batch, cut)
        return Batch(*merge_repeats(whole.indptr, whole.words, whole.counts, len(terms.tokens)), batch.order)

    return Tokens(terms, Derived(tokens.batches, count))


class _AddedTerms:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._labels: list[str] = []
        self._new: list[tuple[str, str]] = []
        # A ready-made token may be a phrase already.
        self._numbers = {
            (terms.names[terms.modality[i]], token): i for i, token in enumerate(terms.tokens) if " " in token
        }

    def number(self, modality: str, token: str, label: str | None = None) -> int:
        key = modality, token
        if key not in self._numbers:
            self._numbers[key] = len(self._terms.tokens) + len(self._new)
            self._new.append(key)
            self._labels.append(label or token)
        return self._numbers[key]

    def grams(
        self, grams: list[Gram], modality: Callable[[int], str], labels: dict[Gram, str]
    ) -> NDArray[np.int32]:
        numbers = [self.number(modality(length_of(gram)), token_of(gram), labels.get(gram)) for gram in grams]
        return np.array(numbers, np.int32)

    def terms(self) -> Terms:
        old = self._terms
        names = old.names + sorted({name for name, _ in self._new} - set(old.names))
        return replace(
            old,
            names=names,
            modality=old.modality + [names.index(name) for name, _ in self._new],
            tokens=[*old.tokens, *(token for _, token in self._new)],
            labels=[*old.labels, *self._labels],
        )


def _rows(order: TokenOrder, found: Matches, terms: NDArray[np.int32]) -> Batch:
    ones = np.ones(len(found.grams), np.float32)
    return Batch(found.starts.searchsorted(order.indptr), terms.take(found.grams), ones)


def _joined(order: TokenOrder, found: Matches, terms: NDArray[np.int32]) -> TokenOrder:
    """Each match as one token, at the place of its first word; its other words become negative."""
    inside = np.zeros(len(order.words) + 1, np.int8)
    inside[found.starts + 1] = 1
    inside[found.ends] = -1
    words = np.where(inside[:-1].cumsum(dtype=np.int8), np.int32(-1), order.words)
    words[found.starts] = terms.take(found.grams)
    if order.ends is None:
        return replace(order, words=words)
    ends = order.ends.copy()
    ends[found.starts] = order.ends[found.ends - 1]
    return replace(order, words=words, ends=ends)
