"""Θ as it is exported."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.inference import Inference
from artm_engine.models.fitted import Fitted
from artm_engine.scores.summary import row_slices

if TYPE_CHECKING:
    import polars as pl


def column_names(fitted: Fitted) -> list[str]:
    return [f"topic_{topic}" for topic in fitted.roster.ids]


def version_of(fitted: Fitted) -> str:
    """A hash of Φ and the topics' ids."""
    digest = hashlib.sha256(np.ascontiguousarray(fitted.delivered.phi[:, : fitted.state.width]).data)
    digest.update(str(list(fitted.roster.ids)).encode())
    return digest.hexdigest()[:12]


def provenance(fitted: Fitted, registered: str | None = None) -> dict[str, str]:
    """What exported Θ says of its model: the version, and the registry's `name/version` if there is one."""
    return {"model_version": version_of(fitted)} | ({"registered": registered} if registered else {})


def theta_pieces(
    fitted: Fitted, corpus: Corpus, inference: Inference, more: dict[str, pl.Series] | None = None
) -> Iterator[pl.DataFrame]:
    """p(t|d): `id`, a column per topic and any `more`, with a row per input document, in input order."""
    import polars as pl

    ids, names = corpus.documents.select("id"), column_names(fitted)
    for rows in row_slices(inference.theta):
        theta = ids[rows].hstack(pl.from_numpy(inference.theta[rows], names, orient="row"))
        yield theta.with_columns(**{name: values[rows] for name, values in (more or {}).items()})
