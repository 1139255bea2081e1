"""`artm up`, `artm down` and `artm status`."""

import argparse
import json
import os
import sys

from artm_flows.cli.terminal import plain
from artm_flows.errors import without_credentials
from artm_flows.home import home
from artm_flows.servers import access, control
from artm_flows.tracking.environment import LOOPBACK


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.set_defaults(action={"up": _up, "down": _down, "status": _status}[command])
    if command == "up":
        text = f"Default: {LOOPBACK}. Any other host needs a password in {access.PASSWORD}."
        parser.add_argument("--host", help=text)
        for service in control.SERVICES:
            text = f"Default: {service.port}. A free port is used if this one is taken."
            parser.add_argument(
                f"--{service.name}-port", dest=service.name, type=port, metavar="N", help=text
            )
    if command != "down":
        parser.add_argument("--json", dest="as_json", action="store_true", help="Print one object.")


def port(text: str) -> int:
    if not 0 <= int(text) < 2**16:
        raise ValueError(text)
    return int(text)


def _up(*, as_json: bool = False, host: str | None = None, **ports: int) -> None:
    print("Starting the servers and the worker", file=sys.stderr)
    control.up(ports, host)
    _status(as_json=as_json)


def _down() -> None:
    stopped = ", ".join(server.service.title for server in control.down())
    print(f"Stopped {stopped}" if stopped else "Nothing was running")


def _status(*, as_json: bool = False) -> None:
    servers = {service: control.find(service) for service in control.SERVICES}
    worker = control.find(control.WORKER)
    if as_json:
        urls = {service.name: server and server.url for service, server in servers.items()}
        print(json.dumps({"home": str(home()), **urls, "worker": bool(worker)}))
        return
    down = "not running; `artm up` starts it"
    for service, server in servers.items():
        state = down if service in control.installed() else "not installed; it is in the extra 'dashboard'"
        if server:
            state = server.url if server.answers(5) else f"{server.url} (not answering)"
            state += f" (listens on {server.host}, with a password)" if server.has_password else ""
        if elsewhere := os.environ.get(service.variable):
            state += f" (runs go to {service.variable}, {without_credentials(elsewhere)})"
        print(f"{service.title:<8} {plain(state)}")
    print(f"{control.WORKER.title:<8} {'running' if worker else down}")
    print(f"{'Home':<8} {plain(home())}")
