"""The tables that a model exports."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import pyarrow.parquet as pq
from numpy.typing import ArrayLike, NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.models.edits.bans import banned_rows
from artm_engine.models.exports.table_files import write_csv, write_parquet
from artm_engine.models.exports.theta_table import provenance, theta_pieces
from artm_engine.models.extensions import extensions_of
from artm_engine.scores.summary import row_slices

if TYPE_CHECKING:
    from artm_engine.em.inference import Inference
    from artm_engine.models.artm import ARTM

FILES = ("topics.csv", "documents.csv", "phi.parquet", "theta.parquet", "health.csv")
TOP_TOPICS = 3
# Excel holds 32,767 UTF-16 units in a cell, and spills the rest into the next row.
LONGEST_CELL = 16_000


def write_tables(
    folder: Path,
    model: "ARTM",
    corpus: Corpus,
    inference: "Inference",
    texts: list[str] | None = None,
    as_read: Corpus | None = None,
) -> None:
    """Write each of `FILES`. The byte-order mark is how Excel knows that a file is UTF-8.

    `as_read` is the corpus as the model learned it, if it has been given other ids since.
    """
    topics, documents, phi, theta, health = (folder / name for name in FILES)
    write_csv(model.topics(), topics, bom=True)
    write_csv(health_table(model), health, bom=True)
    write_csv(documents_table(model, corpus, inference, texts=texts), documents, bom=True)
    write_parquet(phi_table(model), phi, provenance(model.fitted_))
    write_parquet(theta_pieces(model.fitted_, corpus, inference), theta, provenance(model.fitted_))
    for extension in extensions_of(model.settings_):
        own = as_read if extension.stores_ids and as_read is not None else corpus
        write_named(folder, model, extension.tables(model, own, inference))


def write_named(folder: Path, model: "ARTM", tables: dict[str, pl.DataFrame]) -> None:
    for name, table in tables.items():
        if name.endswith(".csv"):
            write_csv(table, folder / name, bom=True)
        else:
            write_parquet(table, folder / name, provenance(model.fitted_))


def predictions(model: "ARTM", corpus: Corpus, inference: "Inference") -> dict[str, pl.Series]:
    """The columns that the model's extensions give each document, such as `predicted`."""
    each = (own.document_columns(model, corpus, inference) for own in extensions_of(model.settings_))
    return {name: values for columns in each for name, values in columns.items()}


def name_registered(folder: Path, registered: str) -> None:
    """A version gets its number only after its tables are written."""
    theta = folder / FILES[3]
    draft = theta.with_suffix(".tmp")
    try:
        with theta.open("rb") as file, pq.ParquetFile(file) as source:
            about = {"model_version": source.metadata.metadata[b"model_version"].decode()}
            groups = (pl.DataFrame(source.read_row_group(i)) for i in range(source.num_row_groups))
            write_parquet(groups, draft, about | {"registered": registered})
        draft.replace(theta)
    finally:
        draft.unlink(missing_ok=True)


def topic_columns(model: "ARTM") -> list[str]:
    return list(model.get_feature_names_out())


def health_table(model: "ARTM") -> pl.DataFrame:
    """Each topic's health, then its other scores."""
    health, scores = model.health(), model.topic_scores()
    return health.hstack(scores.drop(health.columns, strict=False))


def phi_table(model: "ARTM") -> pl.DataFrame:
    """p(w|t): `modality`, `token`, its readable form `word`, and a column per topic."""
    vocabulary = model.encoder_.vocabulary
    modality = np.empty(len(vocabulary), object)
    for name, rows in vocabulary.modalities.items():
        modality[rows] = name
    words = {"modality": modality.tolist(), "token": list(vocabulary.tokens), "word": list(vocabulary.labels)}
    phi = pl.from_numpy(model.phi_, topic_columns(model), orient="row")
    shown = np.ones(len(vocabulary), np.bool_)
    shown[banned_rows(model.fitted_.roster.banned, vocabulary)] = False
    return pl.DataFrame(words).hstack(phi).filter(shown)


def documents_table(
    model: "ARTM",
    corpus: Corpus,
    inference: "Inference",
    predicted: dict[str, pl.Series] | None = None,
    texts: list[str] | None = None,
) -> pl.DataFrame:
    """Id, metadata, any `texts`, the largest subject topics and shares, `no_known_words` and `model_version`.

    The model's `predictions` come before the last two, unless they are given as `predicted`.
    """
    # An empty document's θ is only a prior, so it has no top topic.
    theta, columns = inference.theta, top_topic_columns(model, inference.theta, inference.empty)
    if texts is not None:
        columns = {"text": pl.Series(texts, dtype=pl.String).str.slice(0, LONGEST_CELL)} | columns
    columns |= predictions(model, corpus, inference) if predicted is None else predicted
    columns["no_known_words"] = pl.Series(inference.empty)
    columns["model_version"] = pl.repeat(model.version_, len(theta), eager=True)
    documents = corpus.documents
    for name in columns.keys() & set(documents.columns):
        free = name
        while free in columns or free in documents.columns:
            free += "_input"
        documents = documents.rename({name: free})
    return documents.with_columns(**columns)


def top_topic_columns(
    model: "ARTM", theta: NDArray[np.float32], empty: ArrayLike = False
) -> dict[str, pl.Series]:
    """The id, name and share of each row's largest subject topics that are not hidden."""
    topics = model.topics()
    subjects = np.flatnonzero(~(topics["background"] | topics["hidden"]).to_numpy())
    order = np.concatenate([_largest(theta[rows, subjects]) for rows in row_slices(theta)])
    columns: dict[str, pl.Series] = {}
    for rank, largest in enumerate(order.T, start=1):
        shares = theta[np.arange(len(theta)), subjects[largest]]
        columns |= chosen_columns(f"top{rank}", topics[subjects[largest]], shares, empty)
    return columns


def chosen_columns(
    prefix: str, chosen: pl.DataFrame, shares: NDArray[np.floating[Any]], empty: ArrayLike
) -> dict[str, pl.Series]:
    """The id, name and share of a topic for each row; nulls where the row is `empty` or has none of it."""
    rounded = shares.astype(np.float64).round(4)
    absent = np.flatnonzero(np.logical_or(empty, rounded == 0))
    values = {"topic": chosen["id"], "name": chosen["name"], "share": pl.Series(rounded)}
    return {f"{prefix}_{name}": column.scatter(absent, None) for name, column in values.items()}


def _largest(theta: NDArray[np.float32]) -> NDArray[np.intp]:
    """Each row's `TOP_TOPICS` columns, the earlier of equals first. It spoils `theta`."""
    order = np.empty((len(theta), min(TOP_TOPICS, theta.shape[1])), np.intp)
    for largest in order.T:
        largest[:] = theta.argmax(axis=1)
        theta[np.arange(len(theta)), largest] = -1
    return order
