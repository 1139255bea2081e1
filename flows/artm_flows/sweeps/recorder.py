"""What a sweep leaves in MLflow: a parent run, with a child for each trial and one for the model."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path

import mlflow
from mlflow.entities import Run, RunTag

from artm_flows import job
from artm_flows.errors import one_line, without_secrets
from artm_flows.experiment import Experiment
from artm_flows.sweeps import results
from artm_flows.sweeps.job import SweepTracker
from artm_flows.sweeps.outcome import Outcome
from artm_flows.sweeps.report import SweepReport
from artm_flows.sweeps.study import Study
from artm_flows.sweeps.trial import Trial
from artm_flows.tracking import entries, store
from artm_flows.tracking.liveness import process_tags
from artm_flows.tracking.recorder import recording
from artm_flows.tracking.store import PARENT

STUDY, TRIAL = "artm.study", "artm.trial"


def sweep_title(experiment: Experiment) -> str:
    return experiment.name or f"{experiment.dataset}, sweep"


@contextmanager
def recording_sweep(experiment: Experiment, tags: dict[str, str]) -> Iterator[SweepTracker]:
    recorder = SweepRecorder(experiment, tags)
    with store.ending(recorder.end, lambda: not recorder.failure):
        yield recorder


class SweepRecorder(SweepTracker):
    """A failure after the start becomes a note. The same command records later whatever is missing."""

    registers = True

    def __init__(self, experiment: Experiment, tags: dict[str, str]) -> None:
        self.client, self.experiment = store.connect(), experiment
        self.tags = tags | {"mlflow.source.name": "artm sweep"}
        self._parent: store.OpenRun | None = None
        self.failure = ""
        self._recorded: set[int] = set()

    @property
    def parent(self) -> store.OpenRun:
        if not self._parent:
            raise RuntimeError("a sweep has its run from the first report of progress")
        return self._parent

    def on_progress(self, study: Study) -> None:
        if not self._parent:
            with store.refusals("MLflow cannot start a run"):
                self._parent = self._open(study.stored.study_name.rpartition("-")[2])
        with self._noting_failure():
            for trial in () if self.failure else study.trials:
                if trial.number not in self._recorded:
                    self._log_trial(self.parent, trial)
                    self._recorded.add(trial.number)

    def final_run(self, run: Experiment, batches: Path) -> AbstractContextManager[job.Tracker]:
        named = run.model_copy(update={"name": f"recommended, {run.model.n_topics} topics"})
        return recording(named, batches, self.tags | {PARENT: self.parent.run_id})

    def record(self, report: SweepReport, outcome: Outcome) -> SweepReport:
        run_id, best = self.parent.run_id, outcome.finalists[0].trial.number
        with self._noting_failure():
            scores = {f"test/{name}": value for name, value in report.scores.items()}
            scores |= {f"default_test/{name}": value for name, value in report.default_scores.items()}
            scores |= {f"trials/{state}": n for state, n in report.trials.items()}
            last, row = outcome.trials[-1], scores | {"pass": len(outcome.trials)}
            metrics = entries.metrics(entries.points([row]), last.started + last.seconds)
            self.client.log_batch(run_id, metrics, tags=[RunTag("artm.recommended_trial", str(best))])
            for name in results.FILES:
                self.client.log_artifact(run_id, report.out / name)
        notes = [f"MLflow did not record the whole sweep: {self.failure}"] if self.failure else []
        page = store.run_page(self.parent.experiment_id, run_id)
        return replace(report, sweep_run_id=run_id, sweep_run_url=page, notes=[*report.notes, *notes])

    def end(self, status: str) -> None:
        if self._parent:
            store.end_run(self.client, self._parent, status)

    def _open(self, study: str) -> store.OpenRun:
        """A sweep that is resumed goes on in its earlier run."""
        client, experiment = self.client, self.experiment
        project = experiment.project or experiment.dataset
        if not mlflow.active_run():
            where = store.experiment_id(client, project)
            for earlier in client.search_runs([where], f"tags.`{STUDY}` = '{study}'", max_results=1):
                run_id = earlier.info.run_id
                client.log_batch(run_id, tags=[RunTag(*tag) for tag in (self.tags | process_tags()).items()])
                client.update_run(run_id, "RUNNING")
                self._find_trials(where, run_id)
                return store.OpenRun(where, run_id)
        parent = store.open_run(client, project, sweep_title(experiment), self.tags | {STUDY: study})
        asked = experiment.sweep.model_dump(
            mode="json", include={"objectives", "constraints", "space", "sampler"}
        )
        client.log_batch(parent.run_id, params=entries.params(without_secrets(asked), entries.as_json))
        return parent

    def _find_trials(self, where: str, parent: str) -> None:
        children: list[Run] = self.client.search_runs(
            [where], f"tags.`{PARENT}` = '{parent}'", max_results=50_000
        )
        for child in (each for each in children if TRIAL in each.data.tags):
            if child.info.status in ("FINISHED", "FAILED"):
                self._recorded.add(int(child.data.tags[TRIAL]))
            else:
                self.client.delete_run(child.info.run_id)

    def _log_trial(self, parent: store.OpenRun, trial: Trial) -> None:
        tags = process_tags() | {PARENT: parent.run_id, TRIAL: str(trial.number), "artm.state": trial.state}
        tags |= {"artm.error": trial.error} if trial.error else {}
        name = f"trial {trial.number}" + ("" if trial.params else ", default fit")
        run_id: str = self.client.create_run(
            parent.experiment_id, int(trial.started * 1000), tags, name
        ).info.run_id
        status, ended = "KILLED", trial.started + trial.seconds
        try:
            metrics = entries.metrics(entries.points(trial.curve), ended)
            params = entries.params(without_secrets(trial.point), entries.as_json)
            self.client.log_batch(run_id, metrics, params)
            status = "FAILED" if trial.state == "failed" else "FINISHED"
        finally:
            self.client.set_terminated(run_id, status, int(ended * 1000))

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.failure = one_line(error)[:400]
