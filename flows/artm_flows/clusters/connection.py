"""Starting a local cluster, or joining a running one."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from importlib.metadata import version
from typing import Any

import dask
from distributed import Client, LocalCluster, Security

from artm_engine.em.workers import Workers
from artm_engine.errors import ClusterError, SettingsError
from artm_flows import DISTRIBUTION
from artm_flows.clusters.crew import DaskCluster
from artm_flows.clusters.settings import ClusterSettings
from artm_flows.errors import one_line
from artm_flows.tracking.environment import LOOPBACK, overridden

log = logging.getLogger(__name__)

# A worker that is importing or compiling may be slow to answer.
CONNECT_SECONDS = 30
# Each local worker is a Python process of some hundreds of megabytes.
LOCAL_WORKERS_PER_CORE = 4

_LOCAL = {
    # Dask always opens an HTTP port, with no authentication. These leave nothing on it.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # Nobody looks at these measurements, which would take cores from the workers.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.tick.cycle": "10s",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.admin.system-monitor.gil.enabled": False,
    # Every task is pinned to its worker.
    "distributed.scheduler.work-stealing": False,
    "distributed.scheduler.active-memory-manager.start": False,
}

Connect = Callable[[str, dict[str, Any]], AbstractContextManager[Client]]


def plain_client(address: str, options: dict[str, Any]) -> AbstractContextManager[Client]:
    client: AbstractContextManager[Client] = Client(address, **options)
    return client


@contextmanager
def prefect_client(address: str, options: dict[str, Any]) -> Iterator[Client]:
    from prefect_dask import DaskTaskRunner

    with DaskTaskRunner(address=address, client_kwargs=options) as runner:
        yield runner.client


@contextmanager
def connected(
    settings: ClusterSettings, n_jobs: int | None, insists: bool, connect: Connect
) -> Iterator[DaskCluster]:
    with ExitStack() as stack:
        stack.enter_context(_quiet())
        if address := settings.scheduler:
            security = _security(settings)
        else:
            security = Security.temporary()
            address = stack.enter_context(_local(settings.workers or 1, n_jobs, security))
        # A remote cluster's workers may be out of this machine's reach.
        options = {"security": security, "set_as_default": False, "direct_to_workers": not settings.scheduler}
        try:
            client = stack.enter_context(connect(address, options | {"timeout": CONNECT_SECONDS}))
        except (OSError, RuntimeError) as error:
            cause = one_line(error.__cause__ or error)
            raise ClusterError(f"cannot join the Dask scheduler at {address}: {cause:.300}") from None
        cluster = DaskCluster(client, settings.workers or 1, insists)
        if settings.scheduler:
            _check_releases(client)
        log.info(f"Using {cluster.size} Dask workers at {address}")
        yield cluster


@contextmanager
def _local(n_workers: int, n_jobs: int | None, security: Security) -> Iterator[str]:
    """Even on loopback it needs a key, or any user of this machine could run code as this one."""
    if n_workers > (most := LOCAL_WORKERS_PER_CORE * Workers().n_threads):
        raise SettingsError(f"workers={n_workers}: this machine's cores allow {most} at most")
    # Dask sets these in this process, for the workers to inherit, and would leave them set.
    inherited = dask.config.get("distributed.nanny.pre-spawn-environ")
    with overridden({name: str(value) for name, value in inherited.items()}), dask.config.set(_LOCAL):
        try:
            cluster = LocalCluster(
                n_workers=n_workers,
                threads_per_worker=max(1, Workers(n_jobs).n_threads // n_workers),
                host=LOOPBACK,
                protocol="tls",
                security=security,
                scheduler_port=0,
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},
                silence_logs=logging.CRITICAL,
                # Dask would count mapped files against the limit, and pause the worker.
                memory_limit=0,
                preload=[f"{__package__}.worker_start"],
            )
        except (OSError, RuntimeError) as error:
            raise ClusterError(
                f"the local workers did not start ({one_line(error):.200}); "
                'a script must start them under `if __name__ == "__main__":`'
            ) from None
        try:
            yield cluster.scheduler_address
        finally:
            # A killed worker that is slow to go is no reason to fail a finished run.
            with suppress(TimeoutError):
                cluster.close()


def _security(settings: ClusterSettings) -> Security:
    if str(settings.scheduler).startswith("tcp:"):
        log.warning(f"{settings.scheduler} is not encrypted, and runs the code of anyone who can reach it")
        return Security()
    key = settings.cluster_key and str(settings.cluster_key.expanduser())
    security = Security(require_encryption=True, tls_ca_file=key, tls_client_cert=key) if key else Security()
    if not (security.tls_ca_file and security.tls_client_cert):
        raise SettingsError(f"{settings.scheduler} needs cluster_key, the file with its certificate and key")
    try:
        security.get_connection_args("client")
    except OSError as error:
        raise SettingsError(
            f"{security.tls_client_cert} is not a certificate with its key: {one_line(error)}"
        ) from None
    return security


def _check_releases(client: Client) -> None:
    ours = version(DISTRIBUTION)
    for address, theirs in client.run(version, DISTRIBUTION, on_error="return").items():
        if theirs != ours:
            has = theirs if isinstance(theirs, str) else "none"
            raise ClusterError(f"the worker at {address} needs {DISTRIBUTION} {ours}, and has {has}")


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs tracebacks for what is reported here in a line."""
    loggers = (
        [] if os.environ.get("ARTM_DEBUG") else ["distributed", "distributed.client", "tornado.application"]
    )
    with ExitStack() as stack:
        for logger in map(logging.getLogger, loggers):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        yield
