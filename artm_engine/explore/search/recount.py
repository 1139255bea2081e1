"""Stored documents as input again: from their texts, or where those are not kept, from their words."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from artm_engine.corpus.batch import Batch, take_rows
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.spill import Spill, spilled
from artm_engine.em.workers import Workers
from artm_engine.explore.collection import Collection, main_lengths
from artm_engine.explore.search.kernels import Places
from artm_engine.explore.search.lot import Lot
from artm_engine.explore.search.segment import Segment
from artm_engine.explore.search.segment_writing import Part
from artm_engine.explore.search.shelf import Shelf
from artm_engine.explore.search.strings import Strings
from artm_engine.explore.search.words import SEPARATOR, Analyser
from artm_engine.models.edits.bans import without_banned
from artm_engine.text.documents import Bags, Chunk
from artm_engine.text.metadata import DocumentTable

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM

NO_PHRASES = {"phrases": False, "phrase_list": (), "phrase_file": None, "ngrams": None}


def collection(model: ARTM, shelf: Shelf) -> Collection:
    def counted(rows: Places) -> Corpus:
        groups = list(shelf.split(rows))
        batches = [batch for each, _, at in groups for batch in _corpus(model, each, at).batches]
        order = np.argsort(np.concatenate([rows[:0], *(which for _, which, _ in groups)]))
        return Corpus(spilled(take_rows(batches, order)), model.encoder_, lambda: shelf.documents[rows])

    theta, empty, lengths = map(shelf.stacked, ("theta", "empty", "lengths"))
    written = shelf.texts if any(lot.segment.texts for lot in shelf.lots) else None
    return Collection(model, shelf.documents, theta, empty, lengths, counted, written)


def part(model: ARTM, analyser: Analyser, lot: Lot, rows: slice | Places, spill: Spill) -> Part:
    """Some of a lot's documents under another model. The parts that are held together share a `spill`."""
    places, texts = lot.live[rows], lot.segment.texts
    corpus = _corpus(model, lot.segment, places)
    with Workers(model.n_jobs) as workers:
        inference = (model.fitted_.infer if texts else model.fitted_.infer_bags)(corpus, workers)
    counts = analyser.count(corpus, lambda: [_chunk(model.encoder_, lot.segment, places)])
    # The order of the words takes most of the memory, and is not stored.
    batches = [
        Batch(batch.indptr, spill.keep(batch.words), spill.keep(batch.counts)) for batch in counts.batches
    ]
    return Part(
        lot.documents[rows],
        lot.numbered[rows],
        lot.segment.contents[places],
        lot.segment.added[places],
        spill.keep(inference.theta.astype(np.float16)),
        inference.empty,
        main_lengths(corpus),
        replace(counts, batches=batches),
        (lambda: [Strings.of(texts.take(places))]) if texts else None,
    )


def _corpus(model: ARTM, segment: Segment, places: Places) -> Corpus:
    encoder = model.encoder_
    if segment.texts is None and encoder.text_settings.needs_order:
        # Phrases cannot be found again in stored counts, so these documents go by their single words.
        encoder = copy(encoder)
        encoder.text_settings = encoder.text_settings.model_copy(update=NO_PHRASES)
    if encoder.vocabulary.named:
        chunks: Any = [_chunk(encoder, segment, places)]
        return without_banned(encoder.encode(chunks), model.fitted_.roster.banned)
    # A matrix's terms are named by their columns.
    counts = segment.counts.take(places)
    columns = np.array(segment.names.take(counts.words), np.int32)
    return Corpus([Batch(counts.indptr, columns, counts.counts)], encoder, DocumentTable(len(places)).frame)


def _chunk(encoder: Encoder, segment: Segment, places: Places) -> Chunk:
    counts, texts = segment.counts.take(places), segment.texts
    kept = np.ones(len(counts.words), bool) if texts is None else ~segment.is_word[counts.words]
    used, entries = np.unique(counts.words[kept], return_inverse=True)
    terms = [
        (encoder.vocabulary.main, name) if is_word else name.partition(SEPARATOR)[::2]
        for name, is_word in zip(segment.names.take(used), segment.is_word[used].tolist(), strict=True)
    ]
    indptr = np.flatnonzero(kept).searchsorted(counts.indptr)
    bags = Bags(indptr, entries.astype(np.int32), counts.counts[kept], terms)
    if texts is None:
        return Chunk(len(places), bags=bags)
    return Chunk(len(places), texts=texts.take(places), bags=bags if terms else None)
