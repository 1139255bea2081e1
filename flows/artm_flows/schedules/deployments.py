"""Schedules as Prefect stores them: a deployment each, in a work pool."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate, WorkPoolCreate, WorkPoolUpdate
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.sorting import FlowRunSort
from prefect.exceptions import ObjectAlreadyExists

from artm_flows.schedules import flows
from artm_flows.tracking import orphans

POOL = "artm"
BY_HAND = "by hand"
_OURS = "artm"
_PAGE = 200


def deploy(client: SyncPrefectClient, job: str, name: str, *tags: str, **details: Any) -> UUID:
    """Create or replace a deployment. The worker imports its flow, so no code is stored or fetched."""
    flow = flows.JOBS[job]
    return client.create_deployment(
        client.create_flow_from_name(flow.name),
        name,
        entrypoint=f"{flows.__name__}.{job}",
        parameter_openapi_schema=flow.parameters.model_dump_for_openapi(),
        tags=[_OURS, *tags],
        **details,
    )


def job_of(deployment: DeploymentResponse) -> str:
    return str(deployment.entrypoint).rpartition(".")[2]


def create_pool(client: SyncPrefectClient) -> None:
    with suppress(ObjectAlreadyExists):
        client.create_work_pool(WorkPoolCreate(name=POOL, type="process"))


def set_up_pool(client: SyncPrefectClient, template: dict[str, Any]) -> None:
    """The pool, and for each job a deployment without a schedule, to launch from the UI."""
    create_pool(client)
    client.update_work_pool(POOL, WorkPoolUpdate(base_job_template=template))
    for job, flow in flows.JOBS.items():
        deploy(client, job, f"{job} {BY_HAND}", work_pool_name=POOL, description=flow.description)


def tagged(client: SyncPrefectClient, tag: str = flows.SCHEDULE_TAG) -> list[DeploymentResponse]:
    ours = DeploymentFilter.model_validate({"tags": {"all_": [tag]}})
    found: list[DeploymentResponse] = []
    while True:
        found += (page := client.read_deployments(deployment_filter=ours, limit=_PAGE, offset=len(found)))
        if len(page) < _PAGE:
            return found


def runs(
    client: SyncPrefectClient, deployment: UUID, sort: FlowRunSort, limit: int | None = None, **where: Any
) -> list[FlowRun]:
    chosen = FlowRunFilter.model_validate({"deployment_id": {"any_": [deployment]}, **where})
    return client.read_flow_runs(flow_run_filter=chosen, sort=sort, limit=limit)


def under_way(client: SyncPrefectClient, deployment: UUID) -> list[FlowRun]:
    return runs(client, deployment, FlowRunSort.ID_DESC, state=orphans.UNFINISHED)


def recover(client: SyncPrefectClient) -> None:
    """Before the worker starts: end the runs that died with the last one, too early to be tagged."""
    for deployment in tagged(client, _OURS):
        if deployment.work_pool_name != POOL:
            continue
        found = under_way(client, deployment.id)
        lost = [run for run in found if not any(tag.startswith(orphans.TAG_PREFIX) for tag in run.tags)]
        orphans.crash(client, lost)
        if len(lost) == len(found) and (limit := deployment.global_concurrency_limit):
            client.update_global_concurrency_limit(limit.name, GlobalConcurrencyLimitUpdate(active_slots=0))
