"""One pass over an input, which numbers its terms in the order that they come."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import filterfalse
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import JOINT_BITS, Batch, TokenOrder, side_by_side
from artm_engine.corpus.building.chunk_work import Scanned, scan_chunks
from artm_engine.corpus.building.footprint import check_reading, work_in_hand
from artm_engine.corpus.identity import Hashes
from artm_engine.corpus.kernels import look_up, merge_repeats
from artm_engine.corpus.tokens import Terms
from artm_engine.errors import InputError
from artm_engine.text.documents import Bags, Chunk, Numbering, listing
from artm_engine.text.entities import Entities
from artm_engine.text.lexicon import Lexicon
from artm_engine.text.metadata import DocumentTable
from artm_engine.text.phrase_settings import ENTITY_MODALITY
from artm_engine.text.pipeline import ahead
from artm_engine.text.scanning.scanner import Scan
from artm_engine.text.scanning.shapes import as_array
from artm_engine.text.settings import MAIN_MODALITY, TextSettings


class Counting:
    """One pass over an input: numbers its terms, and gathers its ids, metadata and notes."""

    def __init__(self, lexicon: Lexicon, settings: TextSettings) -> None:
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
        self._settings = settings
        self._identities = [np.zeros((0, 2), np.uint64)]
        self._entities = Entities(settings.entities) if settings.entities else None

    def batches(self, chunks: Iterable[Chunk]) -> Iterator[Batch]:
        """A batch for each chunk."""
        return ahead(self._jobs(self._scanned(chunks)))

    def _scanned(self, chunks: Iterable[Chunk]) -> Iterator[tuple[Chunk, Scanned]]:
        return scan_chunks(chunks, self._settings)

    def _jobs(self, chunks: Iterable[tuple[Chunk, Scanned]]) -> Iterator[Callable[[], Batch]]:
        """Number each chunk's terms, which goes in order, and leave the rest to a job."""
        n_tokens = 0
        for chunk, found in chunks:
            self.table.append(chunk)
            n_tokens += len(found.scan.form_ids) if found.scan else 0
            n_tokens += len(chunk.bags.entries) if chunk.bags else 0
            work = work_in_hand(n_tokens, self._settings.needs_order)
            # The metadata is copied once, into its table.
            check_reading(self.table.size, len(self._tokens), work + 2 * self.table.n_bytes)
            self.notes += chunk.notes
            if not chunk.size:
                continue
            self._identities.append(found.identities)
            words = self._words(found.scan, found.joints) if found.scan else None
            parts = []
            if self._entities and chunk.texts is not None:
                parts.append(self._ready_made(self._entities.bags(chunk.texts)))
            if chunk.bags is not None:
                parts.append(self._ready_made(chunk.bags))
            yield partial(_joined, words, parts, len(self._tokens))

    def identities(self) -> Hashes:
        """Of every document met."""
        return np.concatenate(self._identities)

    def terms(self, main: str | None) -> Terms:
        """Every term met. `main` names the main modality of a bag of words."""
        names = list(self.modalities) or [MAIN_MODALITY]
        if self.from_text or main is None:
            main = MAIN_MODALITY if MAIN_MODALITY in names else names[0]
        elif main not in names:
            raise InputError(f"there is no modality '{main}'; the modalities are {listing(names)}")
        tokens = self._tokens
        terms = Terms(names, main, self._modality, tokens, tokens)
        if self.from_text and self._settings.needs_order:
            form_terms = self._terms_of(self.lexicon.token_of).tolist()
            terms = replace(terms, forms=self.lexicon.forms, form_terms=form_terms)
        if not self.from_text:
            return terms
        shown = self.lexicon.labels()
        if len(shown) < len(tokens) or MAIN_MODALITY in self._terms:
            every = as_array(tokens)
            every[self._term_of] = as_array(shown)
            shown = every.tolist()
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

    def _words(self, found: Scan, joints: NDArray[np.uint8] | None) -> Callable[[], Batch]:
        self.from_text = True
        forms = self.lexicon.place(found)
        # The lexicon's tokens are distinct, so they need looking up only among ready-made ones.
        add = self.number if MAIN_MODALITY in self._terms else self._append
        added = add(MAIN_MODALITY, self.lexicon.tokens[len(self._term_of) :])
        self._term_of = np.concatenate([self._term_of, added])
        return partial(_counted, found, joints, forms, self._terms_of(look_up(self.lexicon.token_of, forms)))

    def _terms_of(self, tokens: NDArray[np.int32]) -> NDArray[np.int32]:
        """Of some of the lexicon's tokens. Negative numbers stay as they are."""
        if len(self._term_of) == len(self._tokens) and MAIN_MODALITY not in self._terms:
            return tokens
        return np.where(tokens < 0, tokens, np.append(self._term_of, np.int32(0))[tokens.clip(-1)])

    def _ready_made(self, bags: Bags) -> Batch:
        ids = np.empty(len(bags.terms), np.int32)
        names, tokens = (list(map(itemgetter(part), bags.terms)) for part in range(2))
        met = {name: place for place, name in enumerate(dict.fromkeys(names))}
        owners, spelt = np.fromiter(map(met.__getitem__, names), np.int32, len(names)), as_array(tokens)
        for name, place in met.items():
            ids[owners == place] = self.number(name, spelt[owners == place].tolist())
        order = None
        if bags.in_order is not None:
            order = TokenOrder(bags.indptr, bags.entries).renumber(np.where(bags.in_order, ids, np.int32(-1)))
        return Batch(bags.indptr, look_up(ids, bags.entries), bags.weights, order)


def _counted(
    found: Scan, joints: NDArray[np.uint8] | None, forms: NDArray[np.int32], terms: NDArray[np.int32]
) -> Batch:
    """`forms` and `terms` are the whole input's numbers for the chunk's forms."""
    order = TokenOrder(found.indptr, found.form_ids, found.sentences, found.starts, found.ends)
    kept, wording = order.renumber(terms), None
    if joints is not None:
        wording = replace(order, words=look_up(forms << JOINT_BITS, found.form_ids) | joints)
    return Batch(kept.indptr, kept.words, np.ones(len(kept.words), np.float32), kept, wording)


def _joined(words: Callable[[], Batch] | None, others: list[Batch], n_terms: int) -> Batch:
    whole = reduce(side_by_side, [words(), *others] if words else others)
    return Batch(*merge_repeats(whole.indptr, whole.words, whole.counts, n_terms), whole.order, whole.wording)
