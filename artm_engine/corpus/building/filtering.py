"""Choosing the vocabulary among the terms of an input."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch, regroup
from artm_engine.corpus.building.boilerplate import Boilerplate, find_boilerplate
from artm_engine.corpus.building.frequencies import (
    Frequencies,
    document_frequencies,
    each_batch,
    usual_min_df,
)
from artm_engine.corpus.building.limits import apply_limits
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.languages.language import Language
from artm_engine.corpus.languages.limits import limit_languages
from artm_engine.corpus.phrases.enrichment import enrich
from artm_engine.corpus.phrases.phrasebook import Phrasebook, learn
from artm_engine.corpus.phrases.running_text import RunningText
from artm_engine.corpus.tokens import Terms, Tokens
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.errors import InputError
from artm_engine.text.documents import counted
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.settings import TextSettings


@dataclass(frozen=True)
class Selection:
    """A vocabulary, the settings with their defaults resolved, and each term's word id or -1.

    `tokens` are the documents without their boilerplate, and with their phrases and n-grams.
    """

    vocabulary: Vocabulary
    settings: TextSettings
    new_ids: NDArray[np.int32]
    tokens: Tokens
    boilerplate: Boilerplate
    phrasebook: Phrasebook
    from_text: bool
    notes: list[str]
    languages: dict[str, Language]

    def encoder(self, read: ReadSettings) -> Encoder:
        return Encoder(
            self.vocabulary,
            read,
            self.settings,
            from_text=self.from_text,
            boilerplate=self.boilerplate,
            phrasebook=self.phrasebook,
            languages=self.languages,
        )

    def groups(self, notes: list[str]) -> Iterator[list[Batch]]:
        """The documents over this vocabulary, as the pieces of each batch."""
        notes += self.notes
        words, empty = self.vocabulary, 0
        main = words.modalities[words.main]

        def pieces() -> Iterator[Batch]:
            nonlocal empty
            for piece in each_batch(
                self.tokens.batches, lambda each: each.renumber(self.new_ids, main, len(words))
            ):
                empty += int((np.diff(piece.indptr) == 0).sum())
                yield piece

        yield from regroup(pieces())
        if empty:
            notes.append(f"Kept {counted(empty, 'document')} with no word of the vocabulary.")


def select(tokens: Tokens, settings: TextSettings, from_text: bool) -> Selection:
    """Take out boilerplate, add phrases and n-grams, and apply the frequency limits to each language."""
    notes = list[str]()
    settings = settings.model_copy(update={"language": tokens.terms.language or settings.language})
    if settings.entities and not from_text:
        raise InputError("entities are found in raw text, and this input is ready-made tokens")
    boilerplate = _boilerplate(tokens, notes) if from_text and settings.drop_boilerplate else Boilerplate()

    def phrasebook(texts: list[RunningText]) -> Phrasebook:
        cleaned = boilerplate.remove(tokens, keep_order=False)
        sizes = [_frequencies(cleaned, from_text).n_documents]
        sizes += [document_frequencies(cleaned, text.is_main)[1] for text in texts[1:]]
        return learn(texts, [settings.min_df or usual_min_df(size) for size in sizes], notes)

    enriched = enrich(tokens, settings, boilerplate, phrasebook, normalised=from_text)
    found = _frequencies(enriched.tokens, from_text)
    kept, min_df, max_df = apply_limits(enriched, found, settings, from_text, notes)
    tokens, languages = enriched.tokens, dict[str, Language]()
    if tokens.terms.languages:
        kept, languages = limit_languages(enriched, kept, settings, from_text, notes)

    vocabulary, new_ids = _numbered(tokens.terms, np.where(kept, found.modality, -1), settings, from_text)
    notes += [
        f"Nothing was found often enough for the modality {name}, so there is none."
        for name in settings.modalities_asked
        if name not in vocabulary.modalities
    ]
    settings = settings.model_copy(update={"min_df": min_df, "max_df": max_df})
    return Selection(
        vocabulary, settings, new_ids, tokens, boilerplate, enriched.book, from_text, notes, languages
    )


def _frequencies(tokens: Tokens, from_text: bool) -> Frequencies:
    found = Frequencies.of(tokens)
    if not found.n_documents:
        reason = "they are empty, or hold only stop words and numbers" if from_text else "every count is zero"
        raise InputError(f"the documents have no words: {reason}")
    return found


def _boilerplate(tokens: Tokens, notes: list[str]) -> Boilerplate:
    boilerplate = find_boilerplate(tokens)
    if boilerplate.runs:
        notes.append(
            f"Dropped boilerplate, {boilerplate.share:.1%} of the words: passages repeated in many texts. "
            "`artm inspect` lists them; set drop_boilerplate to false to keep them."
        )
    return boilerplate


def _numbered(
    terms: Terms, modality: NDArray[np.int64], settings: TextSettings, from_text: bool
) -> tuple[Vocabulary, NDArray[np.int32]]:
    """The vocabulary, and each term's word or -1. `modality` is -1 for a term that is not kept."""
    chosen: list[int] = []
    spans = {}
    for name in dict.fromkeys([terms.main, *terms.names]):
        members = np.flatnonzero(modality == terms.names.index(name)).tolist()
        if not members and (settings.adds_modality(name) or name in terms.languages):
            continue
        spans[name] = slice(len(chosen), len(chosen) + len(members))
        chosen += sorted(members, key=terms.tokens.__getitem__) if from_text else members
    new_ids = np.full(len(modality), -1, np.int32)
    new_ids[chosen] = np.arange(len(chosen))
    tokens, labels = (list(map(each.__getitem__, chosen)) for each in (terms.tokens, terms.labels))
    return Vocabulary(tokens, None if labels == tokens else labels, spans), new_ids
