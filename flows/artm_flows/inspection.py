"""Looking at an input as a run would read it."""

import os
from typing import Any

from artm_engine import Corpus
from artm_engine.corpus.inspection import Inspection, inspect_corpus
from artm_flows.experiment import Experiment
from artm_flows.preparing import prepare


def inspect(source: str | os.PathLike[str] | Experiment, /, **settings: Any) -> Inspection:
    """Read data, or an experiment file's input; `settings` override it. A later run reuses the batches."""
    batches, _ = prepare(Experiment.load(source, **settings))
    return inspect_corpus(Corpus.open(batches))
