"""The authors, with their topics and those who write on the same."""

from typing import Any

import numpy as np
import polars as pl

from artm_engine.explore.views.atlas import Atlas
from artm_engine.explore.views.columns import clipped, is_prose
from artm_engine.explore.views.numbers import short
from artm_engine.models.authors.profiles import Profiles

MOST_AUTHORS, TOPICS_AN_AUTHOR, AUTHORS_A_TOPIC, ALIKE = 1000, 12, 8, 6
LEAST_SHARE = 0.01


def values(atlas: Atlas) -> dict[str, Any] | None:
    """Authors are known by their place in `authors`, which has those with the most tokens."""
    profiles, shown = Profiles(atlas.model.fitted_), atlas.shown
    n_c, known = profiles.n_tc.sum(axis=1), np.flatnonzero(profiles.known)
    rows = known[np.argsort(-n_c[known], kind="stable")[:MOST_AUTHORS]]
    names = pl.Series(profiles.regularizer.modality, profiles.names, pl.String).gather(rows)
    if not len(rows) or (not atlas.settings.excerpts and is_prose(names)):
        return None
    psi = profiles.psi[rows]
    roots = np.sqrt(psi[:, shown.columns[shown.columns < atlas.model.settings_.n_topics]])
    roots /= np.maximum(np.linalg.norm(roots, axis=1, keepdims=True), 1e-30)
    overlap = roots @ roots.T * (1 - np.eye(len(rows)))
    of_topics = profiles.n_tc[rows] / np.maximum(profiles.n_tc.sum(axis=0), 1e-30)
    largest = shown.largest(psi, TOPICS_AN_AUTHOR, LEAST_SHARE)
    authors = [
        {
            "name": clipped(names[i], 80),
            "documents": round(profiles.n_documents[c]),
            "tokens": round(float(n_c[c])),
            "topics": largest[i],
            "alike": _first(overlap[i], ALIKE),
        }
        for i, c in enumerate(rows)
    ]
    by_topic = {
        topic: _first(of_topics[:, column], AUTHORS_A_TOPIC)
        for topic, column in zip(shown.ids.tolist(), shown.columns, strict=True)
    }
    return {"column": names.name, "count": len(known), "authors": authors, "topics": by_topic}


def _first(shares: np.ndarray, most: int) -> list[tuple[int, float]]:
    places = np.argsort(-shares, kind="stable")[:most]
    places = places[shares[places] >= LEAST_SHARE / 10]
    return list(zip(places.tolist(), short(shares[places], 3), strict=True))
