"""Finding the words of a vocabulary among the terms of other documents."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.building.boilerplate import Boilerplate
from artm_engine.corpus.columns.base import beside
from artm_engine.corpus.languages.matching import by_language
from artm_engine.corpus.phrases.enrichment import enrich
from artm_engine.corpus.spill import spilled
from artm_engine.corpus.tokens import Terms, Tokens
from artm_engine.errors import InputError
from artm_engine.text.cells import find
from artm_engine.text.settings import TextSettings

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.corpus import Corpus
    from artm_engine.corpus.encoder import Encoder


class Matched(NamedTuple):
    """Documents as a model counts them, before the words that it lacks are dropped."""

    tokens: Tokens
    names: list[str]
    """What the model calls each modality of the terms."""
    ids: NDArray[np.int32]
    """Each term's word, or −1."""
    alike: bool
    """Whether the terms were normalised as the model's words were."""


def match(encoder: Encoder, X: Corpus) -> Matched:
    encoder.require_words()
    tokens, theirs = X.unfiltered, X.encoder
    terms, batches = (tokens.terms, tokens.batches) if tokens else (Terms.of(X.vocabulary), X.batches)
    raw = terms.language is not None if tokens else theirs.from_text
    if raw:
        _require_the_text(encoder, terms, theirs.text_settings)
    alike = raw == theirs.from_text == encoder.from_text
    alike &= theirs.text_settings.language == encoder.text_settings.language
    alike &= theirs.text_settings.tokenizer == encoder.text_settings.tokenizer
    return with_columns(encoder, match_terms(encoder, batches, terms, raw, alike), lambda: X.documents)


def match_terms(
    encoder: Encoder,
    batches: Sequence[Batch],
    terms: Terms,
    raw: bool,
    alike: bool,
    *,
    normalised: bool = False,
) -> Matched:
    """The batches are over `terms`, which came from `raw` text or were ready-made.

    Unless they were normalised `alike`, words are matched by label. `normalised` is as in `RunningText`.
    """
    boilerplate, book = encoder.boilerplate if raw else Boilerplate(), encoder.phrasebook
    tokens = enrich(
        Tokens(terms, batches), encoder.text_settings, boilerplate, lambda _: book, normalised=normalised
    ).tokens
    terms = tokens.terms
    words, names = encoder.vocabulary, list(terms.names)
    if raw or (words.main not in names and terms.main not in words.modalities):
        names[names.index(terms.main)] = words.main
    if encoder.languages:
        terms, names = by_language(encoder, terms, names)
        tokens = replace(tokens, terms=terms)
    known = [words.ids.get(name, {}) for name in names]
    ids = list(map(dict.get, map(known.__getitem__, terms.modality), terms.tokens, repeat(-1)))
    if not alike:
        for term, (m, label) in enumerate(zip(terms.modality, terms.labels, strict=True)):
            if names[m] == words.main and (w := encoder.word_id(label)) is not None:
                ids[term] = w
    return Matched(tokens, names, np.array(ids, np.int32), alike)


def with_columns(encoder: Encoder, matched: Matched, documents: Callable[[], pl.DataFrame]) -> Matched:
    """A column that the documents have takes the place of any modality that was read under its name."""
    for column in encoder.columns:
        if (values := find(documents(), column.column)) is None:
            continue
        counted, terms, name = column.count(values), matched.tokens.terms, column.column
        known, kept = encoder.vocabulary.ids[name], np.array([each != name for each in matched.names])
        grown = replace(
            terms,
            names=[*terms.names, name],
            modality=terms.modality + [len(terms.names)] * len(counted.tokens),
            tokens=[*terms.tokens, *counted.tokens],
            labels=[*terms.labels, *counted.labels],
        )
        own = [known.get(token, -1) for token in counted.tokens]
        matched = Matched(
            Tokens(grown, spilled(beside(matched.tokens.batches, counted.batch, len(terms.tokens)))),
            [*("" if each == name else each for each in matched.names), name],
            np.append(np.where(kept[terms.modality], matched.ids, -1), own).astype(np.int32),
            matched.alike,
        )
    return matched


def _require_the_text(encoder: Encoder, terms: Terms, theirs: TextSettings) -> None:
    """Another corpus of raw text may have kept too little of it."""
    ours = encoder.text_settings
    if (ours.needs_order and terms.forms is None) or ours.entities not in (None, theirs.entities):
        raise InputError(
            "this corpus was read without the model's phrases, ngrams or entities: "
            "give the texts themselves, or read them with model.encoder_.read(path)"
        )
