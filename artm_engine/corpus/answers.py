"""What is known of each document, from a column or else from a modality of that name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.tokens import Terms, Tokens
from artm_engine.errors import InputError
from artm_engine.text.cells import class_keys, find, read_numbers, read_values, unify_classes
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
    """`row` and `value` for each class of each document; no rows if the documents have no such thing."""
    return unify_classes(as_written(corpus, name))


def as_written(corpus: Corpus, name: str) -> pl.DataFrame:
    """The same, in every spelling. A modality's values count even if the vocabulary lacks them."""
    import polars as pl

    if (column := find(corpus.documents, name)) is not None:
        return read_values(column, corpus.encoder.read_settings.list_separator)
    tokens = corpus.unfiltered
    if not (tokens and find_column([name], tokens.terms.names)):
        tokens = Tokens(Terms.of(corpus.vocabulary), corpus.batches)
    terms, first = tokens.terms, 0
    pieces = [read_values(pl.Series([], dtype=pl.String))]
    if (modality := find_column([name], terms.names)) is None:
        return pieces[0]
    is_own = np.array(terms.modality) == terms.names.index(modality)
    names = pl.Series([terms.labels[i] for i in np.flatnonzero(is_own).tolist()], dtype=pl.String)
    places = is_own.cumsum() - 1
    for batch in tokens.batches:
        own = np.flatnonzero(is_own[batch.words] & (batch.counts > 0))
        rows = (first + batch.indptr.searchsorted(own, "right") - 1).astype(np.uint32)
        pieces.append(pl.DataFrame({"row": rows, "value": names.gather(places[batch.words[own]])}))
        first += batch.n_documents
    return pl.concat(pieces).unique(maintain_order=True)


def numbers_of(corpus: Corpus, name: str) -> NDArray[np.float64]:
    """A number for each document, or NaN."""
    if (column := find(corpus.documents, name)) is not None:
        return read_numbers(column) if column.count() else np.full(len(corpus), np.nan)
    pairs, numbers = as_written(corpus, name), np.full(len(corpus), np.nan)
    if pairs["row"].is_duplicated().any():
        raise InputError(f"the modality '{name}' must hold one number for a document, and holds several")
    numbers[pairs["row"].to_numpy()] = read_numbers(pairs["value"].alias(name))
    return numbers


def places_of(values: pl.Series, names: list[str]) -> NDArray[np.int64]:
    """Each value's place among the `names`, in any spelling, or −1."""
    import polars as pl

    keys = class_keys(pl.Series(names, dtype=pl.String))
    first = keys.arg_unique()
    places = class_keys(values).replace_strict(keys.gather(first), first, default=-1, return_dtype=pl.Int64)
    return np.asarray(places.to_numpy(), np.int64)


def indicator(pairs: pl.DataFrame, names: list[str], n_documents: int) -> Any:
    """Documents × `names`, sparse, with 1 for each pair. Other values are left out."""
    from scipy.sparse import csr_array

    places = places_of(pairs["value"], names)
    known = places >= 0
    cells = pairs["row"].to_numpy()[known], places[known]
    return csr_array((np.ones(known.sum(), np.float32), cells), shape=(n_documents, len(names)))
