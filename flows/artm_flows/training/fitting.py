"""Fitting an experiment's model, or the consensus of its seeds, and telling the user how it goes."""

import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from artm_engine import Corpus
from artm_engine.corpus.split import Rows
from artm_engine.models.artm import ARTM
from artm_engine.models.fitting.holdout import Holdout
from artm_engine.models.judging.consensus import fit_consensus
from artm_flows.experiment import Experiment
from artm_flows.interruption import deferred_interrupt

log = logging.getLogger(__name__)

OnPass = Callable[[dict[str, float]], None]


def task_of(experiment: Experiment, corpus: Corpus) -> str:
    n_topics = experiment.model.n_topics
    task = f"Training {n_topics} topics" if n_topics else "Training"
    if levels := experiment.model.levels:
        task = f"Training levels of {', '.join(map(str, levels))} topics"
    elif n_topics == "auto":
        task = "Choosing the number of topics, then training"
    return f"{task} on {len(corpus):,} documents and {len(corpus.vocabulary):,} words"


def fit(
    experiment: Experiment, corpus: Corpus, on_pass: OnPass, checkpoint: Path | None
) -> tuple[ARTM, pl.DataFrame | None]:
    """The model and, with several seeds, its topics' stability."""

    @cache
    def announce(place: int) -> None:
        log.info(f"Seed {place + 1} of {seeds}" if place < seeds else "Training the seeds' consensus")

    def after_seed_pass(place: int, row: dict[str, float]) -> None:
        announce(place)
        log_pass(row)
        raise_if_interrupted()

    def after_pass(row: dict[str, float]) -> None:
        if seeds > 1:
            announce(seeds)
        on_pass(row)
        # A fit saves its checkpoint when this callback raises.
        raise_if_interrupted()

    model, seeds = ARTM(**vars(experiment.model)), experiment.seeds
    holdout: Holdout = experiment.holdout
    if experiment.holdout_by or experiment.holdout_latest:
        holdout = held_out_rows(experiment, corpus)
    options: dict[str, Any] = {"holdout": holdout, "on_pass": after_pass, "checkpoint": checkpoint}
    with deferred_interrupt() as raise_if_interrupted:
        if seeds == 1:
            return model.fit(corpus, **options), None
        consensus = fit_consensus(model, corpus, seeds, on_seed_pass=after_seed_pass, **options)
    return consensus.model, consensus.stability.topics


def held_out_rows(experiment: Experiment, corpus: Corpus) -> Rows:
    """The documents that `train` scores on before it learns from them, given a seed."""
    return corpus.split(experiment.holdout, *experiment.split_rule)[1]


def log_pass(row: dict[str, float]) -> None:
    log.debug("pass", extra={"scores": row})
