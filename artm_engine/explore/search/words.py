"""The words that are searched: all that the model's rules keep, in its vocabulary or not."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, filterfalse
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.building.counting import Counting
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.identity import hash_strings
from artm_engine.corpus.spill import spilled
from artm_engine.corpus.tokens import Terms, Tokens
from artm_engine.explore.collection import Chunks
from artm_engine.models.fitted import Fitted
from artm_engine.text.lexicon import Lexicon
from artm_engine.text.normaliser import UNKNOWN, Normaliser, Verdict
from artm_engine.text.readers.versions import DIVIDER
from artm_engine.text.spelling import fold

Keys = NDArray[np.uint64]

# Comes between a modality's name and its token.
SEPARATOR = "\x1f"
FORMS_REMEMBERED = 1 << 17


def keys_of(tokens: Iterable[str]) -> Keys:
    """A token is known by a hash, which needs no dictionary to be loaded and is the same in every segment."""
    return hash_strings(list(tokens))


class Found(NamedTuple):
    """Text d has the words `indptr[d]:indptr[d + 1]`; word i is `forms[order[i]]`, from `starts[i]`."""

    indptr: NDArray[np.int64]
    forms: list[str]
    keys: Keys
    """Each form's; 0 for one that is dropped."""
    uses: NDArray[np.int32]
    order: NDArray[np.int32]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]


@dataclass(frozen=True)
class Counts:
    """Documents over terms of their own. Only words, of the main modality or a language, are searched."""

    keys: Keys
    is_word: NDArray[np.bool_]
    names: Sequence[str]
    """A word's label, or another term's modality and token."""
    batches: Sequence[Batch]


class Analyser:
    """Reads queries and documents by one model's rules. A multilingual fit also gives translations."""

    def __init__(self, fitted: Fitted) -> None:
        encoder = self._encoder = fitted.encoder
        self._fitted = fitted
        self._languages = [encoder.of_language(name) for name in encoder.languages] or [encoder]
        self._normalisers = [Normaliser(each.text_settings) for each in self._languages]
        self._split = Lexicon(encoder.text_settings, self._judge).split
        self._remembered = [dict[str, int]() for _ in self._languages]

    def find(self, texts: list[str]) -> Found:
        if self._encoder.languages:
            return self._find_by_language(texts)
        scan = self._split(texts)
        keys = self._keys(scan.forms, 0)
        return Found(scan.indptr, scan.forms, keys, scan.uses, scan.form_ids, scan.starts, scan.ends)

    def translations(self, keys: Keys) -> tuple[NDArray[np.intp], Keys, NDArray[np.float64]]:
        """The likely translations of some words in order: those words' places, keys and probabilities."""
        sources, targets, probabilities = self._translations
        places = np.flatnonzero(np.isin(sources, keys))
        return keys.searchsorted(sources[places]), targets[places], probabilities[places]

    @property
    def translates(self) -> bool:
        return bool(self._encoder.languages)

    @cached_property
    def _translations(self) -> tuple[Keys, Keys, NDArray[np.float64]]:
        from artm_engine.models.languages.translations import Translations

        w, u, probabilities = Translations(self._fitted).likely()
        keys = keys_of(self._encoder.vocabulary.tokens)
        return keys[w], keys[u], probabilities

    def _find_by_language(self, texts: list[str]) -> Found:
        """A form is listed once for each language that it is met in."""
        parts = [text.split(DIVIDER) for text in texts]
        scan = self._split([part for own in parts for part in own])
        offsets = [np.cumsum([0, *(len(part) + len(DIVIDER) for part in own[:-1])]) for own in parts]
        sizes, n = np.diff(scan.indptr), len(self._languages)
        shift = np.concatenate([sizes[:0], *offsets]).astype(np.int32).repeat(sizes)
        codes = scan.form_ids.astype(np.int64) * n + self._encoder.identifier.of_texts(scan).repeat(sizes)
        used, order, uses = np.unique(codes, return_inverse=True, return_counts=True)
        forms = [scan.forms[i] for i in (used // n).tolist()]
        keys = np.zeros(len(forms), np.uint64)
        for language in range(n):
            own = used % n == language
            keys[own] = self._keys(list(compress(forms, own)), language)
        indptr = scan.indptr[np.cumsum([0, *map(len, parts)])]
        return Found(
            indptr,
            forms,
            keys,
            uses.astype(np.int32),
            order.astype(np.int32),
            scan.starts + shift,
            scan.ends + shift,
        )

    def count(self, corpus: Corpus, chunks: Chunks | None) -> Counts:
        """`chunks` is the input that the corpus was counted from, if that is at hand."""
        tokens, ours = corpus.unfiltered or Tokens(Terms.of(corpus.vocabulary), corpus.batches), self._encoder
        if chunks and tokens.terms.language and not ours.from_text:
            # A model of ready-made tokens has kept only the words that it knows of a raw text.
            counting = Counting(Lexicon(ours.text_settings, self._judge), ours.text_settings)
            batches = spilled(counting.batches(chunks()))
            tokens = Tokens(counting.terms(None), batches)
        terms = tokens.terms
        is_named = terms.language is None and ours.vocabulary.main in terms.names
        main = terms.names.index(ours.vocabulary.main if is_named else terms.main)
        modality, languages = np.array(terms.modality, np.int64), terms.languages or ours.languages
        is_word = np.isin(modality, [main, *(m for m, name in enumerate(terms.names) if name in languages)])
        names, keyed = list(terms.labels), list(terms.tokens)
        for term in np.flatnonzero(~is_word).tolist():
            names[term] = keyed[term] = terms.names[terms.modality[term]] + SEPARATOR + keyed[term]
        alike = ours.from_text and terms.language == ours.text_settings.language
        alike &= bool(terms.languages) == bool(ours.languages)
        if not alike and ours.vocabulary.named:
            words = np.flatnonzero(is_word).tolist()
            for term, language in zip(words, self._languages_of([names[i] for i in words]), strict=True):
                if not isinstance(word := self._judge(names[term], language), str):
                    keyed[term] = word[0]
        return Counts(keys_of(keyed), is_word, names, tokens.batches)

    def _languages_of(self, forms: list[str]) -> list[int]:
        if not self._encoder.languages:
            return [0] * len(forms)
        places: list[int] = self._encoder.identifier.evidence(forms).argmax(axis=0).tolist()
        return places

    def _judge(self, form: str, language: int | None = None) -> Verdict:
        if language is None:
            [language] = self._languages_of([form])
        verdict = self._languages[language].words.judge(form)
        if verdict != UNKNOWN:
            return verdict
        # Ready-made tokens were normalised in some unknown way, so a word that is not among them stays whole.
        verdict = self._normalisers[language].judge(form)
        return verdict if isinstance(verdict, str) else (fold(form), fold(form))

    def _keys(self, forms: list[str], language: int) -> Keys:
        known = self._remembered[language]
        if len(known) > FORMS_REMEMBERED:
            # A new dictionary, since other threads may be reading this one.
            known = self._remembered[language] = {}
        try:
            return np.fromiter(map(known.__getitem__, forms), np.uint64, len(forms))
        except KeyError:
            new = list(filterfalse(known.__contains__, forms))
            words = (self._judge(form, language) for form in new)
            keys = keys_of("" if isinstance(word, str) else word[0] for word in words)
            known.update(zip(new, keys.tolist(), strict=True))
            return np.fromiter(map(known.__getitem__, forms), np.uint64, len(forms))
