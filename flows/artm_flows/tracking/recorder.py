"""What a run leaves in MLflow."""

import json
import logging
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import yaml
from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, RunTag

from artm_engine import Corpus
from artm_engine.models.artm import ARTM
from artm_engine.models.exports.theta_table import provenance
from artm_flows.browsing import exploring
from artm_flows.errors import one_line, without_credentials, without_secrets
from artm_flows.experiment import Experiment
from artm_flows.job import Tracker
from artm_flows.refresh import drift
from artm_flows.refresh.publisher import Publisher
from artm_flows.report import Report
from artm_flows.steps import MODEL_FOLDER, TABLES
from artm_flows.tracking import entries, pyfunc, store

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_UPDATES = 10
# A description may have 8,000 characters.
_DESCRIBED_TOPICS = 50
_NOT_PARAMETERS = {"out", "name", "project", "register_as"}


@contextmanager
def recording(experiment: Experiment, batches: Path, tags: dict[str, str]) -> Iterator["Recorder"]:
    """An MLflow run that ends as finished, failed or killed, as the block does."""
    with store.refusals("MLflow cannot start a run"):
        recorder = Recorder(store.connect(), experiment, batches, tags)
        recorder.log_data(Corpus.open(batches))
    with store.ending(recorder.end, lambda: recorder.complete):
        yield recorder


class Recorder(Tracker):
    """Once training has begun, a failure here becomes a note: the model matters more than its record."""

    def __init__(
        self, client: MlflowClient, experiment: Experiment, batches: Path, tags: dict[str, str]
    ) -> None:
        self.client, self.experiment = client, experiment
        tags = {"mlflow.source.name": "artm run"} | tags
        run = store.open_run(client, experiment.project or experiment.dataset, experiment.title, tags)
        self.experiment_id, self.run_id, self._run = run.experiment_id, run.run_id, run
        self.complete = False
        self.publisher = Publisher(client, experiment, batches)
        self._failure: Exception | None = None
        self._waiting: list[dict[str, float]] = []
        self._sent: set[tuple[str, int]] = set()
        self._next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES

    def log_data(self, corpus: Corpus) -> None:
        dataset = Dataset(
            name=self.experiment.dataset,
            digest=corpus.key[:32],
            source_type="local",
            source=json.dumps({"uri": without_credentials(str(self.experiment.input))}),
            profile=json.dumps({"num_rows": len(corpus)}),
        )
        context = InputTag("mlflow.data.context", "training")
        self.client.log_inputs(self.run_id, [DatasetInput(dataset, [context])])

    def on_pass(self, row: dict[str, float]) -> None:
        self._waiting.append(row)
        if time.monotonic() >= self._next_update:
            # If this fails, training is not held up again; `record` sends the rest.
            self._next_update = math.inf
            with suppress(Exception):
                self._log_scores(self._waiting)
                self._waiting.clear()
                self._next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES

    def champion(self) -> ARTM | None:
        try:
            return self.publisher.champion() if self.experiment.register_as else None
        except Exception as error:
            # A model without the champion's ids must not be registered.
            self._failure = error
            return None

    def record(self, report: Report) -> Report:
        log.info("Recording the run in MLflow")
        try:
            model = ARTM.load(report.out / MODEL_FOLDER)
            model_id = self._log_results(report, model)
            page = store.run_page(self.experiment_id, self.run_id)
            report = replace(report, run_id=self.run_id, run_url=page)
            if self._failure:
                raise self._failure
            if self.experiment.register_as:
                report = self.publisher.publish(report, model, self.run_id, model_id)
                self._log_verdict(report)
            self.complete = True
        except Exception as error:
            note = f"MLflow did not record the whole run: {one_line(error):.400}"
            report = replace(report, notes=[*report.notes, note])
        return report

    def end(self, status: str) -> None:
        self.publisher.close()
        store.end_run(self.client, self._run, status)

    def _log_results(self, report: Report, model: ARTM) -> str:
        resolved = self.experiment.model_copy(update={"model": model.settings_}).flat()
        resolved = without_secrets(resolved)
        settings = {name: value for name, value in resolved.items() if name not in _NOT_PARAMETERS}
        facts = {
            name: getattr(report, name)
            for name in ("data_hash", "documents", "vocabulary", "passes", "model_version")
        }
        known = settings | model.encoder_.text_settings.model_dump(mode="json") | facts
        known = {name: value for name, value in known.items() if value is not None}
        description = RunTag("mlflow.note.content", _description(report))
        self.client.log_batch(self.run_id, params=entries.params(known, entries.as_text), tags=[description])
        # The final scores are the delivered model's. A step of their own keeps each curve intact.
        last = max((row["pass"] for row in model.history_), default=0)
        self._log_scores([*model.history_, {"pass": last + 1, **report.scores}])

        file = yaml.safe_dump(settings, allow_unicode=True, sort_keys=False)
        self.client.log_text(self.run_id, file, "experiment.yaml")
        for name in (*TABLES, drift.FILE, *exploring.RESULTS):
            if (report.out / name).is_dir():
                self.client.log_artifacts(self.run_id, str(report.out / name), name)
            elif (report.out / name).exists():
                self.client.log_artifact(self.run_id, report.out / name)
        return pyfunc.log_model(
            self.client, self.experiment_id, self.run_id, report.out / MODEL_FOLDER, provenance(model.fitted_)
        )

    def _log_verdict(self, report: Report) -> None:
        for name in (drift.FILE, "theta.parquet"):
            self.client.log_artifact(self.run_id, report.out / name)
        gates = report.drift["gates"] if report.drift else []
        sides = {
            f"gates/{gate['name']}/{side}": gate[side] for gate in gates for side in ("champion", "candidate")
        }
        self._log_scores([{"pass": 0} | {name: value for name, value in sides.items() if value is not None}])
        self.client.set_tag(self.run_id, "artm.promoted", report.promoted)

    def _log_scores(self, rows: Iterable[dict[str, float]]) -> None:
        new = {point: value for point, value in entries.points(rows).items() if point not in self._sent}
        self.client.log_batch(self.run_id, entries.metrics(new, time.time()))
        self._sent.update(new)


def _description(report: Report) -> str:
    """The first topics, for the run's page. Indented, so that no word is taken for Markdown."""
    lines = [
        f"{topic['id']:>3} {topic['share']:>6.1%}  "
        + " ".join(f"{topic['name']}: {', '.join(topic['words'])}".split())[:140]
        for topic in report.shown_topics[:_DESCRIBED_TOPICS]
    ]
    if len(report.shown_topics) > len(lines):
        lines.append("... and the rest in topics.csv")
    return "\n".join(f"    {line}" for line in lines)
