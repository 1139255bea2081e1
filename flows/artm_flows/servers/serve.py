"""A server's process: `python -m artm_flows.servers.serve NAME PORT [--attached]`.

It listens and prints its process id and port before the slow imports, so that whoever started it can go on
working; early requests wait in the socket's queue. An attached server stops when its standard input closes,
which happens however its parent ends.
"""

import gc
import os
import socket
import sys
import threading
from collections.abc import Callable

from artm_flows.environment import LOOPBACK


def serve(name: str, port: int, *, attached: bool) -> None:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError:
        listener = socket.create_server((LOOPBACK, 0))
    print(os.getpid(), listener.getsockname()[1], flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    # Collecting garbage among objects that all stay alive takes a third of the start-up.
    gc.disable()
    import uvicorn

    from artm_flows.servers.apps import APPS
    from artm_flows.servers.guard import Guard

    app = Guard(APPS[name]())
    gc.freeze()
    gc.enable()
    config = uvicorn.Config(app, lifespan="on", log_level="warning", timeout_graceful_shutdown=3)
    server = uvicorn.Server(config)
    if attached:
        _at_end_of_input(lambda: setattr(server, "should_exit", True))
    server.run([listener])
    # The databases are closed by now, and a run is waiting: skip the interpreter's slow teardown.
    os._exit(0)


def _at_end_of_input(action: Callable[[], None]) -> None:
    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        action()

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]), attached="--attached" in sys.argv)
