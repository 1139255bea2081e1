"""Word-intrusion tasks: a topic's top words, shuffled with one that does not belong."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from artm_engine.errors import InputError, SettingsError
from artm_engine.models.judging.matching import subject_phi, subject_topics
from artm_engine.scores.topics import top_words
from artm_engine.text.documents import counted

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM

# An intruder is this high in another topic, or rarity alone would give it away.
INTRUDER_RANK = 20
# In the task's topic it has at most this share of its probability at home, and of the last shown word's.
INTRUDER_SHARE = 0.1


@dataclass(frozen=True)
class IntrusionTasks:
    sheet: pl.DataFrame
    """To hand out: `task`, `word_1`, `word_2`, ..., and an empty `answer` and `comment`."""
    key: pl.DataFrame
    """To keep: `task`, the words, the `intruder` and its `position`, and the `topic` and its `name`."""
    notes: list[str]


def intrusion_tasks(model: ARTM, n_words: int = 5, seed: int = 0) -> IntrusionTasks:
    """A task for each visible subject topic, in random order, with `n_words` top words and an intruder."""
    if not 2 <= n_words <= 100:
        raise SettingsError(f"n_words={n_words}: a task needs from 2 to 100 of its topic's words")
    if seed < 0:
        raise SettingsError(f"seed={seed}: give 0 or more")
    phi, labels = subject_phi(model), model.encoder_.vocabulary.labels
    ids, names, hidden = subject_topics(model).select("id", "name", "hidden")
    ranked = top_words(np.ascontiguousarray(phi), phi.shape[1], max(n_words, INTRUDER_RANK))
    leading = np.setdiff1d(ranked[:, :INTRUDER_RANK], [-1])
    at_home = phi[leading].max(axis=1, initial=0)
    rng = np.random.default_rng(seed)
    rows: list[dict[str, object]] = []
    used: list[int] = []
    skipped = []
    for topic in rng.permutation(phi.shape[1]).tolist():
        if hidden[topic]:
            continue
        own = ranked[topic, :n_words]
        fitting = leading[phi[leading, topic] <= INTRUDER_SHARE * np.minimum(at_home, phi[own[-1], topic])]
        if np.count_nonzero(own >= 0) < n_words or not len(fitting):
            skipped.append(ids[topic])
            continue
        # A word that is seen twice on the sheet is a hint.
        fresh = np.setdiff1d(fitting, [*used, *ranked[:, :n_words].flat])
        used.append(intruder := int(rng.choice(fresh if len(fresh) else fitting)))
        shown = rng.permutation([*own, intruder]).tolist()
        rows.append(
            {"task": len(rows) + 1}
            | {f"word_{place}": labels[w] for place, w in enumerate(shown, 1)}
            | {"intruder": labels[intruder], "position": shown.index(intruder) + 1}
            | {"topic": ids[topic], "name": names[topic]}
        )
    why = f"fewer than {n_words} words, or no word of another topic that is foreign to it"
    if not rows:
        raise InputError(f"no task can be made: every topic has {why}")
    key, blank = pl.DataFrame(rows), pl.lit(None, pl.String)
    left_out = (
        f"No task for {counted(len(skipped), 'topic')} with {why}: {', '.join(map(str, sorted(skipped)))}."
    )
    sheet = key.select("task", r"^word_\d+$", answer=blank, comment=blank)
    return IntrusionTasks(sheet, key, [left_out] if skipped else [])
