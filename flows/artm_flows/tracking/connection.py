"""The Prefect server that a command talks to: the user's, the home's, or one started for the occasion."""

import atexit
import logging
import os
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from artm_flows.errors import TrackingError, one_line, scrubbed, without_credentials
from artm_flows.servers import access, control
from artm_flows.tracking.environment import client_environment

if TYPE_CHECKING:
    from prefect.client.orchestration import SyncPrefectClient

_DRAIN_SECONDS = 5


@contextmanager
def prefect_server() -> Iterator[control.Server | None]:
    """Set the environment and yield the home's server, which may be starting; None if the user has one."""
    with ExitStack() as stack:
        server = None
        if not os.environ.get(control.PREFECT.variable):
            server = control.find(control.PREFECT) or stack.enter_context(control.private_prefect())
        stack.enter_context(client_environment(*([access.reachable(server.host)] if server else [])))
        yield server


@contextmanager
def connected(server: control.Server | None) -> Iterator["SyncPrefectClient"]:
    """Point Prefect at a server, and on leaving send it what is still queued."""
    import httpx
    from prefect import get_client
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    keep_secrets_out_of_logs()
    url = f"{server.url}/api" if server else os.environ[control.PREFECT.variable]
    settings: dict[Any, str] = {PREFECT_API_URL: url}
    if server:
        server.wait()
        settings[PREFECT_API_AUTH_STRING] = server.credentials
    with temporary_settings(settings):
        try:
            with get_client(sync_client=True) as client:
                if refusal := client.api_healthcheck():
                    raise refusal
                yield client
        except httpx.HTTPError as error:
            where = without_credentials(url)
            raise TrackingError(f"Prefect at {where} cannot be used: {one_line(error)}") from error
        finally:
            # In a thread with an event loop, as a notebook's has, these calls would not wait.
            with ThreadPoolExecutor() as threads:
                for worker in (APILogWorker, EventsWorker):
                    threads.submit(worker.drain_all, _DRAIN_SECONDS)
            # Prefect has no public call for this, and a release that moves its insides must not cost a run.
            with suppress(ImportError, AttributeError):
                _release_drained()


def _release_drained() -> None:
    """Prefect keeps each drained worker for its exit handlers, and with it megabytes of a run's clients."""
    from prefect._internal.concurrency.services import QueueService
    from prefect._internal.concurrency.threads import get_global_loop

    at_exit = get_global_loop()._on_shutdown
    for call in list(at_exit):
        worker = getattr(call.fn, "__self__", None)
        if isinstance(worker, QueueService) and worker._done_event and worker._done_event.is_set():
            at_exit.remove(call)
            atexit.unregister(worker._queue_get_thread.shutdown)
            # One handler cannot be withdrawn; this is all that it reads.
            worker.__dict__ = {"_stopped": True, "_done_event": None}


def keep_secrets_out_of_logs() -> None:
    """Prefect stores the traceback of a failed run, where another library's error may quote an address."""
    for name in ("prefect.flow_runs", "prefect.task_runs", "prefect.engine"):
        logging.getLogger(name).addFilter(_scrub)


def _scrub(record: logging.LogRecord) -> bool:
    text = record.getMessage()
    if record.exc_info:
        text += "\n" + "".join(traceback.format_exception(*record.exc_info)).rstrip()
    record.msg, record.args, record.exc_info = scrubbed(text), (), None
    return True
