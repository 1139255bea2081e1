"""What is known of each document, from a column or else from a modality of that name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.errors import InputError
from artm_engine.text.cells import find, read_numbers, read_values
from artm_engine.text.readers.columns import find_column

if TYPE_CHECKING:
    import polars as pl


def modality_named(corpus: Corpus, name: str | None) -> str | None:
    return find_column([name], list(corpus.vocabulary.modalities)) if name else None


def counts_of(corpus: Corpus, modality: str) -> Any:
    """Documents × the modality's tokens, as a sparse matrix. The other counts are never all copied."""
    from scipy.sparse import csr_array, vstack

    words = corpus.vocabulary.modalities[modality]
    size = words.stop - words.start
    pieces = [csr_array((0, size), dtype=np.float32)]
    for batch in corpus.batches:
        own = np.flatnonzero((batch.words >= words.start) & (batch.words < words.stop))
        arrays: Any = batch.counts[own], batch.words[own] - words.start, own.searchsorted(batch.indptr)
        pieces.append(csr_array(arrays, shape=(batch.n_documents, size)))
    return vstack(pieces, format="csr")


def values_of(corpus: Corpus, name: str) -> pl.DataFrame:
    """`row` and `value` for each value of each document; no rows if the documents have no such thing."""
    import polars as pl

    if (column := find(corpus.documents, name)) is not None:
        return read_values(column, corpus.encoder.read_settings.list_separator)
    if (modality := modality_named(corpus, name)) is None:
        return read_values(pl.Series([], dtype=pl.String))
    rows, words = counts_of(corpus, modality).nonzero()
    tokens = pl.Series(corpus.vocabulary.tokens[corpus.vocabulary.modalities[modality]], dtype=pl.String)
    return pl.DataFrame({"row": rows.astype(np.uint32), "value": tokens.gather(words)})


def numbers_of(corpus: Corpus, name: str) -> NDArray[np.float64]:
    """A number for each document, or NaN."""
    if (column := find(corpus.documents, name)) is not None:
        return read_numbers(column) if column.count() else np.full(len(corpus), np.nan)
    pairs, numbers = values_of(corpus, name), np.full(len(corpus), np.nan)
    if pairs["row"].is_duplicated().any():
        raise InputError(f"the modality '{name}' must hold one number for a document, and holds several")
    numbers[pairs["row"].to_numpy()] = read_numbers(pairs["value"].alias(name))
    return numbers


def indicator(pairs: pl.DataFrame, names: list[str], n_documents: int) -> Any:
    """Documents × `names`, sparse, with 1 for each pair. Other values are left out."""
    import polars as pl
    from scipy.sparse import csr_array

    places = pairs["value"].replace_strict(names, range(len(names)), default=-1, return_dtype=pl.Int64)
    known = places.to_numpy() >= 0
    cells = pairs["row"].to_numpy()[known], places.to_numpy()[known]
    return csr_array((np.ones(known.sum(), np.float32), cells), shape=(n_documents, len(names)))
