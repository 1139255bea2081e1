"""New documents, or another corpus, as a corpus over an existing vocabulary."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.building.counting import Counting
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoding.matching import Matched, match, match_terms, with_columns
from artm_engine.corpus.identity import identify
from artm_engine.corpus.languages.counting import KnownLanguages
from artm_engine.corpus.spill import spilled
from artm_engine.corpus.tokens import Terms, Tokens
from artm_engine.errors import InputError
from artm_engine.text.documents import Chunk
from artm_engine.text.metadata import DocumentTable

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.encoder import Encoder


def recode(encoder: Encoder, X: Corpus) -> Corpus:
    """Another corpus over the encoder's vocabulary."""
    if X.vocabulary == encoder.vocabulary:
        return X
    read = encoder.read_vocabulary
    if not X.vocabulary.named and len(X.vocabulary) != len(read):
        raise InputError(
            f"X has {len(X.vocabulary)} features, but ARTM is expecting {len(read)} "
            "features as input: give the matrix the model's columns, or name its tokens"
        )
    if X.vocabulary.named and X.vocabulary != read:
        matched = match(encoder, X)
    elif encoder.columns:
        same = (
            Tokens(Terms.of(read), X.batches),
            list(read.modalities),
            np.arange(len(read), dtype=np.int32),
        )
        matched = with_columns(encoder, Matched(*same, True), lambda: X.documents)
    else:
        return X.recoded(X.batches, encoder)
    return X.recoded(encoder.renumbered(matched.tokens.batches, matched.ids), encoder)


def encode_chunks(encoder: Encoder, chunks: Iterable[Chunk]) -> Corpus:
    encoder.require_words()
    chunks = iter(chunks)
    head = list(islice(chunks, 2))
    if len(head) == 1 and (batch := _quick_batch(encoder, only := head[0])) is not None:
        return Corpus(
            [batch],
            encoder,
            partial(_table, only),
            notes=only.notes,
            unfiltered=partial(_unfiltered, encoder, only),
            identities=partial(identify, only),
        )
    return _in_full(encoder, chain((head.pop(0) for _ in range(len(head))), chunks))


def _quick_batch(encoder: Encoder, chunk: Chunk) -> Batch | None:
    is_plain = chunk.bags is None and not (encoder.columns and chunk.metadata)
    return encoder.short_texts.batch(chunk.texts) if chunk.texts and is_plain else None


def _table(chunk: Chunk) -> pl.DataFrame:
    table = DocumentTable()
    table.append(chunk)
    return table.frame()


def _unfiltered(encoder: Encoder, chunk: Chunk) -> Tokens | None:
    return _in_full(encoder, [chunk]).unfiltered


def _in_full(encoder: Encoder, chunks: Iterable[Chunk]) -> Corpus:
    counting = (
        KnownLanguages(encoder) if encoder.languages else Counting(encoder.lexicon(), encoder.text_settings)
    )
    batches = spilled(counting.batches(chunks))
    terms = counting.terms(None)
    alike = counting.from_text or not encoder.from_text
    normalised = counting.from_text and encoder.from_text
    matched = match_terms(encoder, batches, terms, counting.from_text, alike, normalised=normalised)
    matched = with_columns(encoder, matched, counting.table.frame)
    return Corpus(
        encoder.renumbered(matched.tokens.batches, matched.ids),
        encoder,
        counting.table.frame,
        notes=counting.notes,
        unfiltered=partial(Tokens, terms, batches),
        identities=partial(np.asarray, counting.identities()),
    )
