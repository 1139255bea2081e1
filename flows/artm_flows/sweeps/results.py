"""The files and the report of a sweep."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from artm_engine.models.saving import describe
from artm_engine.models.settings import ModelSettings
from artm_engine.models.sheets import write_sheet
from artm_engine.schema import validate
from artm_flows.experiment import Experiment, options
from artm_flows.report import Report
from artm_flows.sweeps.finalists import mean
from artm_flows.sweeps.outcome import Outcome
from artm_flows.sweeps.report import SweepReport
from artm_flows.sweeps.trial import Trial

FILES = RECOMMENDED, TRIALS, PAGE = "recommended.yaml", "trials.csv", "sweep.html"
# Running the recommended file is to write over nothing, register nothing and use no cluster, unless asked.
_NOT_REPEATED = {"out", "name", "register_as", "workers", "scheduler", "cluster_key"}


def recommended(experiment: Experiment, outcome: Outcome) -> Experiment:
    """The run that delivers the recommended model."""
    kept = {name: value for name, value in experiment.flat().items() if options()[name].section != "sweep"}
    means = {"n_jobs": experiment.model.n_jobs, "memory_budget": experiment.model.memory_budget}
    settings = outcome.finalists[0].trial.settings | means
    return validate(Experiment, kept | settings)


def registry_name(experiment: Experiment, outcome: Outcome) -> str:
    """By default one of its own: under another model's name it would take that one's ids, and its place."""
    study = outcome.study.rpartition("-")[2][:6]
    own = f"{experiment.dataset:.100}-sweep-{study}-{outcome.finalists[0].trial.number}"
    return experiment.register_as or re.sub(r"^\W|[^\w. -]", "_", own)


def write(folder: Path, run: Experiment, outcome: Outcome) -> None:
    from artm_flows.sweeps.page import page

    stated = {*run.changed(), "n_topics", "random_state"} - _NOT_REPEATED
    changed = {
        name: value
        for name, value in run.flat().items()
        if name in stated and options()[name].section != "sweep"
    }
    text = yaml.safe_dump(changed, allow_unicode=True, sort_keys=False)
    (folder / RECOMMENDED).write_text(text, "utf-8")
    write_sheet(trial_table(outcome), folder / TRIALS)
    (folder / PAGE).write_text(page(run, outcome, text), "utf-8")


def trial_table(outcome: Outcome) -> pl.DataFrame:
    """A stopped trial has the validation scores of its last check."""
    front, criteria = {trial.number for trial in outcome.front}, outcome.criteria

    def row(trial: Trial) -> dict[str, Any]:
        scores = trial.last.scores if trial.standings else {}
        excesses = criteria.excesses(trial.last) if trial.state == "complete" else {}
        return {
            "trial": trial.number,
            "state": trial.state,
            "on_front": trial.number in front,
            "violates": "; ".join(text for text, excess in excesses.items() if excess > 0),
            "n_topics": str(trial.n_topics),
            "passes": len(trial.curve),
            "shared_passes": trial.shared_passes,
            "seconds": round(trial.seconds, 3),
            "error": trial.error,
            **{name: str(value) for name, value in trial.params.items()},
            **{f"validation_{name}": float(value) for name, value in scores.items()},
            **{f"test_{name}": float(value) for name, value in trial.test.items()},
        }

    return pl.DataFrame(list(map(row, outcome.trials)), infer_schema_length=None)


def sweep_report(report: Report, outcome: Outcome) -> SweepReport:
    best, states = outcome.finalists[0], Counter[str](trial.state for trial in outcome.trials)
    return SweepReport(
        **vars(replace(report, scores=mean(best.tests), notes=[*outcome.notes, *report.notes])),
        default_scores=mean(best.default_tests),
        model_scores=report.scores,
        objectives=list(outcome.criteria.signs),
        constraints=[each.text for each in outcome.criteria.constraints],
        recommended=_described(best.trial),
        front=[_described(trial) for trial in sorted(outcome.front, key=lambda trial: trial.n_topics)],
        trials={state: states[state] for state in ("complete", "stopped", "failed")},
        search_seconds=outcome.trials[-1].searched_seconds,
        study=outcome.study,
    )


def _described(trial: Trial) -> dict[str, Any]:
    usual = describe(ModelSettings())
    return {
        "trial": trial.number,
        "n_topics": trial.n_topics,
        "params": trial.params,
        "settings": {name: value for name, value in trial.settings.items() if value != usual[name]},
        "scores": trial.test,
        "validation_scores": trial.last.scores,
    }
