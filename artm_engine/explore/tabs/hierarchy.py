"""The tree: the upper topics, with their links and best documents."""

from typing import Any

import numpy as np

from artm_engine.explore.views.atlas import BEST_DOCUMENTS, Atlas
from artm_engine.explore.views.columns import clipped
from artm_engine.explore.views.numbers import short
from artm_engine.explore.views.topics import LONGEST_NAME
from artm_engine.models.hierarchy.levels import upper_levels

WORDS = 20


def values(atlas: Atlas) -> dict[str, Any]:
    """`links` are [parent, child, p(child|parent), p(parent|child)], with a child's main parent first."""
    model, collection = atlas.model, atlas.collection
    levels, table = upper_levels(model.fitted_), model.hierarchy(WORDS).filter(hidden=False)
    # The page holds each subtopic's best documents, and a parent's are chosen among those.
    rows = np.array([each["row"] for each in atlas.documents], np.int64)
    rows = rows[~collection.empty[rows]]
    best: dict[int, list[tuple[int, Any]]] = {}
    for level in levels:
        theta = level.theta(collection.rows(rows))
        order = np.argsort(-theta * np.log1p(collection.lengths[rows, None]), axis=0, kind="stable")
        for t, topic in enumerate(level.ids):
            best[topic] = [
                (int(rows[d]), short(theta[d, t])) for d in order[:BEST_DOCUMENTS, t] if theta[d, t]
            ]
    topics = [
        {
            "id": row["id"],
            "level": row["level"],
            "name": clipped(row["name"], LONGEST_NAME),
            "words": [clipped(word, 40) for word in row["words"]],
            "share": short(row["share"]),
            "best": best[row["id"]],
        }
        for row in table.iter_rows(named=True)
        if row["id"] in best
    ]
    shown = set(table["id"])
    links = [
        [parent, child, short(of_parent), short(of_child)]
        for _, parent, child, of_parent, of_child in model.parent_links().iter_rows()
        if child in shown
    ]
    return {"levels": len(levels) + 1, "topics": topics, "links": links}
