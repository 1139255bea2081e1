"""One pass over an input, which numbers its terms in the order that they come."""

from collections import defaultdict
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
    """One pass over an input: numbers its terms, and gathers its ids, metadata and notes.

    `others` has the lexicons of any further languages, by modality.
    """

    def __init__(self, lexicon: Lexicon, settings: TextSettings) -> None:
        self.table = DocumentTable()
        self.notes: list[str] = []
        self.modalities = Numbering[str]()
        self.from_text = False
        self.lexicon, self.others = lexicon, dict[str, Lexicon]()
        # Each term's modality and token, and the terms of each modality by token.
        self._modality: list[int] = []
        self._tokens: list[str] = []
        self._terms: dict[str, dict[str, int]] = {}
        # By modality, the term of each of its lexicon's tokens, and the place of each form among all.
        self._term_of = defaultdict[str, NDArray[np.int32]](lambda: np.zeros(0, np.int32))
        self._form_of = self._term_of.copy()
        self._settings = settings
        self._identities = [np.zeros((0, 2), np.uint64)]
        self._entities = Entities(settings.entities) if settings.entities else None

    def batches(self, chunks: Iterable[Chunk]) -> Iterator[Batch]:
        """A batch for each chunk."""
        return ahead(self._jobs(self._scanned(chunks)))

    def _scanned(self, chunks: Iterable[Chunk]) -> Iterator[tuple[Chunk, Scanned]]:
        return scan_chunks(chunks, self._settings)

    def _other_texts(self) -> Iterable[tuple[str, Scan, NDArray[np.uint8] | None]]:
        """The next chunk's text in each further language: the modality, the words and their joints."""
        return ()

    def _jobs(self, chunks: Iterable[tuple[Chunk, Scanned]]) -> Iterator[Callable[[], Batch]]:
        """Number each chunk's terms, which goes in order, and leave the rest to a job."""
        n_tokens = 0
        for chunk, found in chunks:
            self.table.append(chunk)
            texts = [(MAIN_MODALITY, found.scan, found.joints), *self._other_texts()] if found.scan else []
            n_tokens += sum(len(scan.form_ids) for _, scan, _ in texts)
            n_tokens += len(chunk.bags.entries) if chunk.bags else 0
            work = work_in_hand(n_tokens, self._settings.needs_order)
            # The metadata is copied once, into its table.
            check_reading(self.table.size, len(self._tokens), work + 2 * self.table.n_bytes)
            self.notes += chunk.notes
            if not chunk.size:
                continue
            self._identities.append(found.identities)
            words, parts = [self._words(*each) for each in texts[:1]], []
            if self._entities and chunk.texts is not None:
                parts.append(self._ready_made(self._entities.bags(chunk.texts)))
            if chunk.bags is not None:
                parts.append(self._ready_made(chunk.bags))
            words += [self._words(*each) for each in texts[1:]]
            yield partial(_joined, words, parts, len(self._tokens))

    def identities(self) -> Hashes:
        """Of every document met."""
        return np.concatenate(self._identities)

    def terms(self, main: str | None) -> Terms:
        """Every term met. `main` names the main modality of a bag of words."""
        for name in self.others if self.from_text else ():
            self._append(name, [])
        names = list(self.modalities) or [MAIN_MODALITY]
        if self.from_text or main is None:
            main = MAIN_MODALITY if MAIN_MODALITY in names else names[0]
        elif main not in names:
            raise InputError(f"there is no modality '{main}'; the modalities are {listing(names)}")
        tokens = self._tokens
        terms = Terms(names, main, self._modality, tokens, tokens)
        if not self.from_text:
            return terms
        if self._settings.needs_order:
            terms = self._with_forms(terms)
        shown = _scattered(
            tokens, [(self._term_of[name], own.labels()) for name, own in self._lexicons.items()]
        )
        if self._entities:
            for token, term in self._terms.get(ENTITY_MODALITY, {}).items():
                shown[term] = self._entities.label(token)
        return replace(terms, labels=shown, language=self.lexicon.language, dropped=self.lexicon.dropped())

    @property
    def _lexicons(self) -> dict[str, Lexicon]:
        return {MAIN_MODALITY: self.lexicon, **self.others}

    def _with_forms(self, terms: Terms) -> Terms:
        size = sum(map(len, self._form_of.values()))
        form_terms, modalities = np.empty((2, size), np.int32)
        for name, own in self._lexicons.items():
            form_terms[self._form_of[name]] = self._terms_of(name, own.token_of)
            modalities[self._form_of[name]] = self.modalities[name]
        forms = _scattered(
            [""] * size, [(self._form_of[name], own.forms) for name, own in self._lexicons.items()]
        )
        owners = modalities.tolist() if self.others else []
        return replace(terms, forms=forms, form_terms=form_terms.tolist(), form_modalities=owners)

    def number(self, modality: str, tokens: list[str]) -> NDArray[np.int32]:
        """The terms of some tokens of one modality. New ones are added."""
        if modality not in self._terms:
            earlier = self._term_of[modality].tolist()
            self._terms[modality] = {self._tokens[term]: term for term in earlier}
        known = self._terms[modality]
        fresh = list(dict.fromkeys(filterfalse(known.__contains__, tokens)))
        known.update(zip(fresh, self._append(modality, fresh).tolist(), strict=True))
        return np.fromiter(map(known.__getitem__, tokens), np.int32, len(tokens))

    def _append(self, modality: str, tokens: list[str]) -> NDArray[np.int32]:
        self._tokens += tokens
        self._modality += [self.modalities[modality]] * len(tokens)
        return np.arange(len(self._tokens) - len(tokens), len(self._tokens), dtype=np.int32)

    def _words(self, modality: str, found: Scan, joints: NDArray[np.uint8] | None) -> Callable[[], Batch]:
        self.from_text, lexicon = True, self._lexicons[modality]
        forms = lexicon.place(found)
        # The lexicon's tokens are distinct, so they need looking up only among ready-made ones.
        add = self.number if modality in self._terms else self._append
        added = add(modality, lexicon.tokens[len(self._term_of[modality]) :])
        self._term_of[modality] = np.concatenate([self._term_of[modality], added])
        terms = self._terms_of(modality, look_up(lexicon.token_of, forms))
        if joints is not None:
            known, first = self._form_of[modality], sum(map(len, self._form_of.values()))
            new = np.arange(first, first + len(lexicon.forms) - len(known), dtype=np.int32)
            self._form_of[modality] = np.concatenate([known, new])
            forms = look_up(self._form_of[modality], forms)
        return partial(_counted, found, joints, forms, terms)

    def _terms_of(self, modality: str, tokens: NDArray[np.int32]) -> NDArray[np.int32]:
        """Of some of a lexicon's tokens. Negative numbers stay as they are."""
        term_of = self._term_of[modality]
        if len(term_of) == len(self._tokens) and modality not in self._terms:
            return tokens
        return np.where(tokens < 0, tokens, np.append(term_of, np.int32(0))[tokens.clip(-1)])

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


def _joined(words: list[Callable[[], Batch]], ready_made: list[Batch], n_terms: int) -> Batch:
    texts = [count() for count in words]
    whole = reduce(side_by_side, [*texts[:1], *ready_made, *texts[1:]])
    order, wording = whole.order, whole.wording
    for text in texts[1:]:
        order = order and text.order and order.followed_by(text.order)
        wording = wording and text.wording and wording.followed_by(text.wording)
    return Batch(*merge_repeats(whole.indptr, whole.words, whole.counts, n_terms), order, wording)


def _scattered(usual: list[str], parts: list[tuple[NDArray[np.int32], list[str]]]) -> list[str]:
    """`usual` with each part's strings at its places."""
    if np.array_equal(parts[0][0], np.arange(len(usual))):
        return parts[0][1]
    every = as_array(usual)
    for places, strings in parts:
        every[places] = as_array(strings)
    return list(every.tolist())
