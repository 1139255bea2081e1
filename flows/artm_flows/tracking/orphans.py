"""Ending the runs that a killed process left marked as running."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import wraps
from typing import Any

from prefect import Flow, tags
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.context import TagsContext
from prefect.states import Completed, Crashed

from artm_flows.errors import one_line
from artm_flows.servers.control import MLFLOW, PREFECT
from artm_flows.tracking import liveness

log = logging.getLogger(__name__)

UNDER_WAY = [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]
UNFINISHED = {"type": {"any_": UNDER_WAY}}
TAG_PREFIX = "process:"


def prefect_tag() -> str:
    return TAG_PREFIX + liveness.token(PREFECT)


@contextmanager
def tagging(flow: Flow[..., Any]) -> Iterator[Flow[..., Any]]:
    """A flow whose run has this process's tag from its creation on.

    Its tasks do not get the tag: a tagged task asks the server for a slot, and fails if the server has gone.
    """
    callers = TagsContext.get().current_tags

    @wraps(flow.fn)
    def body(*arguments: Any, **keywords: Any) -> Any:
        with TagsContext(current_tags=callers):
            return flow.fn(*arguments, **keywords)

    tagged = copy(flow)
    tagged.fn = body
    with tags(prefect_tag()):
        yield tagged


def end_runs(prefect: SyncPrefectClient) -> None:
    """In both stores. What cannot be ended now is left for the next time, and stops nothing."""
    try:
        for token in liveness.abandoned(PREFECT):
            ours = FlowRunFilter.model_validate({"tags": {"all_": [TAG_PREFIX + token]}})
            crash(prefect, prefect.read_flow_runs(flow_run_filter=ours))
            liveness.forget([token])
        for token in liveness.abandoned(MLFLOW):
            _end_in_mlflow(token)
            liveness.forget([token])
    except Exception as error:
        log.warning(f"The runs of a killed process could not be marked as ended: {one_line(error):.400}")


def crash(client: SyncPrefectClient, runs: Iterable[FlowRun]) -> None:
    """End those of these flow runs, and of their tasks, that are unfinished. That frees their slots."""
    why = "Its process was killed."
    for run in runs:
        tasks = client.read_task_runs(
            flow_run_filter=FlowRunFilter.model_validate({"id": {"any_": [run.id]}}),
            task_run_filter=TaskRunFilter.model_validate({"state": UNFINISHED}),
        )
        for task in tasks:
            # A task's end is reported in the background, and so can be lost after its flow's.
            done = run.state_type == StateType.COMPLETED
            client.set_task_run_state(task.id, Completed() if done else Crashed(message=why), force=True)
        if run.state_type in UNDER_WAY:
            client.set_flow_run_state(run.id, Crashed(message=why), force=True)


def _end_in_mlflow(token: str) -> None:
    from mlflow.entities import ViewType

    from artm_flows.tracking import store

    client, ours = store.connect(), f"tags.`{liveness.TAG}` = '{token}'"
    experiments = [each.experiment_id for each in client.search_experiments(max_results=10_000)]
    while runs := client.search_runs(experiments, f"{ours} AND status = 'RUNNING'", ViewType.ACTIVE_ONLY):
        for run in runs:
            client.set_terminated(run.info.run_id, "KILLED")
    for model in client.search_logged_models(experiments, ours):
        if model.status == "PENDING":
            client.finalize_logged_model(model.model_id, "FAILED")
