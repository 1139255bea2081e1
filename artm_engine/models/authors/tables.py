"""The author-topic model's tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.authors.bylines import entry_documents
from artm_engine.em.workers import Workers
from artm_engine.models.authors.profiles import Profiles

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM


def names_at(profiles: Profiles, authors: NDArray[Any]) -> pl.Series:
    """Null for −1."""
    return pl.Series("author", [*profiles.names, None], pl.String).gather(authors)


def author_topics(model: ARTM) -> pl.DataFrame:
    columns = list(model.get_feature_names_out())
    profiles = Profiles(model.fitted_)
    about = {
        "author": pl.Series(profiles.names, dtype=pl.String),
        "documents": profiles.n_documents.round().astype(np.int64),
        "tokens": profiles.n_tc.sum(axis=1, dtype=np.float64).round(1),
    }
    psi = pl.from_numpy(profiles.psi, columns, orient="row")
    table = pl.DataFrame(about).hstack(psi).filter(profiles.known)
    return table.sort("documents", "author", descending=[True, False])


def summary(model: ARTM) -> pl.DataFrame:
    """Each author's largest subject topics, for a spreadsheet."""
    from artm_engine.models.exports.tables import top_topic_columns, topic_columns

    table = author_topics(model)
    largest = top_topic_columns(model, table.select(topic_columns(model)).to_numpy())
    return table.select("author", "documents", "tokens", **largest)


def document_authors(model: ARTM, corpus: Corpus) -> pl.DataFrame:
    profiles = Profiles(model.fitted_)
    with Workers(model.n_jobs) as workers:
        pi = profiles.shares(corpus, workers)
    ids = corpus.documents["id"].gather(entry_documents(pi))
    return pl.DataFrame({"id": ids, "author": names_at(profiles, pi.indices), "share": pi.data})


def likely_authors(model: ARTM, corpus: Corpus, n: int) -> pl.DataFrame:
    profiles = Profiles(model.fitted_)
    best, chances = profiles.likeliest(corpus, n)
    rows, ranks = np.nonzero(best >= 0)
    return pl.DataFrame(
        {
            "id": corpus.documents["id"].gather(rows),
            "rank": ranks + 1,
            "author": names_at(profiles, best[rows, ranks]),
            "probability": chances[rows, ranks],
        }
    )
