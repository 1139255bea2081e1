"""A sample of documents cut into segments, and a bigram model's word pairs."""

from typing import Any

import numpy as np
import polars as pl

from artm_engine.explore.views.atlas import Atlas
from artm_engine.explore.views.columns import clipped
from artm_engine.explore.views.details import details
from artm_engine.explore.views.numbers import short
from artm_engine.models.sequences.segments import segment_table
from artm_engine.models.sequences.settings import method_of, wants_segments
from artm_engine.models.sequences.word_pairs import has_pairs

# These keep the page's size bounded.
SAMPLED, MOST_DOCUMENTS, MOST_SEGMENTS, CHARACTERS = 200, 30, 60, 400
PAIRS_A_TOPIC = 12


def values(atlas: Atlas) -> dict[str, Any] | None:
    model = atlas.model
    found = {
        "segments": _segments(atlas) if wants_segments(model.settings_) else None,
        "pairs": _pairs(atlas) if has_pairs(model) else None,
    }
    return found if any(found.values()) else None


def _segments(atlas: Atlas) -> dict[str, Any] | None:
    collection, settings = atlas.collection, atlas.model.settings_
    rows = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(~collection.empty))[:SAMPLED])
    corpus = collection.corpus(rows)
    # An index without the texts has lost the order of their words.
    if not len(rows) or any(batch.order is None or batch.order.sentences is None for batch in corpus.batches):
        return None
    texts = collection.texts(rows) if atlas.settings.excerpts else None
    table = segment_table(atlas.model, corpus, collection.rows(rows), settings, [texts] if texts else None)
    each = table.with_columns(place=(pl.col("segment") == 0).cum_sum()).partition_by("place")
    shown = np.argsort([len(own) == 1 for own in each], kind="stable")[:MOST_DOCUMENTS]
    about = details(collection, rows[shown], CHARACTERS, prose=bool(texts))
    documents = [
        {"row": int(rows[i]), "id": own["id"], "title": own["title"], "count": len(each[i])}
        | {"segments": list(map(_segment, each[i].head(MOST_SEGMENTS).iter_rows(named=True)))}
        for i, own in zip(shown.tolist(), about, strict=True)
    ]
    return {"method": method_of(settings), "mean": len(table) / len(rows), "documents": documents}


def _segment(row: dict[str, Any]) -> dict[str, Any]:
    text = {"text": clipped(row["text"].strip(), CHARACTERS)} if "text" in row else {}
    return {name: row[name] for name in ("start", "end", "topic", "share")} | text


def _pairs(atlas: Atlas) -> dict[int, list[Any]]:
    table = atlas.model.word_pairs(PAIRS_A_TOPIC).filter(pl.col("topic").is_in(atlas.shown.ids.tolist()))
    found: dict[int, list[Any]] = {}
    for topic, first, second, count, probability in table.iter_rows():
        found.setdefault(topic, []).append(
            [clipped(f"{first} {second}", 80), short(count), short(probability)]
        )
    return found
