"""Each topic's words in every language, and how its first words are translated in it."""

from typing import Any

import numpy as np

from artm_engine.explore.views.atlas import Atlas
from artm_engine.explore.views.columns import clipped
from artm_engine.explore.views.numbers import short
from artm_engine.scores.topics import top_words

WORDS, TRANSLATIONS, LEAST_PROBABILITY = 10, 2, 0.1


def values(atlas: Atlas) -> dict[str, Any] | None:
    """By topic and language: the `share` of its tokens, and `words` as id, label and translations."""
    model = atlas.model
    if not model.languages_:
        return None
    from artm_engine.models.languages.translations import Translations

    state, vocabulary, known = model.fitted_.delivered, model.encoder_.vocabulary, Translations(model.fitted_)
    shares = model.language_words(1)["share"].to_numpy().reshape(state.width, -1)
    spans = [vocabulary.modalities[name] for name in model.languages_.values()]
    ranked = [top_words(state.phi[span], state.width, WORDS) for span in spans]

    def word(w: int, column: int) -> list[Any]:
        pairs = known.of(np.array([w]))
        pairs = pairs[known.by_topic[pairs, column] >= LEAST_PROBABILITY]
        pairs = pairs[
            np.argsort(-known.by_topic[pairs, column], kind="stable")[: TRANSLATIONS * (len(spans) - 1)]
        ]
        label, *others = (
            clipped(vocabulary.labels[each], 80) for each in (w, *known.pairs.u[pairs].tolist())
        )
        return [w, label, others]

    topics = {
        topic: [
            {
                "share": short(shares[column, i]),
                "words": [word(span.start + w, column) for w in ranked[i][column].tolist() if w >= 0],
            }
            for i, span in enumerate(spans)
        ]
        for topic, column in zip(atlas.shown.ids.tolist(), atlas.shown.columns.tolist(), strict=True)
    }
    return {"names": [clipped(name, 40) for name in model.languages_], "topics": topics}
