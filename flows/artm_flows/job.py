"""The order of a run's steps, which is the same with and without Prefect and MLflow."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from artm_engine import Corpus, budget
from artm_engine.em.remote.crew import current_cluster
from artm_engine.errors import ArtmError, StorageError
from artm_engine.models.artm import ARTM
from artm_engine.models.edits.settings import EditSettings
from artm_engine.models.extensions import prepared
from artm_engine.models.fitted import inference_shared
from artm_engine.models.fitting.beginning import decide
from artm_engine.models.fitting.gpu_options import check_device
from artm_engine.models.fitting.loops import check_distributable
from artm_engine.models.saving import MODEL
from artm_flows import steps
from artm_flows.browsing import additions
from artm_flows.clusters.refusal import check_settings
from artm_flows.clusters.using import using
from artm_flows.edits.step import apply_edits
from artm_flows.errors import one_line
from artm_flows.experiment import Experiment
from artm_flows.home import state_folder
from artm_flows.inference import open_model
from artm_flows.outputs import Destination, save_or_rescue
from artm_flows.preparing import Orchestrator, directly
from artm_flows.refresh import drift, earlier_tables
from artm_flows.report import Report

# Prefect and MLflow in this process, and Prefect's server beside it.
TRACKING_BYTES = 430 * budget.MB


class Tracker:
    """Is told how a run goes. This one keeps nothing; no tracker may raise."""

    def on_pass(self, row: dict[str, float]) -> None:
        pass

    def champion(self) -> ARTM | None:
        """The registered model that this run's is to succeed."""
        return None

    def record(self, report: Report) -> Report:
        """Store the results that are in `report.out`, and add to the report where they went."""
        return report


def check_destination(experiment: Experiment) -> None:
    check_device(experiment.model, on_cluster=experiment.cluster.wanted)
    if experiment.out and MODEL.holds(experiment.out):
        raise StorageError(
            f"{experiment.out} is a saved model, which would hide a new one inside it: "
            f"out is a folder of results, whose model is in {steps.MODEL_FOLDER}/"
        )
    if experiment.out:
        Destination.in_folder(experiment.out, steps.RESULTS).check()


@contextmanager
def on_cluster(experiment: Experiment, step: Orchestrator = directly, insists: bool = True) -> Iterator[None]:
    """Within, reading and training use the experiment's cluster, if it has one."""
    if insists and experiment.cluster.wanted and not current_cluster():
        check_settings(experiment.model)
    with using(experiment.cluster, experiment.model.n_jobs, in_flow=step is not directly, insists=insists):
        yield


@contextmanager
def within_budget(size: str | None, step: Orchestrator = directly) -> Iterator[None]:
    """For all that a flow does between its steps, and with what tracking takes set aside."""
    tracking, folder = 0 if step is directly else TRACKING_BYTES, state_folder("cache")
    with budget.limited(size, folder), budget.within(replace(budget.current(), tracking=tracking)):
        yield


def finish(experiment: Experiment, batches: Path, tracker: Tracker, step: Orchestrator = directly) -> Report:
    """Train, evaluate and record. The topics take their ids from the champion, or from `from_model`."""
    reference = experiment.refreshing.from_model
    named = open_model(reference) if reference else None

    def on_pass(row: dict[str, float]) -> None:
        steps.log_pass(row)
        tracker.on_pass(row)

    def previous() -> ARTM | None:
        return tracker.champion() or named

    def save(results: Path) -> Path:
        return step(steps.train)(experiment, batches, results, on_pass, previous)

    def evaluate(saved: Path) -> Report:
        report = step(steps.evaluate)(experiment, batches, saved)
        return drift.with_drift(report, ARTM.load(saved)) if named else report

    with (
        within_budget(experiment.model.memory_budget, step),
        on_cluster(experiment, step),
        inference_shared(),
    ):
        if (cluster := current_cluster()) and cluster.insists:
            check_distributable(decide(experiment.model, prepared(experiment.model, Corpus.open(batches))))
        return _conclude(experiment, save, evaluate, tracker)


def finish_update(
    experiment: Experiment,
    model: ARTM,
    batches: Path,
    tracker: Tracker,
    earlier: str | None,
    step: Orchestrator = directly,
    retried: Iterable[str] = (),
) -> Report:
    """The results of a model that was updated from `earlier`, also with the documents of `retried`."""
    # Merges and splits were for the fit; only a namer has work to do after each update.
    editing = EditSettings(namer=experiment.editing.namer if model.changes_.documents else None)
    experiment = experiment.model_copy(update={"seeds": 1, "editing": editing})

    def save(results: Path) -> Path:
        if editing.namer:
            apply_edits(experiment, model, Corpus.open(batches), None, results)
        save_or_rescue(model.save, results / steps.MODEL_FOLDER, experiment.out)
        return results / steps.MODEL_FOLDER

    def evaluate(saved: Path) -> Report:
        report = step(steps.evaluate)(experiment, batches, saved, earlier)
        additions.join(saved.parent, model, retried)
        notes = [] if model.changes_.documents else ["No document is new, so there is no new version."]
        passes = len(model.history_) if model.changes_.documents else 0
        report = replace(report, passes=passes, converged=False, notes=[*report.notes, *notes])
        return drift.with_drift(report, model)

    def set_aside(results: Path, out: Path) -> list[str]:
        return earlier_tables.keep(out, results, Corpus.open(batches).identities)

    with within_budget(model.memory_budget, step):
        return _conclude(experiment, save, evaluate, tracker, set_aside)


def _conclude(
    experiment: Experiment,
    save: Callable[[Path], Path],
    evaluate: Callable[[Path], Report],
    tracker: Tracker,
    set_aside: additions.SetAside | None = None,
) -> Report:
    """Work in a folder of the home, so that a result survives whatever happens to `out`."""
    started = time.time()
    results = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=state_folder("runs")))
    try:
        saved = save(results)
    except BaseException:
        with suppress(OSError):
            results.rmdir()
        raise
    try:
        report = tracker.record(evaluate(saved))
        if not experiment.out:
            return report
        destination = Destination.in_folder(experiment.out, steps.RESULTS)
        notes = additions.deliver(results, destination, started, set_aside)
        notes += [] if experiment.exploring.excerpts else earlier_tables.with_text(experiment.out)
    except (ArtmError, OSError) as error:
        raise StorageError(f"{one_line(error)}. The trained model is in {saved}") from None
    shutil.rmtree(results, ignore_errors=True)
    return replace(report, out=experiment.out, notes=[*report.notes, *notes])
