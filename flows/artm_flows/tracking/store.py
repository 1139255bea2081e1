"""The MLflow store: the user's `MLFLOW_TRACKING_URI`, or SQLite in the home."""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from pathlib import Path

import mlflow
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import RunTag
from mlflow.store.db.db_types import DATABASE_ENGINES

from artm_engine.errors import ArtmError
from artm_flows import DISTRIBUTION
from artm_flows.errors import TrackingError, one_line, without_credentials
from artm_flows.experiment import options
from artm_flows.home import migrating, state_folder
from artm_flows.servers.control import MLFLOW, find
from artm_flows.tracking.environment import overridden
from artm_flows.tracking.liveness import process_tags

log = logging.getLogger(__name__)

_VERSION = "artm.version"
PARENT = "mlflow.parentRunId"


def connect() -> MlflowClient:
    """A client of a store that answers: that of the caller's active run, if there is one."""
    with refusals("MLflow cannot be used"):
        uri = mlflow.get_tracking_uri() if mlflow.active_run() else os.environ.get("MLFLOW_TRACKING_URI")
        uri = uri or local_store()
        client = MlflowClient(uri, os.environ.get("MLFLOW_REGISTRY_URI") or uri)
        client.search_experiments(max_results=1)
    return client


def as_default(client: MlflowClient) -> AbstractContextManager[None]:
    """For calls in which MLflow makes a client of its own, which would create ./mlflow.db."""
    return overridden({"MLFLOW_TRACKING_URI": client.tracking_uri})


def local_store() -> str:
    """The address of the home's database, which is created if need be."""
    database = state_folder("mlflow") / "mlflow.db"
    uri = f"sqlite:///{database.as_posix()}"
    with migrating(database):
        if not database.exists():
            # Runs write while the UI reads.
            with closing(sqlite3.connect(database)) as connection:
                connection.execute("PRAGMA journal_mode=WAL")
            MlflowClient(uri, uri).search_experiments(max_results=1)
    return uri


def local_artifacts() -> Path:
    return state_folder("mlflow") / "artifacts"


def experiment_id(client: MlflowClient, name: str) -> str:
    """Find or create an experiment. A deleted one keeps its name, so its successor is numbered."""
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    with FileLock(state_folder("mlflow") / "experiments.lock"):
        while found := client.get_experiment_by_name(name := next(names)):
            if found.lifecycle_stage == "active":
                return str(found.experiment_id)
        # With no server to choose a place, artifacts would land in ./mlruns.
        direct = client.tracking_uri.partition(":")[0].partition("+")[0] in DATABASE_ENGINES
        # Without this tag the UI opens on its view for language models.
        tags = {"mlflow.experimentKind": "custom_model_development"}
        return client.create_experiment(name, local_artifacts().as_uri() if direct else None, tags)


@dataclass(frozen=True)
class OpenRun:
    experiment_id: str
    run_id: str
    borrowed: bool = False
    """The run is the caller's own, and it is for the caller to end it."""


def open_run(client: MlflowClient, project: str, name: str, tags: dict[str, str]) -> OpenRun:
    """A run to log into: the caller's active one, or else a new one in the experiment `project`.

    A run's parameters cannot change, so an active run that has some of ours already gets a child.
    """
    tags = {_VERSION: version(DISTRIBUTION)} | tags
    if active := mlflow.active_run():
        where, parent = active.info.experiment_id, active.info.run_id
        taken = client.get_run(parent).data
        if _VERSION not in taken.tags and not taken.params.keys() & options().keys():
            ours = [RunTag(key, value) for key, value in tags.items() if not key.startswith("mlflow.")]
            client.log_batch(parent, tags=ours)
            return OpenRun(where, parent, borrowed=True)
        tags[PARENT] = parent
    else:
        where = experiment_id(client, project)
    return OpenRun(where, client.create_run(where, tags=tags | process_tags(), run_name=name).info.run_id)


@contextmanager
def ending(end: Callable[[str], None], complete: Callable[[], bool]) -> Iterator[None]:
    """Give `end` the status of a run that lasts as long as this block."""
    try:
        yield
    except BaseException as error:
        end("FAILED" if isinstance(error, Exception) else "KILLED")
        raise
    end("FINISHED" if complete() else "FAILED")


def end_run(client: MlflowClient, run: OpenRun, status: str) -> None:
    try:
        if not run.borrowed:
            client.set_terminated(run.run_id, status)
    except Exception:
        log.warning(f"MLflow run {run.run_id} could not be marked as ended")


def run_page(experiment: str, run: str) -> str | None:
    """The run's address in the UI, if one is being served."""
    base = os.environ.get("MLFLOW_TRACKING_URI") or (server.url if (server := find(MLFLOW)) else "")
    if not base.startswith("http"):
        return None
    base = without_credentials(base).rstrip("/")
    return f"{base}/#/experiments/{experiment}/runs/{run}?workflowType=machine_learning"


@contextmanager
def refusals(consequence: str) -> Iterator[None]:
    """MLflow lets through the errors of SQLAlchemy, requests and every artifact store; make them ours."""
    try:
        yield
    except ArtmError:
        raise
    except Exception as error:
        raise TrackingError(f"{consequence}: {one_line(error):.400}") from error
