"""Topics against known concepts, with the four misalignments of Chuang et al. (2013).

A topic that matches no concept is junk, and one that matches several is fused. A concept that matches no
topic is missing, and one that matches several is repeated. A pair that match only each other are matched.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import ratio
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.inputs import as_corpus
from artm_engine.models.judging.concept_lists import WordLists, concept_words, read_concepts
from artm_engine.models.judging.defaults import CONCEPT_THRESHOLD
from artm_engine.models.judging.matching import Matrix, subject_phi, subject_topics
from artm_engine.scores.classes import memberships
from artm_engine.text.cells import column_of
from artm_engine.text.documents import counted
from artm_engine.text.metadata import as_text

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from artm_engine.models.artm import ARTM


@dataclass(frozen=True)
class Alignment:
    counts: dict[str, int]
    """`matched` pairs, `junk` and `fused` topics, and `repeated` and `missing` concepts."""
    table: pl.DataFrame
    """`concept`, `topic`, `name`, `similarity`, `status` for each match, missing concept and junk topic."""
    similarity: Matrix
    """Concepts × subject topics, in the order of `topic_ids_`."""
    concepts: list[str]
    notes: list[str]


def match_concepts(
    model: ARTM, concepts: WordLists | str | os.PathLike[str], threshold: float = CONCEPT_THRESHOLD
) -> Alignment:
    """Against word lists, by name or in a CSV file.

    The similarity is a topic's probability of the list's n words, rescaled so that its own n likeliest words
    would give 1 and its n least likely 0.
    """
    notes: list[str] = []
    if isinstance(concepts, str | os.PathLike):
        concepts = read_concepts(Path(concepts), notes)
    words, phi = concept_words(concepts, model.encoder_, notes), subject_phi(model)
    lowest = np.vstack([np.zeros(phi.shape[1]), np.sort(phi, axis=0).cumsum(axis=0, dtype=np.float64)])
    sizes = np.array([len(ids) for ids in words.values()])
    least, most = lowest[sizes], lowest[-1] - lowest[len(phi) - sizes]
    mass = np.array([phi[ids].sum(axis=0, dtype=np.float64) for ids in words.values()])
    return _align(model, list(words), ratio(mass - least, most - least).clip(0, 1), threshold, notes)


def match_labels(
    model: ARTM, X: Any, labels: str | Iterable[Any], threshold: float = CONCEPT_THRESHOLD
) -> Alignment:
    """Against documents' labels: a column of the corpus, or a label or a list of them for each document.

    The similarity is the correlation of θ_td with having the label, over labelled documents with known words.
    """
    corpus = as_corpus(X, model.encoder_)
    (members, names), inference = label_sets(corpus, labels), model.infer(corpus)
    kept = np.flatnonzero((np.diff(members.indptr) > 0) & ~inference.empty)
    if not len(kept):
        raise InputError("no labelled document has a word that the model knows")
    found = np.flatnonzero(members[kept].sum(axis=0))
    members = members[kept][:, found]
    theta = inference.theta[kept, : model.settings_.n_topics].astype(np.float64)
    theta -= theta.mean(axis=0)
    sizes = members.sum(axis=0)
    spreads = np.outer(np.sqrt(sizes * (1 - sizes / len(kept))), np.linalg.norm(theta, axis=0))
    left_out = len(corpus) - len(kept)
    notes = [f"Left out {counted(left_out, 'document')} with no label or no known word."] if left_out else []
    return _align(model, [names[c] for c in found], ratio(members.T @ theta, spreads), threshold, notes)


def label_sets(corpus: Corpus, labels: str | Iterable[Any]) -> tuple[csr_array, list[str]]:
    """Documents × labels and the labels' names, once it is clear that they can tell documents apart."""
    separator = corpus.encoder.read_settings.list_separator
    if isinstance(labels, str):
        values = column_of(corpus.documents, labels, "labels")
    else:
        values = pl.Series([_as_list(each, separator) for each in labels], dtype=pl.List(pl.String))
    if len(values) != len(corpus):
        raise InputError(f"there are {len(values):,} labels for {len(corpus):,} documents")
    members, names = memberships(values, separator)
    if len(names) < 2:
        raise InputError("the documents need at least two different labels")
    return members, names


def _as_list(value: Any, separator: str | None) -> list[str]:
    if isinstance(value, str) and separator:
        value = value.split(separator)
    items = value if isinstance(value, list | tuple | set | np.ndarray) else [value]
    plain = (item.item() if isinstance(item, np.generic) else item for item in items)
    return [as_text(item) for item in plain if item is not None]


def _align(
    model: ARTM, concepts: list[str], similarity: Matrix, threshold: float, notes: list[str]
) -> Alignment:
    if not 0 < threshold <= 1:
        raise SettingsError(f"threshold={threshold}: give a similarity above 0, up to 1")
    ids, names = model.topic_ids_, subject_topics(model)["name"]
    links: NDArray[np.bool_] = similarity >= threshold
    topics_of, concepts_of = links.sum(axis=1), links.sum(axis=0)
    rows: list[tuple[str | None, int | None, str | None, float, str]] = []
    for c, concept in enumerate(concepts):
        for t in np.flatnonzero(links[c]).tolist():
            faults = [name for name, n in (("fused", concepts_of[t]), ("repeated", topics_of[c])) if n > 1]
            rows.append((concept, ids[t], names[t], similarity[c, t], ", ".join(faults) or "matched"))
        if not topics_of[c]:
            rows.append((concept, None, None, similarity[c].max(), "missing"))
    rows += [
        (None, ids[t], names[t], similarity[:, t].max(), "junk")
        for t in np.flatnonzero(concepts_of == 0).tolist()
    ]
    schema = {"concept": str, "topic": int, "name": str, "similarity": float, "status": str}
    counts = {
        "matched": sum(row[-1] == "matched" for row in rows),
        "junk": int((concepts_of == 0).sum()),
        "fused": int((concepts_of > 1).sum()),
        "repeated": int((topics_of > 1).sum()),
        "missing": int((topics_of == 0).sum()),
    }
    return Alignment(counts, pl.DataFrame(rows, schema, orient="row"), similarity, concepts, notes)
