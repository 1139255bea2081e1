"""An update as a Prefect flow. Importing this imports Prefect and MLflow with the caller's settings."""

import logging
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from prefect import flow
from prefect.runtime import flow_run

from artm_engine import Corpus
from artm_engine.models.artm import ARTM
from artm_flows import job, steps
from artm_flows.experiment import Experiment
from artm_flows.flow import as_task, deliver, orchestrated, run_flow
from artm_flows.inference import open_model, registry_name
from artm_flows.refresh import proposals, registry, updating
from artm_flows.refresh.candidate import Candidate
from artm_flows.report import Report
from artm_flows.tracking import store
from artm_flows.tracking.fetch import CHAMPION
from artm_flows.tracking.recorder import recording

log = logging.getLogger(__name__)


def _title(experiment: Experiment) -> str:
    return experiment.name or f"{experiment.dataset}, update"


@flow(
    name="artm-update", flow_run_name=lambda: _title(flow_run.parameters["experiment"]), persist_result=False
)
def update_flow(experiment: Experiment) -> Report:
    """Teach a model new documents, and register it if it has a name. A new name gets a first fit."""
    experiment = Experiment.load(experiment)
    updating.check(experiment)
    reference = experiment.refreshing.from_model
    name = experiment.register_as or registry_name(str(reference))
    with ExitStack() as stack:
        versions = stack.enter_context(registry.opened(store.connect(), name)) if name else None
        if not (start := _start(reference, versions)):
            stack.close()
            return run_flow.fn(experiment)
        changed = {"register_as": name, "name": _title(experiment), "project": experiment.project or name}
        tags = stack.enter_context(orchestrated()) | {"mlflow.source.name": "artm update"}
        batches = stack.enter_context(updating.scratch_folder())
        return deliver(_update(experiment.model_copy(update=changed), *start, versions, batches, tags))


def _start(reference: str | None, versions: registry.Registry | None) -> tuple[ARTM, str] | None:
    """The model to update, and what it is called."""
    if not (versions and versions.champion):
        return (open_model(reference), reference) if reference else None
    name = versions.name
    if reference and reference not in (name, f"{name}@{CHAMPION}"):
        model = open_model(reference)
        # A daily job names the same folder each time, and would lose every day but the last.
        is_chosen = reference.removeprefix("models:/").startswith((f"{name}/", f"{name}@"))
        if is_chosen or not versions.has_moved_past(model):
            return model, reference
        log.info(f"'{name}' has gone on from {reference}, so the update starts from its champion")
    return versions.champion.model, f"{name}/{versions.current}"


def _update(
    experiment: Experiment,
    model: ARTM,
    reference: str,
    versions: registry.Registry | None,
    batches: Path,
    tags: dict[str, str],
) -> Report:
    # The tasks take no arguments, which Prefect would walk through.
    def read() -> None:
        updating.read(experiment, model, batches)

    def update() -> Candidate | None:
        if not versions:
            updating.learn(experiment, model, batches)
            return None
        log.info("Training on the new documents")
        corpus = Corpus.open(batches)
        candidate = proposals.updated(experiment, model, corpus, versions, steps.log_pass)
        if not candidate:
            model.update(corpus.subset(model.fitted_.memory.knows(corpus.identities)))
        return candidate

    as_task(read)()
    candidate = as_task(update)()
    result = candidate.model if candidate else model
    if not result.changes_.documents:
        report = job.finish_update(experiment, result, batches, job.Tracker(), reference, as_task)
        return (
            replace(report, champion=f"{versions.name}/{versions.current}")
            if versions and versions.current
            else report
        )
    with recording(experiment, batches, tags) as tracker:
        retried = []
        if versions and candidate:
            retried = [f"{versions.name}/{version}" for version in candidate.retried]
            tracker.publisher.propose(versions, candidate)
        return job.finish_update(experiment, result, batches, tracker, reference, as_task, retried)
