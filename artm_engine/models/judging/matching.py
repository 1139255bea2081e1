"""Which topic of one model is which of another."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.em.hooks import ratio
from artm_engine.errors import InputError, SettingsError
from artm_engine.scores.summary import main_phi
from artm_engine.scores.topics import top_words
from artm_engine.scores.view import TOP_WORDS

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM

Measure = Literal["bhattacharyya", "cosine", "top_words"]
Matrix = NDArray[np.float64]


def similarities(first: ARTM, second: ARTM, measure: Measure = "bhattacharyya") -> Matrix:
    """The subject topics of `first` × those of `second`, from 0 to 1, by the main modality's words.

    `bhattacharyya` is Σ_w √(φ_ws φ_wt), or 1 minus the squared Hellinger distance; `top_words` is the share
    of the top 10 that two topics have in common. A dead topic is like none. The vocabularies may differ.
    """
    if measure not in get_args(Measure):
        raise SettingsError(f"measure={measure!r}: give one of {', '.join(get_args(Measure))}")
    ours, theirs = _shared_words(first, second)
    products = _directions(first, measure)[ours].T @ _directions(second, measure)[theirs]
    return np.asarray(products.clip(0, 1))


def pair_up(similarity: Matrix) -> tuple[NDArray[np.intp], Matrix]:
    """Each row's column, one to one with the largest sum, and their similarity; −1 and 0 if left over."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(similarity, maximize=True)
    partners, values = np.full(len(similarity), -1, np.intp), np.zeros(len(similarity))
    partners[rows], values[rows] = columns, similarity[rows, columns]
    return partners, values


def match_topics(first: ARTM, second: ARTM, measure: Measure = "bhattacharyya") -> pl.DataFrame:
    """A row per pair of subject topics: `topic`, `name`, `other_topic`, `other_name` and `similarity`.

    The rows follow `first`'s ids. If one model has more topics, those left over have nulls for a partner.
    """
    partners, values = pair_up(similarities(first, second, measure))
    ours, theirs = (subject_topics(model).select(topic="id", name="name") for model in (first, second))
    pairs = ours.with_columns(other_topic=theirs["topic"].gather(partners), similarity=values).filter(
        partners >= 0
    )
    return (
        ours.join(pairs.drop("name"), on="topic", how="left")
        .join(theirs.rename(lambda name: f"other_{name}"), on="other_topic", how="full", coalesce=True)
        .select("topic", "name", "other_topic", "other_name", "similarity")
        .sort("topic", "other_topic", nulls_last=True)
    )


def subject_topics(model: ARTM) -> pl.DataFrame:
    return model.topics().filter(~pl.col("background"))


def subject_phi(model: ARTM) -> NDArray[np.float32]:
    """The main modality's words × the subject topics."""
    vocabulary = model.encoder_.vocabulary
    return main_phi(model.fitted_.delivered, vocabulary)[:, : model.settings_.n_topics]


def _directions(model: ARTM, measure: Measure) -> Matrix:
    """Unit columns, whose products are the similarities."""
    phi = subject_phi(model)
    if measure == "top_words":
        words = top_words(
            main_phi(model.fitted_.delivered, model.encoder_.vocabulary), phi.shape[1], TOP_WORDS
        )
        vectors = np.zeros(phi.shape)
        vectors[words[words >= 0], np.nonzero(words >= 0)[0]] = 1
    else:
        vectors = phi.astype(np.float64) ** (0.5 if measure == "bhattacharyya" else 1)
    return np.asarray(vectors * ratio(1, np.linalg.norm(vectors, axis=0)))


def _shared_words(first: ARTM, second: ARTM) -> tuple[slice | list[int], slice | list[int]]:
    """The rows of each Φ that hold the words of both."""
    ours, theirs = first.encoder_.vocabulary, second.encoder_.vocabulary
    if ours == theirs:
        return slice(None), slice(None)
    if not (ours.named and theirs.named):
        raise InputError("a model of a matrix without tokens compares only with one of the same columns")
    ids, other_ids = ours.ids[ours.main], theirs.ids[theirs.main]
    shared = [token for token in ids if token in other_ids]
    if not shared:
        raise InputError("the two models have no word in common, so their topics cannot be compared")
    return [ids[token] for token in shared], [other_ids[token] for token in shared]
