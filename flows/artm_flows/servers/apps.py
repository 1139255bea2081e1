"""The web applications, configured on the home's databases. Each is built in a process of its own."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from starlette.applications import Starlette

from artm_flows.home import migrating, state_folder

# MLflow's UI would open on its view for language models, where a run is hard to find, beside a chat panel.
_FIRST_VISIT = """<script>
localStorage["mlflow.workflowType_v1"] ??= '"machine_learning"';
localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] ??= "true";
</script>"""


def prefect_app(*, ui: bool = True) -> Starlette:
    folder = state_folder("prefect")
    os.environ.update(
        PREFECT_UI_API_URL="/api",
        # The default is a folder inside the installed package.
        PREFECT_UI_STATIC_DIRECTORY=str(folder / "ui"),
        PREFECT_API_BLOCKS_REGISTER_ON_START="false",
        # Several runs may each have a server on this database.
        PREFECT_SERVER_DATABASE_TIMEOUT="60",
    )
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not ui, final=True)
    start = app.router.lifespan_context

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as running:
            with migrating(folder / "prefect.db"):
                await running.enter_async_context(start(app))
            yield

    app.router.lifespan_context = lifespan
    return app


def mlflow_app() -> Starlette:
    from artm_flows.tracking.store import local_artifacts, local_store

    uri = local_store()
    # What `mlflow server` tells its workers. It is not used itself: it takes a port and no socket,
    # admits every local web origin, and starts more processes.
    os.environ.update(
        _MLFLOW_SERVER_FILE_STORE=uri,
        _MLFLOW_SERVER_REGISTRY_STORE=uri,
        _MLFLOW_SERVER_ARTIFACT_ROOT=local_artifacts().as_uri(),
        MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
    )
    from mlflow.server import app as pages
    from mlflow.server.fastapi_app import create_fastapi_app

    index = Path(str(pages.static_folder), "index.html").read_text("utf-8")
    pages.view_functions["serve"] = lambda: index.replace("</head>", f"{_FIRST_VISIT}</head>")
    app: Starlette = create_fastapi_app()
    # MLflow's own start-up removes the Docker containers that other MLflow servers have started.
    app.router.lifespan_context = Starlette().router.lifespan_context
    return app


APPS: dict[str, Callable[[], Starlette]] = {
    "prefect": prefect_app,
    "prefect-api": lambda: prefect_app(ui=False),
    "mlflow": mlflow_app,
}
