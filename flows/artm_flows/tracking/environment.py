"""The environment variables that Prefect and MLflow must find when they are imported."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from artm_engine.errors import SettingsError
from artm_flows.home import home, state_folder

LOOPBACK = "127.0.0.1"

_NOTHING_LEAVES = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_MODEL_CATALOG_URI": "",
    # MLflow would copy the current folder's pyproject.toml and uv.lock into every model.
    "MLFLOW_UV_AUTO_DETECT": "false",
}

_CLIENT_DEFAULTS = {
    # Progress and errors are reported once, by us. Prefect's own log still goes to its UI.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_INTERNAL_LOGGING_LEVEL": "CRITICAL",
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # The libraries' own retries wait for minutes on a server that is gone.
    "PREFECT_CLIENT_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
}


def client_environment(local: str = LOOPBACK) -> AbstractContextManager[None]:
    """The variables of a run. No proxy stands between it and the home's servers, which are at `local`."""
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    bypass = ",".join(filter(None, [exempt, local]))
    ours = {name: os.environ.get(name, value) for name, value in _CLIENT_DEFAULTS.items()} | _forced()
    if exempt != "*" and any(name.lower().endswith("_proxy") for name in os.environ):
        ours |= {"no_proxy": bypass, "NO_PROXY": bypass}
    return overridden(ours)


@contextmanager
def overridden(ours: dict[str, str]) -> Iterator[None]:
    """Set variables for the length of a block; a notebook gets its own back afterwards."""
    previous = {name: os.environ[name] for name in ours if name in os.environ}
    os.environ.update(ours)
    try:
        yield
    finally:
        for name in ours:
            os.environ.pop(name, None)
        os.environ.update(previous)


def server_environment(*, worker: bool = False) -> dict[str, str]:
    """A local server ignores the user's own settings, which may name another database or exporter.

    The worker keeps MLflow's, so that its runs are recorded where the user's are.
    """
    foreign = ("PREFECT_", "OTEL_", *(() if worker else ("MLFLOW_", "_MLFLOW_")))
    inherited = {name: value for name, value in os.environ.items() if not name.upper().startswith(foreign)}
    return inherited | _forced() | {"ARTM_HOME": str(home())}


def _forced() -> dict[str, str]:
    # Both libraries put their database's path in a URL as it is, and would open some other file.
    if set("%?") & set(str(home())):
        raise SettingsError(f"tracking cannot use a home with % or ? in its path, {home()}; set ARTM_HOME")
    return _NOTHING_LEAVES | {"PREFECT_HOME": str(state_folder("prefect"))}
