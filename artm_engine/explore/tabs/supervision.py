"""The topics against the labels and the target."""

from typing import Any

import numpy as np

from artm_engine.em.hooks import ratio
from artm_engine.explore.views.atlas import Atlas, View
from artm_engine.explore.views.columns import clipped
from artm_engine.explore.views.numbers import short
from artm_engine.models.supervision.classes import NAMES, Labels
from artm_engine.models.supervision.predictions import learned_by
from artm_engine.models.supervision.tasks import Stored, Target, mean_of
from artm_engine.scores.catalogue import OF_PREDICTIONS

MOST_LABELS, TOPICS_A_LABEL, LABELS_A_TOPIC = 500, 4, 8
LEAST_SHARE = 0.01


def values(atlas: Atlas) -> View | None:
    settings, scores = atlas.model.settings_, atlas.model.scores_
    if not (settings.label or settings.target):
        return None
    learned = learned_by(atlas.model.fitted_)
    return {
        "scores": {name: short(scores[name]) for name in OF_PREDICTIONS if name in scores},
        "label": settings.label and {"name": settings.label, **_labels(atlas, learned)},
        "target": settings.target and {"name": settings.target, **_target(atlas, learned)},
    }


def _labels(atlas: Atlas, learned: Stored) -> View:
    """The commonest labels, each with p(t|c); and for each topic, p(c|t) of those."""
    (gram, moments), names = Labels.sums_in(learned), learned[NAMES].values.tolist()
    sizes, shown = moments.sum(axis=0), atlas.shown
    order = np.argsort(-sizes.round(3), kind="stable")[:MOST_LABELS]
    topics = shown.largest(ratio(moments, sizes).T[order], TOPICS_A_LABEL, LEAST_SHARE)
    by_topic: dict[int, list[Any]] = {}
    shares = ratio(moments[:, order], gram.sum(axis=1, keepdims=True))
    for topic, own in zip(shown.ids.tolist(), shares[shown.columns], strict=True):
        largest = np.argsort(-own, kind="stable")[:LABELS_A_TOPIC].tolist()
        by_topic[topic] = [[place, short(own[place])] for place in largest if own[place] >= LEAST_SHARE]
    labels = [
        {"name": clipped(names[c], 80), "size": round(sizes[c]), "topics": own}
        for c, own in zip(order, topics, strict=True)
    ]
    return {"labels": labels, "byTopic": by_topic}


def _target(atlas: Atlas, learned: Stored) -> View:
    """An effect is the change in the prediction when a tenth of an average document goes to the topic."""
    [mean] = mean_of(*Target.sums_in(learned))
    effects = (Target.weights(learned)[atlas.shown.columns] - mean) / 10
    return {"mean": short(mean), "effects": list(zip(atlas.shown.ids.tolist(), short(effects), strict=True))}
