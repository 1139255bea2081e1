"""A server's process, or the worker's: `python -m artm_flows.servers.serve NAME [options]`.

It listens and prints its process id and port before the slow imports, so that whoever started it can go on
working; early requests wait in the socket's queue. An attached server stops when its standard input closes,
which happens however its parent ends.
"""

import argparse
import gc
import os
import sys
import threading
from collections.abc import Callable

from artm_engine.errors import ArtmError
from artm_flows.errors import one_line
from artm_flows.servers import access
from artm_flows.tracking.environment import LOOPBACK, server_environment


def serve(name: str, host: str, port: int, database: str | None, *, any_port: bool, attached: bool) -> None:
    password, key = access.password_for(host), os.environ.get(access.KEY)
    listener = access.listen(host, port, exact=not any_port)
    _greet(listener.getsockname()[1])
    os.environ.update(server_environment())

    # Collecting garbage among objects that all stay alive takes a third of the start-up.
    gc.disable()
    from artm_flows.servers.apps import APPS
    from artm_flows.servers.listening import guarded

    server = guarded(APPS[name](database), password, key)
    # Otherwise uvicorn would serve an application whose start has failed.
    server.config.lifespan = "off" if name == "optuna" else "on"
    gc.freeze()
    gc.enable()
    if attached:
        _at_end_of_input(lambda: setattr(server, "should_exit", True))
    server.run([listener])
    # The databases are closed by now, and a run is waiting: skip the interpreter's slow teardown.
    os._exit(0 if server.started else 1)


def _greet(port: int) -> None:
    print(os.getpid(), port, flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def _at_end_of_input(action: Callable[[], None]) -> None:
    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        action()

    threading.Thread(target=watch, daemon=True).start()


def main() -> None:
    parser = argparse.ArgumentParser(description="Run one service in the foreground.")
    parser.add_argument("name", choices=["prefect", "prefect-api", "mlflow", "optuna", "worker"])
    parser.add_argument("--host", default=LOOPBACK)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--database", help="A PostgreSQL address. Its password goes in PGPASSWORD.")
    parser.add_argument("--any-port", action="store_true", help="Replace a taken port by a free one.")
    parser.add_argument("--attached", action="store_true", help="Stop at the end of standard input.")
    given = parser.parse_args()
    try:
        if given.name == "worker":
            _greet(0)
            from artm_flows.schedules.worker import work

            work()
        else:
            serve(**vars(given))
    except ArtmError as error:
        sys.exit(f"error: {one_line(error)}")


if __name__ == "__main__":
    main()
