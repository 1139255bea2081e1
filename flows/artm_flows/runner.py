"""Running an experiment with no set-up."""

import logging
import os
from contextlib import ExitStack
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from artm_flows.errors import one_line
from artm_flows.experiment import Experiment
from artm_flows.report import Report
from artm_flows.tracking.connection import connected, prefect_server

log = logging.getLogger(__name__)


def run(source: str | os.PathLike[str] | Experiment, /, *, track: bool = True, **settings: Any) -> Report:
    """Model the documents in a data file or folder, or run an experiment file; `settings` override it.

    With `track`, the steps are a Prefect flow and MLflow records the results.
    Without, neither is imported.
    """
    experiment = Experiment.load(source, **settings)
    experiment.require_fixed()
    if track:
        report: Report = tracked("artm_flows.flow:run_flow", experiment, head_start=experiment)
        return report
    experiment.require_unregistered()
    from artm_flows import job
    from artm_flows.preparing import prepare

    job.check_destination(experiment)
    log.info(f"Reading {experiment.input}")
    with job.on_cluster(experiment):
        batches, reused = prepare(experiment)
        return replace(job.finish(experiment, batches, job.Tracker()), batches_reused=reused)


def tracked(flow: str, *arguments: Any, head_start: Experiment | None = None, **keywords: Any) -> Any:
    """Call the flow "module:attribute" with Prefect and MLflow set up, and return what it `delivered`.

    The input of `head_start` is preprocessed while a server starts, and the flow finds it in the cache.
    """
    if head_start and head_start.model.device != "cpu":
        from artm_flows import job

        # A missing GPU is refused before a server starts.
        job.check_destination(head_start)
    with prefect_server() as server, ExitStack() as stack:
        # Every slow import comes after this point, while a server may be starting on another core.
        reused = None
        if head_start:
            from artm_flows import job
            from artm_flows.preparing import prepare

            job.check_destination(head_start)
            log.info(f"Reading {head_start.input}")
            if server and not head_start.cluster.wanted and not server.answers(0.1):
                reused = prepare(head_start)[1]
        from artm_flows.tracking import store

        store.connect()
        from artm_flows.flow import delivered
        from artm_flows.tracking import orphans

        reports: list[Any] = []
        stack.callback(delivered.reset, delivered.set(reports.append))
        with orphans.tagging(resolve_name(flow)) as call, connected(server) as client:
            orphans.end_runs(client)
            try:
                call(*arguments, **keywords)
            except Exception as error:
                if not reports:
                    raise
                reports[-1].notes.append(f"Prefect did not record the end of the run: {one_line(error)}")
        if reused is not None and hasattr(reports[-1], "batches_reused"):
            return replace(reports[-1], batches_reused=reused)
        return reports[-1]
