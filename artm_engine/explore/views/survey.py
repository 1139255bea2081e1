"""One pass over Θ: each topic's best documents, its companions, and its share in each group of documents."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array
from scipy.special import stdtrit

from artm_engine.explore.collection import Collection
from artm_engine.explore.views.columns import Grouping
from artm_engine.explore.views.numbers import short
from artm_engine.scores.summary import slices
from artm_engine.scores.topics import top_words
from artm_engine.text.documents import CHUNK_OF

CANDIDATES = 40
MOST_POINTS = 150_000
"""Over all the topics and the columns of values."""


class Survey:
    """Sums over the documents that have a known word. Arrays have all of the model's columns."""

    def __init__(self, collection: Collection, groupings: list[Grouping]) -> None:
        n, width = collection.theta.shape
        known = ~np.asarray(collection.empty)
        self._groupings, self.n = groupings, int(known.sum())
        self._firsts = np.cumsum([0, *(len(each.labels) for each in groupings)])
        members = self._members(known)
        self._counts = np.asarray(members.sum(axis=1))
        # The pieces of a split document are not independent, so an interval rests on the whole documents.
        wholes = _wholes(collection)
        sizes = np.bincount(wholes, known)[wholes].clip(1)
        split = bool((sizes > 1).any())
        self._n_wholes, self._sized_counts = (members @ (1 / sizes)).round(), members @ sizes
        self._sums, self._squares = np.zeros((2, len(self._counts), width))
        self._sized_sums = np.zeros_like(self._sums) if split else self._sums
        self._total, self._products = np.zeros(width), np.zeros((width, width))
        self.leads = np.zeros(width, np.int64)
        """The number of documents in which a topic is the largest."""
        # A share counts for less in a short document, where a word or two decide it.
        lengths = np.asarray(collection.lengths, np.float64)
        trust = lengths / (lengths + max(np.median(lengths[known]) / 2 if self.n else 1, 1e-9))
        trust = np.maximum(trust, 1e-3).astype(np.float32)
        rows, scores = [np.zeros((width, 0), np.int64)], [np.zeros((width, 0), np.float32)]
        cuts = np.unique([*wholes.searchsorted([wholes[each.start] for each in slices(n, width)]), n])
        for part in map(slice, cuts, cuts[1:]):
            theta = collection.rows(part) * known[part, None]
            exact, inside = theta.astype(np.float64), members[:, part]
            self._sums += inside @ exact
            of_whole = exact
            if split:
                _, firsts, own = np.unique(wholes[part], return_index=True, return_inverse=True)
                of_whole = np.add.reduceat(exact, firsts)[own]
                self._sized_sums += inside @ (exact * sizes[part, None])
            self._squares += inside @ (exact * of_whole)
            self._total += exact.sum(axis=0)
            self._products += theta.T @ theta
            self.leads += np.bincount(theta.argmax(axis=1)[known[part]], minlength=width)
            theta *= trust[part, None]
            top = top_words(theta, width, CANDIDATES)
            rows.append(top.astype(np.int64) + part.start)
            scores.append(np.where(top >= 0, np.take_along_axis(theta.T, top, 1), 0))
        self._rows, self._scores = np.hstack(rows), np.hstack(scores)

    @property
    def means(self) -> NDArray[np.float64]:
        return self._total / max(self.n, 1)

    def best(self, column: int, most: int) -> list[int]:
        """The rows of a topic's best documents. Copies of one document score alike, and are listed once."""
        negated, places = np.unique(-self._scores[column], return_index=True)
        good = (negated < 0) & (negated <= negated[:1] / 5)
        return list(self._rows[column, places[good][:most]].tolist())

    def correlations(self) -> NDArray[np.float64]:
        """Of each two topics' shares over the documents; 0 where one never varies."""
        covariance = self._products / max(self.n, 1) - np.outer(self.means, self.means)
        deviation = np.sqrt(covariance.diagonal().clip(0))
        deviation[deviation < 1e-3 * self.means + 1e-12] = np.inf
        return np.asarray(covariance / np.outer(deviation, deviation)).clip(-1, 1)

    def breakdowns(self, columns: NDArray[np.intp], ids: list[int]) -> list[dict[str, Any]]:
        """For each grouping and topic, some `groups` with their `mean` share and its 95% `margin`.

        Periods and ranges are all there, in order. Of values, a topic has those where it is surely largest.
        """
        n, wholes = self._counts[:, None], self._n_wholes[:, None]
        sums, squares = self._sums[:, columns], self._squares[:, columns]
        with np.errstate(all="ignore"):
            means = sums / n
            # Over the whole documents, the sum of (their pieces' θ − their number × the mean)².
            spread = (
                squares - 2 * means * self._sized_sums[:, columns] + means**2 * self._sized_counts[:, None]
            )
            margins = stdtrit(wholes - 1, 0.975) * np.sqrt(spread.clip(0) * wholes / (wholes - 1)) / n
        most = int(np.clip(MOST_POINTS // max(1, len(ids) * len(self._groupings)), 10, 60))
        views = []
        for grouping, first, stop in zip(self._groupings, self._firsts, self._firsts[1:], strict=False):
            counts, mean, margin = self._counts[first:stop], means[first:stop], margins[first:stop]
            if len(filled := np.flatnonzero(counts)) < 2:
                continue
            groups = np.repeat(filled[:, None], len(ids), axis=1)
            if grouping.kind == "category":
                surely = np.nan_to_num(mean - margin, nan=-1)[filled].clip(0) + 1e-6 * mean[filled]
                groups = filled[np.argsort(-surely, axis=0, kind="stable")[:most]]
            mean, margin = (short(np.take_along_axis(x, groups, 0).T.round(5), 3) for x in (mean, margin))
            rows = zip(ids, groups.T.tolist(), mean, margin, strict=True)
            topics = {t: {"groups": g, "mean": m, "margin": e} for t, g, m, e in rows}
            named = {"name": grouping.name, "kind": grouping.kind, "labels": grouping.labels}
            views.append(named | grouping.details | {"counts": counts.astype(int).tolist(), "topics": topics})
        return views

    def _members(self, known: NDArray[np.bool_]) -> Any:
        """All the groups × documents."""
        none = np.zeros(0, np.int64)
        rows = np.concatenate([none, *(each.rows for each in self._groupings)])
        groups = (each.groups + first for each, first in zip(self._groupings, self._firsts, strict=False))
        entries: Any = known[rows].astype(np.float64), (np.concatenate([none, *groups]), rows)
        return csc_array(entries, shape=(int(self._firsts[-1]), len(known)))


def _wholes(collection: Collection) -> NDArray[np.intp]:
    """Each row's whole document, numbered in order."""
    table = collection.documents
    if CHUNK_OF not in table.columns:
        return np.arange(table.height)
    return table[CHUNK_OF].cast(str).fill_null(table["id"]).rle_id().to_numpy().astype(np.intp)
