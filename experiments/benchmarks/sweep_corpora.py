"""The public corpora as a sweep sees them, with the product's own preprocessing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from artm_engine import Corpus
from artm_engine.corpus.batch import concatenate
from artm_flows.experiment import Experiment
from artm_flows.preparing import prepare
from artm_flows.sweeps.outcome import Outcome, explore
from artm_flows.sweeps.splits import Splits
from artm_flows.tracking.environment import overridden
from experiments.benchmarks.corpora import FILES, SCRATCH, SHARED
from experiments.benchmarks.fitters.job import Documents


def prepared(name: str, **settings: Any) -> tuple[Experiment, Path]:
    """The experiment and its batches."""
    experiment = Experiment.load(SHARED / FILES[name], **settings)
    with overridden({"ARTM_HOME": os.fspath(SCRATCH / "home")}):
        return experiment, prepare(experiment)[0]


def splits(name: str, **settings: Any) -> Splits:
    experiment, batches = prepared(name, **settings)
    return Splits.of(experiment, Corpus.open(batches))


def swept(name: str, **settings: Any) -> Outcome:
    experiment, batches = prepared(name, **settings)
    with fresh_home():
        return explore(experiment, batches, lambda study: None)


@contextmanager
def fresh_home() -> Iterator[None]:
    """So that no earlier study is resumed."""
    with tempfile.TemporaryDirectory() as home, overridden({"ARTM_HOME": home}):
        yield


def for_a_peer(corpus: Corpus) -> Documents:
    order = concatenate(list(corpus.batches)).order
    assert order
    return Documents(order.indptr, order.words, np.array(corpus.vocabulary.tokens), np.full(len(corpus), ""))
