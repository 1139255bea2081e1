"""The web applications, configured on the home's databases. Each is built in a process of its own."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.types import ASGIApp

from artm_flows.home import migrating, state_folder
from artm_flows.servers.retrying import Retrying

# MLflow's UI would open on its view for language models, where a run is hard to find, beside a chat panel.
_FIRST_VISIT = """<script>
localStorage["mlflow.workflowType_v1"] ??= '"machine_learning"';
localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] ??= "true";
</script>"""


def prefect_app(database: str | None, *, ui: bool = True) -> ASGIApp:
    folder = state_folder("prefect")
    if database:
        os.environ["PREFECT_SERVER_DATABASE_CONNECTION_URL"] = database
    os.environ.update(
        PREFECT_SERVER_UI_ENABLED=str(ui),
        PREFECT_UI_API_URL="/api",
        # The default is a folder inside the installed package.
        PREFECT_UI_STATIC_DIRECTORY=str(folder / "ui"),
        PREFECT_API_BLOCKS_REGISTER_ON_START="false",
        # Several runs may each have a server on this database.
        PREFECT_SERVER_DATABASE_TIMEOUT="60",
        # A lease that was kept in memory would be lost in a restart, and its schedule blocked for ever.
        PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE="prefect.server.concurrency.lease_storage.filesystem",
    )
    from prefect.server.api.collections import KNOWN_VIEWS
    from prefect.server.api.server import create_app

    # Without their addresses on GitHub, these catalogues come from the installed copy.
    KNOWN_VIEWS.update(dict.fromkeys(KNOWN_VIEWS, ""))
    app = create_app(ephemeral=not ui, final=True)
    start = app.router.lifespan_context

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as running:
            with migrating(folder / "prefect.db"):
                await running.enter_async_context(start(app))
            yield

    app.router.lifespan_context = lifespan
    return Retrying(app)


def mlflow_app(database: str | None) -> Starlette:
    from mlflow import MlflowClient

    from artm_flows.tracking.store import local_artifacts, local_store

    uri = database or local_store()
    # What `mlflow server` tells its workers. It is not used itself: it takes a port and no socket,
    # admits every local web origin, and starts more processes.
    os.environ.update(
        _MLFLOW_SERVER_FILE_STORE=uri,
        _MLFLOW_SERVER_REGISTRY_STORE=uri,
        _MLFLOW_SERVER_ARTIFACT_ROOT=local_artifacts().as_uri(),
        MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
        # The guard is stricter, and this would refuse every host name but localhost.
        MLFLOW_SERVER_DISABLE_SECURITY_MIDDLEWARE="true",
    )
    if database:
        # A team's clients are on other machines, so their files go through the server.
        os.environ.update(
            _MLFLOW_SERVER_ARTIFACT_ROOT="mlflow-artifacts:/",
            _MLFLOW_SERVER_ARTIFACT_DESTINATION=local_artifacts().as_uri(),
            _MLFLOW_SERVER_SERVE_ARTIFACTS="true",
        )
        # The tables are made now, and not by the first requests at once.
        MlflowClient(uri, uri).search_experiments(max_results=1)
    from mlflow.server import app as pages
    from mlflow.server.fastapi_app import create_fastapi_app

    index = Path(str(pages.static_folder), "index.html").read_text("utf-8")
    pages.view_functions["serve"] = lambda: index.replace("</head>", f"{_FIRST_VISIT}</head>")
    app: Starlette = create_fastapi_app()
    # MLflow's own start-up removes the Docker containers that other MLflow servers have started.
    app.router.lifespan_context = Starlette().router.lifespan_context
    return app


def optuna_app(database: str | None) -> ASGIApp:
    from optuna_dashboard import wsgi  # type: ignore[import-untyped]
    from starlette.middleware.wsgi import WSGIMiddleware

    from artm_flows.sweeps.storage import open_storage

    return WSGIMiddleware(wsgi(open_storage()))


# Each takes the address of a database server, or None for the home's own files.
APPS: dict[str, Callable[[str | None], ASGIApp]] = {
    "prefect": prefect_app,
    "prefect-api": partial(prefect_app, ui=False),
    "mlflow": mlflow_app,
    "optuna": optuna_app,
}
