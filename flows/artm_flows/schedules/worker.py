"""The process that starts scheduled runs, and ends those that a kill left marked as running."""

import asyncio
import os
import shlex
import sys
import threading
import time

from artm_flows.errors import ServerError
from artm_flows.home import state_folder
from artm_flows.servers import access, control
from artm_flows.tracking.environment import client_environment

_SETTINGS = {
    "PREFECT_WORKER_QUERY_SECONDS": "2",
    "PREFECT_WORKER_PREFETCH_SECONDS": "2",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
}
_SECONDS_BETWEEN_ROUNDS = 10


def work() -> None:
    """Serve the pool on the server in `PREFECT_API_URL`, or else on the home's."""
    server, local = None, []
    if not os.environ.get(control.PREFECT.variable):
        if not (server := control.find(control.PREFECT)):
            raise ServerError("the worker needs a Prefect server: `artm up`, or set PREFECT_API_URL")
        os.environ.update(PREFECT_API_URL=f"{server.url}/api", PREFECT_API_AUTH_STRING=server.credentials)
        local = [access.reachable(server.host)]
        threading.Thread(target=_end_with, args=[server], daemon=True).start()
    os.environ.update(_SETTINGS | dict(os.environ))
    with client_environment(*local):
        from prefect.workers.process import ProcessWorker

        from artm_flows.schedules import deployments
        from artm_flows.tracking import orphans
        from artm_flows.tracking.connection import connected

        # With its own command, a run starts in one process and not three.
        template = ProcessWorker.get_default_base_job_template()
        template["variables"]["properties"]["command"]["default"] = shlex.join(
            [sys.executable, "-m", "artm_flows.schedules.engine"]
        )
        template["variables"]["properties"]["stream_output"]["default"] = False
        # The default is a temporary folder, which would take the results of a relative `out` with it.
        template["variables"]["properties"]["working_dir"]["default"] = str(state_folder("schedules"))
        with connected(server) as client:
            deployments.set_up_pool(client, template)
            orphans.end_runs(client)
            deployments.recover(client)
            worker = ProcessWorker(deployments.POOL, name="artm")
            control.WORKER.file(".ready").touch()

            def tidy() -> None:
                while True:
                    time.sleep(_SECONDS_BETWEEN_ROUNDS)
                    orphans.end_runs(client)

            threading.Thread(target=tidy, daemon=True).start()
            asyncio.run(worker.start())


def _end_with(server: control.Server) -> None:
    """Once the server is gone, anyone could listen on its port and hand us code to run."""
    while (found := control.find(control.PREFECT)) and found.pid == server.pid:
        time.sleep(0.5)
    os._exit(1)
