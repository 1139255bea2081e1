"""Each topic's share of each interval, over all the documents that the model has learned."""

from typing import Any

import numpy as np

from artm_engine.em.hooks import ratio
from artm_engine.explore.views.atlas import Atlas
from artm_engine.explore.views.numbers import short
from artm_engine.models.timeline.clock import Clock
from artm_engine.models.timeline.trends import Trends

# These keep the page's size bounded: past them, neighbouring intervals share a point.
MOST_POINTS, MOST_VALUES = 400, 100_000


def values(atlas: Atlas) -> dict[str, Any] | None:
    model, shown = atlas.model, atlas.shown
    clock, trends = Clock.of(model.fitted_), Trends.stored(model.fitted_)
    if not (len(trends.places) and len(shown.ids)):
        return None
    merged = -(-len(trends.places) // np.clip(MOST_VALUES // len(shown.ids), 20, MOST_POINTS))
    firsts = np.arange(0, len(trends.places), merged)
    documents, sums = (np.add.reduceat(each, firsts) for each in (trends.documents, trends.sums))
    shares, means = ratio(sums, documents[:, None]), sums.sum(axis=0) / documents.sum()
    events = trends.events(model).drop("name").to_dicts()
    return {
        "column": clock.modality,
        "step": clock.step.name,
        "merged": int(merged),
        "labels": clock.step.labels(trends.places[firsts]),
        "at": clock.step.days(trends.places[firsts]),
        "counts": documents.round().astype(int).tolist(),
        "topics": [
            events[t] | {"shares": short(shares[:, t], 3), "mean": short(means[t])}
            for t in shown.columns
            if events[t]["kind"]
        ],
    }
