"""scikit-learn's `y`, as a column of the documents."""

from typing import Any

import numpy as np

from artm_engine.corpus.answers import counts_of, modality_named
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.errors import InputError
from artm_engine.models.supervision.settings import SupervisionSettings
from artm_engine.text.cells import find
from artm_engine.text.documents import Chunk
from artm_engine.text.metadata import DocumentTable
from artm_engine.text.readers.frames import plain


def with_y(corpus: Corpus, y: Any, settings: SupervisionSettings) -> Corpus:
    """`y` takes the place of a column of that name. Of a label and a target, it is the missing one."""
    names = [name for name in (settings.label, settings.target) if name]
    if len(names) > 1:
        names = [name for name in names if find(corpus.documents, name) is None]
        if len(names) != 1:
            raise InputError(
                "with both a label and a target, y can stand for one: give the other as a column"
            )
    [name], cells = names, _cells(y)
    if len(cells) != len(corpus):
        raise InputError(f"y has {len(cells):,} values, but there are {len(corpus):,} documents")
    modality = modality_named(corpus, name)
    counted = [column.column for column in corpus.encoder.columns]
    if modality and modality not in counted and counts_of(corpus, modality).nnz:
        raise InputError(f"the documents have '{name}' as a modality already, so they take no y")
    table = DocumentTable()
    table.append(Chunk(len(cells), metadata={"y": cells}))
    earlier = find(corpus.documents, name)
    documents = corpus.documents.with_columns(
        table.frame()["y"].alias(name if earlier is None else earlier.name)
    )
    answered = Corpus(
        corpus.batches,
        corpus.encoder,
        lambda: documents,
        notes=corpus.notes,
        unfiltered=lambda: corpus.unfiltered,
        identities=lambda: corpus.identities,
    )
    return _recounted(answered) if modality in counted else answered


def _recounted(corpus: Corpus) -> Corpus:
    """Over a model's vocabulary, with the modalities of its columns counted again."""
    encoder, n_read = corpus.encoder, len(corpus.encoder.read_vocabulary)
    ids = np.arange(len(corpus.vocabulary), dtype=np.int32)
    ids[n_read:] = -1
    read = Encoder(encoder.read_vocabulary)
    return encoder.encode(corpus.recoded(read.renumbered(corpus.batches, ids), read))


def _cells(y: Any) -> list[Any]:
    """A matrix of zeros and ones gives each document the names, or the numbers, of its columns with a one."""
    if isinstance(y, str | bytes | dict) or not (hasattr(y, "__iter__") or hasattr(y, "__array__")):
        raise InputError(f"y must have a value for each document, and is {y!r:.40}")
    if len(getattr(y, "shape", ())) < 2:
        return [plain(cell) for cell in (y if hasattr(y, "__iter__") else np.asarray(y))]
    matrix = y.toarray() if hasattr(y, "toarray") else np.asarray(y)
    if matrix.ndim == 2 and matrix.shape[1] == 1:
        return [plain(cell) for cell in matrix[:, 0]]
    if matrix.ndim > 2 or not ((matrix == 0) | (matrix == 1)).all():
        raise InputError(f"y has the shape {matrix.shape}: give one column, or zeros and ones for labels")
    rows, columns = np.nonzero(matrix)
    names = np.array(list(getattr(y, "columns", range(matrix.shape[1]))))
    return [each.tolist() for each in np.split(names[columns], rows.searchsorted(range(1, len(matrix))))]
