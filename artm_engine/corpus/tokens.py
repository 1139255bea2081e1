"""Documents as counts of all their terms, before a vocabulary is chosen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json, to_json

from artm_engine.corpus.batch import JOINT_BITS, Batch, Derived, take_rows
from artm_engine.corpus.batch_files import BatchFiles, write_batches
from artm_engine.corpus.spill import spilled
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.errors import StorageError
from artm_engine.storage import FolderFormat
from artm_engine.text.lexicon import Dropped

TOKENS = FolderFormat("tokens", 1)
TERMS_FILE = "terms.json"


@dataclass(frozen=True)
class Terms:
    """Term i is `tokens[i]` of the modality `names[modality[i]]`.

    For raw text, `language` is the one that was set or detected, and `dropped` is what the rules left out.
    Where batches have `wording`, `forms` are its written forms and `form_terms` their terms, or negative.
    `languages` describes each modality that is a language, if there are several, and then `form_modalities`
    has each form's.
    """

    names: list[str]
    main: str
    modality: list[int]
    tokens: Sequence[str]
    labels: Sequence[str]
    language: str | None = None
    dropped: dict[str, Dropped] = field(default_factory=dict)
    forms: list[str] | None = None
    form_terms: list[int] = field(default_factory=list)
    languages: dict[str, dict[str, Any]] = field(default_factory=dict)
    form_modalities: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, words: Vocabulary) -> Terms:
        modality = [m for m, ids in enumerate(words.modalities.values()) for _ in range(ids.start, ids.stop)]
        return cls(list(words.modalities), words.main, modality, words.tokens, words.labels)


@dataclass(frozen=True)
class Tokens:
    """Batches whose word ids are places in `terms`."""

    terms: Terms
    batches: Sequence[Batch]

    def subset(self, rows: NDArray[np.int64]) -> Tokens:
        return replace(self, batches=spilled(take_rows(self.batches, rows)))

    def in_language(self, modality: str) -> Tokens:
        """With this as the main modality, and no other language in the batches' orders."""
        terms = self.terms
        if not terms.languages:
            return self
        place = terms.names.index(modality)
        is_own, is_own_form = np.array(terms.modality) == place, np.array(terms.form_modalities) == place

        def narrowed(batch: Batch) -> Batch:
            order, wording = batch.order, batch.wording
            if wording and len(is_own_form):
                wording = wording.where(is_own_form.take(wording.words >> JOINT_BITS))
            return replace(batch, order=order and order.where(is_own.take(order.words)), wording=wording)

        return Tokens(replace(terms, main=modality), Derived(self.batches, narrowed))

    def save(self, folder: Path) -> None:
        manifest: dict[str, Any] = {}
        with TOKENS.write(folder, manifest) as draft:
            manifest["batches"] = write_batches(self.batches, draft)
            write_terms(self.terms, draft)


def write_terms(terms: Terms, folder: Path) -> None:
    (folder / TERMS_FILE).write_bytes(to_json(vars(terms)))


def open_tokens(folder: Path) -> Tokens | None:
    """The tokens in a folder, or None if it is gone, as a cached one may be."""
    if not TOKENS.holds(folder):
        return None
    batches = BatchFiles(folder, TOKENS.read(folder)["batches"])
    try:
        return Tokens(Terms(**from_json((folder / TERMS_FILE).read_bytes(), cache_strings=False)), batches)
    except (ValueError, TypeError) as error:
        raise StorageError(f"{folder / TERMS_FILE} is damaged: {error}") from None
