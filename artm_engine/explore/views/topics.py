"""What is known of each topic from the model alone: its name, size, health and scores."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.views.columns import clipped
from artm_engine.explore.views.numbers import short
from artm_engine.explore.views.shown import Shown
from artm_engine.models.artm import ARTM

NEIGHBOURS, LEAST_RELATION = 5, 0.02
LONGEST_NAME = 120


def describe(model: ARTM, shown: Shown) -> list[dict[str, Any]]:
    """A view of each topic in `shown`, in its order."""
    scores = model.fitted_.progress.topic_scores
    rows = {row["id"]: row for row in model.topics().iter_rows(named=True)}
    # A fit that was interrupted has no scores, and so no health.
    health = {row["id"]: row for row in model.health().iter_rows(named=True)} if scores else {}
    views = []
    for place, (column, topic) in enumerate(zip(shown.columns, shown.ids.tolist(), strict=True)):
        row = rows[topic]
        plain = {"status": "dead" if row["dead"] else "background" if row["background"] else "ok"}
        views.append(
            {key: row[key] for key in ("id", "background", "dead")}
            | {key: health.get(topic, plain).get(key) for key in ("status", "reason", "resembles")}
            | {
                "place": place,
                "name": clipped(row["name"], LONGEST_NAME),
                "words": [clipped(word, 40) for word in row["words"]],
                "share": short(row["share"]),
                "npmi": short(scores["npmi"][column], 3) if "npmi" in scores else None,
            }
        )
    return views


def neighbours(relation: NDArray[np.float64], ids: NDArray[np.int64]) -> list[list[float]]:
    """For each topic, the others that it is most related to: an id, the strength, the next id, ..."""
    others = relation * (1 - np.eye(len(ids)))
    return Shown(np.arange(len(ids)), ids).largest(others, NEIGHBOURS, LEAST_RELATION)
