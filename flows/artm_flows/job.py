"""The order of a run's steps, which is the same with and without Prefect and MLflow."""

import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import ParamSpec, Protocol, TypeVar

from artm_engine.errors import ArtmError, StorageError
from artm_flows import steps
from artm_flows.errors import one_line
from artm_flows.experiment import Experiment
from artm_flows.home import state_folder
from artm_flows.outputs import Destination
from artm_flows.report import Report

P = ParamSpec("P")
R = TypeVar("R")


class Orchestrator(Protocol):
    def __call__(self, step: Callable[P, R], /) -> Callable[P, R]:
        """Wrap a step, for instance in a Prefect task."""


def directly(step: Callable[P, R], /) -> Callable[P, R]:
    return step


class Tracker:
    """Is told how a run goes. This one keeps nothing; no tracker may raise."""

    def on_pass(self, row: dict[str, float]) -> None:
        pass

    def record(self, report: Report) -> Report:
        """Store the results that are in `report.out`, and add to the report where they went."""
        return report


def check_destination(experiment: Experiment) -> None:
    if experiment.out:
        Destination.in_folder(experiment.out, steps.RESULTS).check()


def prepare(experiment: Experiment, step: Orchestrator = directly) -> tuple[Path, bool]:
    """The input's batches, and whether an earlier run made them."""
    reused = Event()
    batches = step(steps.batch)(experiment, step(steps.preprocess)(experiment), reused.set)
    return batches, reused.is_set()


def finish(experiment: Experiment, batches: Path, tracker: Tracker, step: Orchestrator = directly) -> Report:
    """Train and evaluate in a folder of the home, so that a result survives whatever happens to `out`."""
    results = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=state_folder("runs")))

    def on_pass(row: dict[str, float]) -> None:
        steps.log_pass(row)
        tracker.on_pass(row)

    try:
        saved = step(steps.train)(experiment, batches, results, on_pass)
    except BaseException:
        with suppress(OSError):
            results.rmdir()
        raise
    try:
        report = tracker.record(step(steps.evaluate)(experiment, batches, saved))
        if not experiment.out:
            return report
        Destination.in_folder(experiment.out, steps.RESULTS).copy_from(results)
    except (ArtmError, OSError) as error:
        raise StorageError(f"{one_line(error)}. The trained model is in {saved}") from None
    shutil.rmtree(results, ignore_errors=True)
    return replace(report, out=experiment.out)
