"""Each topic's prevalence regressed on the documents' columns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit
from scipy.stats import false_discovery_control

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.workers import Workers
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.effects.circularity import refuse_circular
from artm_engine.models.effects.design import INTERCEPT, Design, design
from artm_engine.models.effects.formula import Formula
from artm_engine.models.effects.prevalence import SCALE_ERROR, prevalences
from artm_engine.models.effects.regression import Estimates, regress
from artm_engine.models.fitted import Fitted
from artm_engine.models.settings import ModelSettings
from artm_engine.text.documents import CHUNK_OF, listing

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM

FEW_DEGREES = 4


@dataclass(frozen=True)
class Effects:
    table: pl.DataFrame
    """A row per topic and term."""
    documents: int
    clusters: int | None
    notes: list[str]


_latest: WeakKeyDictionary[Fitted, tuple[object, pl.DataFrame, Effects]] = WeakKeyDictionary()


def own_effects(model: "ARTM", corpus: Corpus) -> Effects:
    """Those of the model's settings. A run asks twice, for its table and for its page."""
    formula, cluster = model.settings_.effects or "", model.settings_.effects_cluster
    key = model.version_, formula, cluster, hash(corpus.identities.tobytes())
    known = _latest.get(model.fitted_)
    if not (known and known[0] == key and known[1].equals(corpus.documents)):
        known = _latest[model.fitted_] = key, corpus.documents, estimate(model, corpus, formula, cluster)
    return known[2]


def checked_design(
    formula: str, cluster: str | None, settings: ModelSettings, corpus: Corpus, usable: NDArray[np.bool_]
) -> Design:
    """Everything that can be refused is refused here, with no need of topics."""
    parsed, documents = Formula.read(formula), corpus.documents
    if cluster is None and CHUNK_OF in documents.columns:
        # The pieces of one document are not independent.
        cluster, documents = CHUNK_OF, documents.with_columns(pl.coalesce(CHUNK_OF, "id"))
    refuse_circular(parsed, cluster, settings, corpus)
    made = design(parsed, cluster, documents, usable, settings.date_order)
    if not (terms := [term for term in made.terms if term != INTERCEPT]):
        raise SettingsError(f"the formula {formula!r:.80} leaves no column")
    if len(made.rows) <= len(made.terms):
        raise InputError(
            f"effects: {len(made.rows):,} documents are too few for {len(made.terms):,} coefficients"
        )
    if not made.span.estimable[np.array(made.terms) != INTERCEPT].any():
        raise InputError(
            f"effects: the terms {listing(terms, 5)} are collinear, so none has an effect of its own; leave "
            "one column out, or make it the cluster if it holds groups"
        )
    return made


def estimate(
    model: "ARTM", corpus: Corpus, formula: str, cluster: str | None, level: float = 0.95
) -> Effects:
    """`corpus` is over the model's vocabulary."""
    if not 0 < level < 1:
        raise SettingsError(f"level={level}: give a share between 0 and 1, such as 0.95")
    with Workers(model.n_jobs) as workers:
        theta, known = prevalences(model.fitted_, corpus, workers)
    made = checked_design(formula, cluster, model.settings_, corpus, known)
    topics = model.topics(1)
    living = np.flatnonzero(~topics["dead"].to_numpy())
    found = regress(made.matrix, theta[np.ix_(made.rows, living)], made.clusters, made.span)
    rows, numbers = living.repeat(len(made.terms)), _columns(found, level)
    table = pl.DataFrame(
        [
            *(topics[name][rows] for name in ("id", "name")),
            pl.Series("term", made.terms * len(living), pl.String),
            *(pl.Series(name, values.T.ravel(), nan_to_null=True) for name, values in numbers.items()),
        ]
    )
    n_clusters = None if made.clusters is None else int(made.clusters.max()) + 1
    empty = (
        [] if known.all() else [f"Effects leave out the documents with no known word: {(~known).sum():,}."]
    )
    return Effects(table, len(made.rows), n_clusters, [*made.notes, *empty, *_doubts(made, found)])


def _columns(found: Estimates, level: float) -> dict[str, NDArray[np.float64]]:
    values, degrees = found.values, found.degrees[:, None]
    errors = np.hypot(found.errors, SCALE_ERROR * values)
    margins = errors * stdtrit(degrees, (1 + level) / 2)
    with np.errstate(all="ignore"):
        # A lone topic is all of every document, and its errors are those of rounding.
        p = 2 * stdtr(degrees, -np.abs(values / errors)) if values.shape[1] > 1 else values * np.nan
    q, judged = p.copy(), ~np.isnan(p).any(axis=1)
    if judged.any():
        q[judged] = false_discovery_control(p[judged], axis=1)
    return {
        "estimate": values,
        "std_error": errors,
        "low": values - margins,
        "high": values + margins,
        "df": np.broadcast_to(degrees, values.shape),
        "p_value": p,
        "q_value": q,
    }


def _doubts(made: Design, found: Estimates) -> list[str]:
    unit = "document" if made.clusters is None else "cluster"
    collinear = np.isnan(found.values[:, 0])
    reasons = {
        "have no estimate, being collinear with others or without documents": collinear,
        f"have no interval, since each rests on a single {unit}": np.isnan(found.degrees) & ~collinear,
        f"have wide intervals, since each rests on a few {unit}s": found.degrees < FEW_DEGREES,
    }
    terms = np.array(made.terms)
    return [
        f"These terms {why}: {listing(terms[own].tolist(), 8)}." for why, own in reasons.items() if own.any()
    ]
