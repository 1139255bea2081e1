"""Making, listing, pausing, triggering and removing schedules."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from artm_engine.errors import InputError, SettingsError
from artm_flows.errors import ServerError, without_credentials
from artm_flows.experiment import Experiment
from artm_flows.schedules import requests
from artm_flows.servers import control
from artm_flows.tracking.connection import connected, prefect_server

if TYPE_CHECKING:
    from prefect.client.orchestration import SyncPrefectClient
    from prefect.client.schemas.responses import DeploymentResponse


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A job that is repeated. `artm schedule --json` prints these fields."""

    name: str
    job: str
    cron: str | None
    timezone: str | None
    paused: bool
    input: str
    register_as: str | None
    work_pool: str | None
    next_run: datetime | None
    last_run: datetime | None
    last_state: str | None
    deployment_id: str


@dataclass(frozen=True, kw_only=True)
class Triggered:
    """A run that was started by hand, as it was last seen."""

    flow_run_id: str
    state: str
    message: str | None
    url: str | None


def schedule(
    source: str | os.PathLike[str] | Experiment,
    /,
    cron: str,
    *,
    timezone: str | None = None,
    job: str | None = None,
    name: str | None = None,
    work_pool: str | None = None,
    **settings: Any,
) -> Schedule:
    """Repeat a "run", a "sweep" or an "update" of an experiment, with its settings as they are now.

    A schedule of the same name is replaced. The time zone is by default this machine's.
    """
    request = requests.Request.checked(source, cron, timezone, job, name, settings)
    if not (work_pool or os.environ.get(control.PREFECT.variable)):
        request.check_input()
    with _client() as client:
        from prefect.client.schemas.actions import DeploymentScheduleCreate
        from prefect.client.schemas.objects import ConcurrencyLimitStrategy, ConcurrencyOptions
        from prefect.client.schemas.schedules import CronSchedule
        from prefect.exceptions import ObjectNotFound

        from artm_flows.schedules import deployments, flows

        description = f"Made from {request.origin}"
        earlier = [each for each in deployments.tagged(client) if each.name == request.name]
        if not name and any(each.description != description for each in earlier):
            raise SettingsError(f"another file's schedule is called '{request.name}'; give a --name")
        try:
            client.read_work_pool(work_pool) if work_pool else deployments.create_pool(client)
        except ObjectNotFound:
            raise SettingsError(f"Prefect has no work pool called '{work_pool}'") from None
        times = CronSchedule(cron=request.cron, timezone=request.timezone)
        made = deployments.deploy(
            client,
            request.job,
            request.name,
            flows.SCHEDULE_TAG,
            description=description,
            parameters=flows.parameters(request.settings),
            schedules=[DeploymentScheduleCreate(schedule=times)],
            paused=any(each.paused for each in earlier),
            work_pool_name=work_pool or deployments.POOL,
            concurrency_limit=1,
            # Queued runs would pile up behind a slow one, and after a week down each missed day would run.
            concurrency_options=ConcurrencyOptions(collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW),
        )
        for each in earlier:
            if each.id != made:
                client.delete_deployment(each.id)
        return _described(client, client.read_deployment(made))


def list_schedules() -> list[Schedule]:
    """Every schedule, with its next run and its last."""
    with _client() as client:
        from artm_flows.schedules import deployments

        return [_described(client, each) for each in deployments.tagged(client)]


def pause_schedule(name: str) -> Schedule:
    """Start no more runs by the clock. One that is under way goes on."""
    with _client() as client:
        client.pause_deployment(_named(client, name).id)
        return _described(client, _named(client, name))


def resume_schedule(name: str) -> Schedule:
    """Let a paused schedule start runs by the clock again."""
    with _client() as client:
        client.resume_deployment(_named(client, name).id)
        return _described(client, _named(client, name))


def remove_schedule(name: str) -> None:
    """Its past runs and its models stay."""
    with _client() as client:
        client.delete_deployment(_named(client, name).id)


def trigger_schedule(name: str, *, wait: bool = False) -> Triggered:
    """Start a run now, even of a paused schedule. With `wait`, return when it has ended, however it does."""
    _require_worker()
    with _client() as client:
        from artm_flows.schedules import deployments
        from artm_flows.tracking import orphans

        deployment = _named(client, name)
        orphans.end_runs(client)
        if deployments.under_way(client, deployment.id):
            raise ServerError(f"a run of '{name}' is under way, and its runs never overlap")
        run = client.create_flow_run_from_deployment(deployment.id)
        while wait and not (run.state and run.state.is_final()):
            time.sleep(0.3)
            _require_worker()
            run = client.read_flow_run(run.id)
        site = without_credentials(str(client.api_url)).rstrip("/").removesuffix("/api")
        return Triggered(
            flow_run_id=str(run.id),
            state=str(run.state_name),
            message=run.state.message if run.state else None,
            url=None if "/api/" in site else f"{site}/runs/flow-run/{run.id}",
        )


def lacks_worker() -> bool:
    """Whether the schedules are the home's own, and nothing is there to run them."""
    return not os.environ.get(control.PREFECT.variable) and not control.find(control.WORKER)


def _require_worker() -> None:
    if lacks_worker():
        raise ServerError("the worker is not running; `artm up` starts it")


@contextmanager
def _client() -> Iterator["SyncPrefectClient"]:
    with prefect_server() as server, connected(server) as client:
        yield client


def _named(client: "SyncPrefectClient", name: str) -> "DeploymentResponse":
    from artm_flows.schedules import deployments

    known = {each.name: each for each in deployments.tagged(client)}
    if name not in known:
        raise InputError(f"no schedule is called '{name}'; there are: {', '.join(known) or 'none':.300}")
    return known[name]


def _described(client: "SyncPrefectClient", deployment: "DeploymentResponse") -> Schedule:
    from prefect.client.schemas.sorting import FlowRunSort

    from artm_flows.schedules import deployments

    # The UI can switch off a deployment's schedules one by one, or put another kind in their place.
    times = next((each.schedule for each in deployment.schedules if each.active), None)
    cron, timezone = getattr(times, "cron", None), getattr(times, "timezone", None)
    zone, paused = ZoneInfo(timezone or "UTC"), deployment.paused or not times
    started = {"start_time": {"is_null_": False}}
    last = next(
        iter(deployments.runs(client, deployment.id, FlowRunSort.START_TIME_DESC, 1, **started)), None
    )
    return Schedule(
        name=deployment.name,
        job=deployments.job_of(deployment),
        cron=cron,
        timezone=timezone,
        paused=paused,
        input=deployment.parameters.get("input", ""),
        register_as=deployment.parameters.get("register_as"),
        work_pool=deployment.work_pool_name,
        next_run=requests.next_time(cron, zone) if cron and not paused else None,
        last_run=last.start_time.astimezone(zone) if last and last.start_time else None,
        last_state=last.state_name if last else None,
        deployment_id=str(deployment.id),
    )
