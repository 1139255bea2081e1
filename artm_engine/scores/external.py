"""How well Θ serves a task whose answers are in a column of the documents."""

import re
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import ratio
from artm_engine.errors import InputError
from artm_engine.scores.base import Score
from artm_engine.scores.classes import memberships
from artm_engine.scores.view import TopicView
from artm_engine.text.cells import column_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NEAREST = 10
# Each query is compared with every candidate, so a large collection is sampled.
MOST_QUERIES, MOST_CANDIDATES, QUERIES_AT_ONCE = 2000, 50_000, 100


class OfClasses(Score):
    """A score over the documents that have a class."""

    direction = "maximize"

    column: Annotated[str, Field(min_length=1)]
    """The column of classes: one, a list, or none for a document."""

    def qualifiers(self) -> list[str]:
        return [re.sub(r"\W", "_", self.column)]

    def check(self, corpus: Corpus) -> None:
        self.classes(corpus)

    def classes(self, corpus: Corpus) -> "csr_array":
        """Documents × classes. The row of a document that is not scored is empty."""
        values = column_of(corpus.documents, self.column, f"the score {self.kind}")
        members = self.scored(memberships(values, corpus.encoder.read_settings.list_separator)[0])
        if not 2 <= len(np.unique(members.indices)) < members.nnz:
            raise InputError(
                f"the score {self.kind} needs at least two classes in the column '{values.name}', "
                "and documents that share one"
            )
        return members

    def scored(self, members: "csr_array") -> "csr_array":
        return members


class Clustering(OfClasses):
    """The agreement of each document's largest subject topic with its class, where it has exactly one."""

    measure: Literal["nmi", "ari"] = "nmi"
    """Normalised mutual information, or the adjusted Rand index."""

    def qualifiers(self) -> list[str]:
        return super().qualifiers() + ([] if self.measure == "nmi" else [self.measure])

    def scored(self, members: "csr_array") -> "csr_array":
        sizes = np.diff(members.indptr)
        members.data &= np.repeat(sizes == 1, sizes)
        members.eliminate_zeros()
        return members

    def overall(self, view: TopicView) -> float:
        from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

        rows, classes = self.classes(view.corpus).nonzero()
        largest = view.theta[:, : view.n_subjects].argmax(axis=1)[rows]
        agreement = normalized_mutual_info_score if self.measure == "nmi" else adjusted_rand_score
        return float(agreement(classes, largest))


class Retrieval(OfClasses):
    """The share of a document's `n` nearest others, by cosine over the subject topics, that share a class."""

    n: Annotated[int, Field(ge=1, le=1000)] = NEAREST

    def qualifiers(self) -> list[str]:
        return super().qualifiers() + ([] if self.n == NEAREST else [str(self.n)])

    def overall(self, view: TopicView) -> float:
        members = self.classes(view.corpus)
        # Shuffled, or ties would go to a document's neighbours in a file that is sorted by class.
        rows = np.random.default_rng(0).permutation(np.flatnonzero(np.diff(members.indptr)))[:MOST_CANDIDATES]
        members, theta = members[rows], view.theta[rows, : view.n_subjects]
        theta = ratio(theta, np.linalg.norm(theta, axis=1, keepdims=True)).astype(np.float32)
        queries, n, hits = np.arange(min(len(rows), MOST_QUERIES)), min(self.n, len(rows) - 1), 0
        for some in np.split(queries, queries[QUERIES_AT_ONCE::QUERIES_AT_ONCE]):
            cosines = theta[some] @ theta.T
            cosines[np.arange(len(some)), some] = -1
            nearest = np.argpartition(cosines, -n, axis=1)[:, -n:]
            hits += int(np.count_nonzero((members[some.repeat(n)] * members[nearest.ravel()]).sum(axis=1)))
        return hits / (n * len(queries))
