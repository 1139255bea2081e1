"""From an experiment to its trials, their front and the recommended settings."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from artm_engine import Corpus
from artm_engine.em.device import on_device
from artm_engine.em.remote.crew import current_cluster
from artm_engine.em.workers import Workers
from artm_engine.models.counting.choice import bounds, choose
from artm_engine.models.extensions import prepared
from artm_engine.models.fitting.recipes import resolve
from artm_engine.models.fitting.sizing import fits_at_once, parts_of
from artm_engine.models.settings import ModelSettings
from artm_engine.schema import validate
from artm_flows.experiment import Experiment
from artm_flows.sweeps.criteria import Criteria
from artm_flows.sweeps.finalists import Finalist, mean, run_finalists
from artm_flows.sweeps.front import pareto_front
from artm_flows.sweeps.importance import importances
from artm_flows.sweeps.proposals import Proposer
from artm_flows.sweeps.ranges import syntax_shown
from artm_flows.sweeps.remote import RemoteTrainer
from artm_flows.sweeps.search import search, trial_threads
from artm_flows.sweeps.space import TOPICS, Space
from artm_flows.sweeps.splits import Splits
from artm_flows.sweeps.study import Study, open_study
from artm_flows.sweeps.trainer import Trainer
from artm_flows.sweeps.trial import Standing, Trial

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    study: str
    criteria: Criteria
    trials: list[Trial]
    front: list[Trial]
    finalists: list[Finalist]
    """The recommended one first."""
    importances: dict[str, dict[str, float]]
    documents: dict[str, int]
    """How many each split has."""
    regularizers: list[Any]
    """The recommended trial's, with those of its recipe and its background topics."""

    @property
    def notes(self) -> list[str]:
        failures = Counter(trial.error for trial in self.trials if trial.state == "failed")
        notes = [f"{n} of the trials failed: {error}" for error, n in failures.most_common(3)]
        best = self.finalists[0]
        gain_on_test = self.criteria.gains(Standing(mean(best.tests), mean(best.default_tests)))[0]
        if len(best.complete) < len(best.runs):
            notes.append(f"The recommended settings failed on {len(best.runs) - len(best.complete)} seeds.")
        if violated := [text for text, excess in self.criteria.excesses(best.standing).items() if excess > 0]:
            notes.append(f"The recommended trial meets {violated[0]!r} on its own seed, but not on average.")
        if not best.trial.params:
            notes.append(
                "No trial beat the default fit within the constraints, so that is the one recommended."
            )
        elif gain_on_test <= 0:
            notes.append(
                f"On the test documents, its {self.criteria.lead} is no better than the default fit's."
            )
        return notes


def explore(experiment: Experiment, batches: Path, on_progress: Callable[[Study], None]) -> Outcome:
    """Search, going on from the trials of an earlier attempt, and run the finalists."""
    with syntax_shown({"beta": experiment.model.beta} | experiment.sweep.space):
        return _explore(experiment, Corpus.open(batches), on_progress)


def _explore(experiment: Experiment, corpus: Corpus, on_progress: Callable[[Study], None]) -> Outcome:
    sweep = experiment.sweep
    corpus = prepared(experiment.model, corpus)
    space, criteria = Space.of(experiment, corpus), Criteria.of(sweep, experiment.model)
    splits = Splits.of(experiment, corpus)
    space = space.with_auto(lambda settings: _auto(settings, splits.training))
    propose = Proposer(space, criteria, sweep.sampler == "random")
    trainer: Trainer
    if cluster := current_cluster():
        side_by_side = min(sweep.parallel_trials, cluster.size)
        trainer = RemoteTrainer(space, criteria, splits, experiment.plugins, cluster, side_by_side)
    else:
        n_cores = Workers(experiment.model.n_jobs).n_threads
        side_by_side = min(sweep.parallel_trials, n_cores, _room_for_trials(space, splits.training))
        trainer = Trainer(space, criteria, splits, n_cores // side_by_side)
    with (
        open_study(experiment, corpus, space, criteria) as study,
        trial_threads(trainer, side_by_side) as threads,
    ):
        log.info(f"Searching {len(space.ranges)} settings on {len(splits.training):,} documents")
        if study.trials:
            log.info(f"Resuming after {len(study.trials):,} trials")
        on_progress(study)
        for trial in search(study, propose, trainer, threads, sweep):
            log.info(_in_a_line(trial, criteria))
            on_progress(study)
        log.info(f"Running the finalists on {sweep.finalist_seeds} seeds")
        trials = study.trials
        finalists = run_finalists(trials, criteria, trainer, threads, sweep)
        best = resolve(validate(ModelSettings, finalists[0].trial.settings), splits.training)
        return Outcome(
            study.stored.study_name,
            criteria,
            trials,
            pareto_front(trials, criteria),
            finalists,
            importances(trials, space, criteria),
            {name: len(part) for name, part in vars(splits).items()},
            best.regularizers or [],
        )


def _room_for_trials(space: Space, training: Corpus) -> int:
    counts = [each or space.base[TOPICS] for each in space.topic_counts]
    settings = resolve(validate(ModelSettings, space.default(min(counts))), training)
    return fits_at_once(training, max(counts), parts_of(vars(settings)))


def _auto(settings: ModelSettings, training: Corpus) -> int:
    log.info("Choosing the number of topics")
    with on_device(Workers(settings.n_jobs), settings.device) as workers:
        choice = choose(training, *bounds(settings), settings.random_state or 0, workers)
    log.info(choice.note)
    return choice.number


def _in_a_line(trial: Trial, criteria: Criteria) -> str:
    ending = {"stopped": f"stopped after {len(trial.curve)} passes", "failed": f"failed: {trial.error}"}
    said = ending.get(trial.state) or ", ".join(
        f"{name} {trial.last.scores[name]:.4g}" for name in criteria.signs
    )
    return f"Trial {trial.number}, {trial.n_topics} topics: {said}"
