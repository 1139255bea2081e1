"""A run as a Prefect flow. Importing this module imports Prefect and MLflow with the caller's settings."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run

from artm_flows import job
from artm_flows.experiment import Experiment
from artm_flows.preparing import P, R, prepare
from artm_flows.refresh import drift
from artm_flows.report import Report
from artm_flows.tracking.recorder import recording

log = logging.getLogger(__name__)

delivered: ContextVar[Callable[[Report], None]] = ContextVar("delivered", default=lambda report: None)
"""Gets the report before the flow's last state is set, which raises if the server has gone meanwhile."""


def named_after_experiment() -> str:
    return str(flow_run.parameters["experiment"].title)


@flow(name="artm-run", flow_run_name=named_after_experiment, persist_result=False)
def run_flow(experiment: Experiment) -> Report:
    """Preprocess, batch, train and evaluate, and record the run in MLflow."""
    experiment = Experiment.load(experiment)
    experiment.require_fixed()
    job.check_destination(experiment)
    with orchestrated() as tags, job.on_cluster(experiment, as_task):
        batches, reused = prepare(experiment, as_task)
        with recording(experiment, batches, tags) as tracker:
            report = replace(job.finish(experiment, batches, tracker, as_task), batches_reused=reused)
        return deliver(report)


@contextmanager
def orchestrated() -> Iterator[dict[str, str]]:
    """The body of a flow, whose log goes to Prefect's UI. Yields the tags for its MLflow runs."""
    ours, to_ui = logging.getLogger(__package__), APILogHandler(logging.INFO)
    ours.addHandler(to_ui)
    try:
        yield {"prefect.flow_run_id": str(flow_run.id)}
    finally:
        ours.removeHandler(to_ui)


def as_task(step: Callable[P, R], /) -> Callable[P, R]:
    # The library caches by content; Prefect's cache would not notice that a file has changed.
    return task(cache_policy=NO_CACHE, persist_result=False, task_run_name=step.__name__)(step)


def deliver(report: Report) -> Report:
    """A flow's last act: hand the report to whoever waits for it, and show it in Prefect's UI."""
    delivered.get()(report)
    log.info(f"Results are in {report.out}; MLflow run {report.run_id}", extra={"repeated": True})
    _show_topics(report)
    return report


def _show_topics(report: Report) -> None:
    rows = [
        {
            "topic": topic["id"],
            "name": topic["name"],
            "share": f"{topic['share']:.1%}",
            "words": ", ".join(topic["words"]),
        }
        for topic in report.shown_topics
    ]
    # A copy for the UI is not worth failing a finished run.
    with suppress(Exception):
        create_table_artifact(rows, key="topics", description="The topics and their top words")
        if report.drift:
            create_markdown_artifact(
                drift.markdown(report), key="drift", description="What changed, and the gates"
            )
