"""A training corpus with more modalities."""

from collections.abc import Iterable

from artm_engine.corpus.batch import recut
from artm_engine.corpus.columns.base import ColumnModality, beside
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.spill import spilled
from artm_engine.errors import InputError
from artm_engine.text.cells import column_of
from artm_engine.text.readers.columns import find_column


def with_columns(corpus: Corpus, columns: Iterable[tuple[str, ColumnModality]]) -> Corpus:
    """Each column comes with the setting that named it. One that is a modality already is left as it is."""
    for setting, column in columns:
        words = corpus.vocabulary
        if find_column([column.column], list(words.modalities)):
            continue
        column, counted = column.learn(column_of(corpus.documents, column.column, setting))
        if not len(counted.batch.words):
            raise InputError(f"the column '{column.column}', given as {setting}, is empty")
        encoder = corpus.encoder.with_vocabulary(
            words.extended(column.column, counted.tokens, counted.labels)
        )
        encoder.columns = (*encoder.columns, column)
        corpus = corpus.recoded(spilled(recut(beside(corpus.batches, counted.batch, len(words)))), encoder)
    return corpus
