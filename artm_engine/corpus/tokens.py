"""Documents as counts of all their terms, before a vocabulary is chosen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json, to_json

from artm_engine.corpus.batch import JOINT_BITS, Batch, TokenOrder, side_by_side, take_rows
from artm_engine.corpus.batch_files import BatchFiles, write_batches
from artm_engine.corpus.footprint import check_reading
from artm_engine.corpus.identity import Hashes, identify
from artm_engine.corpus.kernels import look_up, merge_repeats
from artm_engine.corpus.spill import spilled
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.errors import InputError, StorageError
from artm_engine.storage import FolderFormat
from artm_engine.text.documents import Bags, Chunk, Numbering, listing
from artm_engine.text.entities import Entities
from artm_engine.text.joints import find_joints
from artm_engine.text.lexicon import Dropped, Lexicon
from artm_engine.text.lines import with_line_ends
from artm_engine.text.metadata import DocumentTable
from artm_engine.text.phrase_settings import ENTITY_MODALITY, PhraseSettings
from artm_engine.text.pipeline import ahead
from artm_engine.text.scanner import Scan, scan_chunks
from artm_engine.text.settings import MAIN_MODALITY

TOKENS = FolderFormat("tokens", 1)
TERMS_FILE = "terms.json"


@dataclass(frozen=True)
class Terms:
    """Term i is `tokens[i]` of the modality `names[modality[i]]`.

    For raw text, `language` is the one that was set or detected, and `dropped` is what the rules left out.
    Where batches have `wording`, `forms` are its written forms and `form_terms` their terms, or negative.
    `languages` describes each modality that is a language, if there are several.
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


class Counting:
    """One pass over an input: numbers its terms, and gathers its ids, metadata and notes."""

    def __init__(self, lexicon: Lexicon, settings: PhraseSettings) -> None:
        self.table = DocumentTable()
        self.notes: list[str] = []
        self.modalities = Numbering[str]()
        self.from_text = False
        self.lexicon = lexicon
        # Each term's modality and token, and the terms of each modality by token.
        self._modality: list[int] = []
        self._tokens: list[str] = []
        self._terms: dict[str, dict[str, int]] = {}
        # The term of each of the lexicon's tokens.
        self._term_of = np.zeros(0, np.int32)
        self._forms: dict[str, int] | None = {} if settings.needs_order else None
        self._form_terms: list[int] = []
        self._identities: dict[int, Hashes] = {}
        self._entities = Entities(settings.entities) if settings.entities else None

    def batches(self, chunks: Iterable[Chunk]) -> Iterator[Batch]:
        """A batch for each chunk."""
        return ahead(self._jobs(chunks))

    def _jobs(self, chunks: Iterable[Chunk]) -> Iterator[Callable[[], Batch]]:
        """Number each chunk's terms, which goes in order, and leave the rest to a job."""
        for chunk, scan in scan_chunks(chunks, self.lexicon.split):
            self.table.append(chunk)
            check_reading(self.table.size, len(self._tokens))
            self.notes += chunk.notes
            if not chunk.size:
                continue
            words = None if scan is None else self._words(chunk.texts or [], scan)
            parts = []
            if self._entities and chunk.texts is not None:
                parts.append(self._ready_made(self._entities.bags(chunk.texts)))
            if chunk.bags is not None:
                parts.append(self._ready_made(chunk.bags))
            yield partial(
                self._job, chunk, self.table.size, partial(_joined, words, parts, len(self._tokens))
            )

    def _job(self, chunk: Chunk, end: int, batch: Callable[[], Batch]) -> Batch:
        self._identities[end] = identify(chunk)
        return batch()

    def identities(self) -> Hashes:
        """Of every document met."""
        ordered = (self._identities[end] for end in sorted(self._identities))
        return np.concatenate([np.zeros((0, 2), np.uint64), *ordered])

    def terms(self, main: str | None) -> Terms:
        """Every term met. `main` names the main modality of a bag of words."""
        names = list(self.modalities) or [MAIN_MODALITY]
        if self.from_text or main is None:
            main = MAIN_MODALITY if MAIN_MODALITY in names else names[0]
        elif main not in names:
            raise InputError(f"there is no modality '{main}'; the modalities are {listing(names)}")
        tokens = self._tokens
        terms = Terms(names, main, self._modality, tokens, tokens)
        if self.from_text and self._forms is not None:
            terms = replace(terms, forms=list(self._forms), form_terms=self._form_terms)
        if not self.from_text:
            return terms
        shown = tokens.copy()
        for term, label in zip(self._term_of.tolist(), self.lexicon.labels(), strict=True):
            shown[term] = label
        if self._entities:
            for token, term in self._terms.get(ENTITY_MODALITY, {}).items():
                shown[term] = self._entities.label(token)
        return replace(terms, labels=shown, language=self.lexicon.language, dropped=self.lexicon.dropped())

    def number(self, modality: str, tokens: list[str]) -> NDArray[np.int32]:
        """The terms of some tokens of one modality. New ones are added."""
        if modality not in self._terms:
            earlier = self._term_of.tolist() if modality == MAIN_MODALITY else []
            self._terms[modality] = {self._tokens[term]: term for term in earlier}
        known = self._terms[modality]
        fresh = list(dict.fromkeys(filterfalse(known.__contains__, tokens)))
        known.update(zip(fresh, self._append(modality, fresh).tolist(), strict=True))
        return np.fromiter(map(known.__getitem__, tokens), np.int32, len(tokens))

    def _append(self, modality: str, tokens: list[str]) -> NDArray[np.int32]:
        self._tokens += tokens
        self._modality += [self.modalities[modality]] * len(tokens)
        return np.arange(len(self._tokens) - len(tokens), len(self._tokens), dtype=np.int32)

    def _words(self, texts: list[str], found: Scan) -> Callable[[], Batch]:
        self.from_text = True
        numbers = self.lexicon.number(found)
        added = list(islice(self.lexicon.tokens, len(self._term_of), None))
        # The lexicon's tokens are distinct, so they need looking up only among ready-made ones.
        add = self.number if MAIN_MODALITY in self._terms else self._append
        self._term_of = np.concatenate([self._term_of, add(MAIN_MODALITY, added)])
        is_kept = numbers >= 0
        numbers[is_kept] = self._term_of[numbers[is_kept]]
        order = TokenOrder(found.indptr, found.form_ids, found.sentences, found.starts, found.ends)
        wording = None
        if self._forms is not None:
            known = self._forms
            forms = np.array([known.setdefault(form, len(known)) for form in found.forms], np.int32)
            self._form_terms += numbers[forms >= len(self._form_terms)].tolist()
            words = look_up(forms << JOINT_BITS, found.form_ids) | find_joints(texts, found)
            wording = replace(order, words=words)

        def batch() -> Batch:
            sentences = with_line_ends(texts, found)
            kept = replace(order, sentences=sentences).renumber(numbers)
            written = wording and replace(wording, sentences=sentences)
            return Batch(kept.indptr, kept.words, np.ones(len(kept.words), np.float32), kept, written)

        return batch

    def _ready_made(self, bags: Bags) -> Batch:
        places = defaultdict[str, list[int]](list)
        for place, (name, _) in enumerate(bags.terms):
            places[name].append(place)
        ids = np.empty(len(bags.terms), np.int32)
        for name, members in places.items():
            ids[members] = self.number(name, [bags.terms[place][1] for place in members])
        order = None
        if bags.in_order is not None:
            order = TokenOrder(bags.indptr, bags.entries).renumber(np.where(bags.in_order, ids, np.int32(-1)))
        return Batch(bags.indptr, look_up(ids, bags.entries), bags.weights, order)


def _joined(words: Callable[[], Batch] | None, others: list[Batch], n_terms: int) -> Batch:
    whole = reduce(side_by_side, [words(), *others] if words else others)
    return Batch(*merge_repeats(whole.indptr, whole.words, whole.counts, n_terms), whole.order, whole.wording)
