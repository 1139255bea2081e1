"""Where a server may listen, and with which password. Light, so that a server listens before it imports."""

import os
import socket
from ipaddress import ip_address

from artm_engine.errors import SettingsError
from artm_flows.errors import ServerError, one_line
from artm_flows.tracking.environment import LOOPBACK

PASSWORD = "ARTM_PASSWORD"
KEY = "ARTM_SERVER_KEY"
"""A second password, made anew at each start, with which the home's own commands reach its servers."""
USER = "artm"
_SHORTEST = 12


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def password_for(host: str) -> str | None:
    """The user's password, which every host but a loopback one needs. There is no default."""
    password = os.environ.get(PASSWORD) or None
    if password is None and not is_loopback(host):
        raise SettingsError(f"listening on '{host}' needs a password: set {PASSWORD}")
    if password is not None and (len(password) < _SHORTEST or not password.isascii()):
        raise SettingsError(f"{PASSWORD} needs at least {_SHORTEST} characters, all of them ASCII")
    return password


def listen(host: str, port: int, *, exact: bool = False) -> socket.socket:
    """A listening socket. Unless `exact`, a port that is taken is replaced by a free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if exact or not port:
            raise ServerError(f"cannot listen on {host}, port {port}: {one_line(error)}") from None
        return listen(host, 0)
    # asyncio sets this only on sockets that name their protocol, and without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def reachable(host: str) -> str:
    """The address at which this machine reaches a server that listens on `host`."""
    return {"0.0.0.0": LOOPBACK, "": LOOPBACK, "::": "::1"}.get(host, host)


def url(host: str, port: int) -> str:
    host = reachable(host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
