"""Each guided topic's guide."""

from typing import Any

from artm_engine.explore.views.atlas import Atlas


def values(atlas: Atlas) -> dict[int, Any]:
    shown = {topic["id"] for topic in atlas.topics}
    rows = atlas.model.guided_topics().iter_rows(named=True)
    return {row["id"]: {"name": row["guide"], "seeds": row["seeds"]} for row in rows if row["id"] in shown}
