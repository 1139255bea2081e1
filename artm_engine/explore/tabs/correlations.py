"""The graph of topics that occur together."""

from typing import Any

import numpy as np

from artm_engine.explore.views import geometry, topic_map
from artm_engine.explore.views.atlas import Atlas

# The page's slider starts at this many links a topic, and goes down to the most.
USUAL_LINKS, MOST_LINKS = 1.2, 5
LEAST_CORRELATION = 0.01


def values(atlas: Atlas) -> dict[str, Any] | None:
    """`links` are two places in `ids` and their correlation, the strongest first."""
    if len(mapped := atlas.mapped) < 2:
        return None
    columns = atlas.shown.columns[[topic["place"] for topic in mapped]]
    correlations = atlas.model.topic_correlations()[np.ix_(columns, columns)].round(3)
    first, second = np.nonzero(np.triu(correlations >= LEAST_CORRELATION, 1))
    order = np.argsort(-correlations[first, second], kind="stable")[: MOST_LINKS * len(mapped)]
    points = geometry.plane(correlations)
    shares, names = np.array([t["share"] for t in mapped]), [t["name"] for t in mapped]
    return {
        "ids": [topic["id"] for topic in mapped],
        "maps": [topic_map.lay_out(points, shares, names, width) for width in topic_map.WIDTHS],
        "links": [[int(first[i]), int(second[i]), float(correlations[first[i], second[i]])] for i in order],
        "usual": min(len(order), round(USUAL_LINKS * len(mapped))),
    }
