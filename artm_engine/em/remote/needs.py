"""Which regularizers can act on a worker, and what it must be told of its documents for them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from artm_engine.corpus.answers import numbers_of, values_of
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.identity import Hashes
from artm_engine.em.hooks import Regularizer

if TYPE_CHECKING:
    import polars as pl

E_STEP_HOOKS = "theta", "assignments", "e_step"
# These tie a document's θ to nothing but that document, Φ and what the client has learned before the pass.
READING_LEARNED = "label_topics", "regress", "guide_topics", "correlate_topics"
DISTRIBUTED = (
    *READING_LEARNED,
    *("smooth_theta", "sparse_theta", "select_topics", "sparse_assignments", "sharp_theta"),
    *("negative_labels", "topic_translations"),
)


def obstacle(regularizers: Sequence[Regularizer]) -> str | None:
    """The name of one that needs other documents, or the order of the words."""
    hooked = (each for each in regularizers if _has_any(each, *E_STEP_HOOKS, "learn"))
    return next((each.name for each in hooked if not _is_distributed(each)), None)


def of_e_step(regularizers: Sequence[Regularizer]) -> list[Regularizer]:
    return [each for each in regularizers if _has_any(each, *E_STEP_HOOKS)]


def reads_learned(regularizers: Sequence[Regularizer]) -> bool:
    return any(each.name in READING_LEARNED for each in regularizers)


def _has_any(regularizer: Regularizer, *hooks: str) -> bool:
    return any(hasattr(regularizer, hook) for hook in hooks)


def _is_distributed(regularizer: Regularizer) -> bool:
    """A user's subclass of a built-in one has hooks of its own, whose code the workers may lack."""
    return type(regularizer).__module__.startswith("artm_engine.") and regularizer.name in DISTRIBUTED


class Details(NamedTuple):
    """A row for each document. No other metadata leaves the client."""

    table: pl.DataFrame | None = None
    identities: Hashes | None = None

    @classmethod
    def of(cls, regularizers: Sequence[Any], corpus: Corpus, training: bool) -> Details:
        listed = any(x.documents or x.not_documents for r in regularizers for x in getattr(r, "lists", ()))
        return cls(_table(regularizers, corpus) if training else None, corpus.identities if listed else None)

    @classmethod
    def joined(cls, parts: Sequence[Details]) -> Details:
        table, identities = parts[0]
        for part in parts[1:]:
            table = None if table is None or part.table is None else table.vstack(part.table)
        hashes = [part.identities for part in parts if part.identities is not None]
        return cls(table, None if identities is None else np.concatenate(hashes))

    def at(self, places: slice) -> Details:
        return Details(*(None if each is None else each[places] for each in self))  # type: ignore[arg-type]


def _table(regularizers: Sequence[Any], corpus: Corpus) -> pl.DataFrame | None:
    """Cells are read here, since how a number or a label is spelled is judged from its whole column."""
    columns: dict[str, Any] = {}
    for each in regularizers:
        if each.name == "regress":
            columns[each.column] = numbers_of(corpus, each.column)
        elif each.name == "negative_labels":
            columns[each.denied] = _lists(values_of(corpus, each.denied), len(corpus))
        elif getattr(each, "documents", None) is not None:
            columns["id"] = corpus.documents["id"]
    if not columns:
        return None
    import polars as pl

    return pl.DataFrame(columns)


def _lists(pairs: pl.DataFrame, n_documents: int) -> pl.Series:
    import polars as pl

    rows = pl.DataFrame({"row": np.arange(n_documents)}, {"row": pairs["row"].dtype})
    return rows.join(pairs.group_by("row").agg("value"), "row", "left", maintain_order="left")["value"]
