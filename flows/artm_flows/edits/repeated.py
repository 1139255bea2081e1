"""The edits of an experiment that is run again, when the model before it has had them.

The ids that they name have retired, so a fresh fit's topics are recognised by their words.
"""

import logging

import numpy as np
from numpy.typing import NDArray

from artm_engine import Corpus
from artm_engine.errors import InputError
from artm_engine.models.artm import ARTM
from artm_engine.models.judging.matching import similarities
from artm_flows.experiment import Experiment

log = logging.getLogger(__name__)


def repeat_edits(experiment: Experiment, model: ARTM, earlier: ARTM, corpus: Corpus) -> Experiment:
    """Merge and split as `earlier` was, before `model` takes its ids. Gives what is left to do."""
    asked, roster = experiment.editing, earlier.fitted_.roster
    # A part is less like the whole than a topic is like its earlier self.
    least = experiment.refreshing.same_topic_threshold / 2

    def now(topic: int) -> frozenset[int]:
        return frozenset(roster.heirs.get(topic, [topic]))

    def likeness() -> NDArray[np.float64]:
        try:
            return np.asarray(similarities(model, earlier, "cosine"), np.float64)
        except InputError:
            return np.zeros((model.settings_.n_topics, earlier.settings_.n_topics))

    merged = [group for group in asked.merge if len(set(map(now, group))) == 1]
    for group in merged:
        alike, ids = likeness(), model.topic_ids_
        best, nearest = alike.max(axis=1), alike.argmax(axis=1)
        parts = [
            ids[t] for t in np.argsort(-best) if best[t] >= least and roster.ids[nearest[t]] in now(group[0])
        ]
        if len(parts) > 1:
            log.info(f"Repeating the merge of topics {', '.join(map(str, group))}")
            model.edit(corpus, merge=[parts[: len(set(group))]], edit_passes=asked.edit_passes)
        else:
            log.warning(
                f"Not merging {', '.join(map(str, group))} again: this fit has no such pair of topics"
            )
    split = [topic for topic in asked.split if len(now(topic)) > 1]
    for topic in split:
        alike = likeness()
        alike = alike[:, np.isin(roster.ids[: alike.shape[1]], list(now(topic)))]
        wholes = set(alike.argmax(axis=0)[alike.max(axis=0) >= least].tolist())
        # A fit that has found the parts by itself needs no split.
        if len(wholes) == 1:
            log.info(f"Repeating the split of topic {topic}")
            whole = model.topic_ids_[wholes.pop()]
            model.edit(corpus, split=whole, split_parts=asked.split_parts, edit_passes=asked.edit_passes)
        else:
            log.warning(f"Not splitting {topic} again: no one topic of this fit holds its parts")
    # Names and hiding are inherited, and go with a topic that the fit no longer has.
    left = {
        "merge": tuple(group for group in asked.merge if group not in merged),
        "split": tuple(topic for topic in asked.split if topic not in split),
        "rename": {topic: name for topic, name in asked.rename.items() if roster.names.get(topic) != name},
        "hide": tuple(topic for topic in asked.hide if topic not in roster.hidden),
    }
    return experiment.model_copy(update={"editing": asked.model_copy(update=left)})
