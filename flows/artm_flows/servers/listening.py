"""Serving a web application behind the guard."""

from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from artm_flows.servers import access
from artm_flows.servers.guard import Guard


def serve(app: ASGIApp, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `on_ready` gets the address, whose port is another one if `port` is taken."""
    password = access.password_for(host)
    with access.listen(host, port) as listener:
        on_ready(access.url(host, listener.getsockname()[1]))
        guarded(app, password).run([listener])


def guarded(app: ASGIApp, password: str | None, key: str | None = None) -> uvicorn.Server:
    # The guard must see the real peer, and not one that a header claims.
    config = uvicorn.Config(
        Guard(app, password, key), log_level="warning", timeout_graceful_shutdown=3, proxy_headers=False
    )
    return uvicorn.Server(config)
