"""The report on the number of topics, for an input as a run would read it."""

import logging
import os
from typing import Any

from artm_engine import Corpus
from artm_engine.models.counting.choice import bounds
from artm_engine.models.counting.survey import TopicCount, count_topics
from artm_engine.models.sheets import write_sheet
from artm_flows.experiment import Experiment
from artm_flows.outputs import Destination
from artm_flows.preparing import prepare

log = logging.getLogger(__name__)

SETTINGS = "min_topics", "max_topics", "random_state", "n_jobs"
TABLES = {name: f"{name.replace('_', '-')}.csv" for name in ("criteria", "by_topics", "selection", "density")}
FIGURE = "topic-count.png"


def topic_count(source: str | os.PathLike[str] | Experiment, /, **settings: Any) -> TopicCount:
    """Report on data, or on an experiment file's input; `settings` override it.

    The tables and the figure are written if `out` is among the `settings`. The file's own `out` is its run's.
    """
    experiment = Experiment.load(source, **settings)
    out = experiment.out if settings.get("out") else None
    destination = out and Destination.in_folder(out, [*TABLES.values(), FIGURE])
    bounds(experiment.model)
    if destination:
        destination.check()
    corpus = Corpus.open(prepare(experiment)[0])
    log.info(f"Counting the topics of {len(corpus):,} documents")
    found = count_topics(corpus, **{name: getattr(experiment.model, name) for name in SETTINGS})
    if destination:
        with destination.write() as draft:
            for name, table in found.tables.items():
                write_sheet(table, draft / TABLES[name])
            found.figure().savefig(draft / FIGURE, dpi=110)
    return found
