"""Whose process is at the other end of a loopback connection."""

import os
import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import psutil

Address = tuple[str, int]


def is_this_user(client: Address, server: Address) -> bool:
    """Whether the connection was made by the user who runs this process, or on Linux by root."""
    if sys.platform == "linux":
        return _linux_owner(client, server) in (0, os.geteuid())
    return in_own_processes(client, server)


def _linux_owner(client: Address, server: Address) -> int | None:
    """The kernel's tables name the owner even of sockets in SSH sessions and in sandboxed browsers."""
    # A table is read a page at a time, and a row can be missed while others come and go.
    for table in sorted(Path("/proc/net").glob("tcp*")) * 3:
        for line in table.read_text().splitlines()[1:]:
            if f":{client[1]:04X} " in line:
                _, near, far, _, _, _, _, user, _, inode, *_ = line.split()
                # A socket that its process has closed has no inode, and is listed as root's.
                if inode != "0" and (_decoded(near), _decoded(far)) == (client, server):
                    return int(user)
    return None


def in_own_processes(client: Address, server: Address) -> bool:
    user = psutil.Process().username()
    for process in reversed(list(psutil.process_iter(["username"]))):
        with suppress(psutil.Error):
            connections = process.net_connections("tcp") if process.info["username"] == user else []
            if any(
                each.raddr and (_plain(*each.laddr), _plain(*each.raddr)) == (client, server)
                for each in connections
            ):
                return True
    return False


def _decoded(entry: str) -> Address:
    host, port = entry.split(":")
    words = (int(host[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(host), 8))
    return _plain(b"".join(words), int(port, 16))


def _plain(host: str | bytes, port: int) -> Address:
    address = ip_address(host)
    return str(getattr(address, "ipv4_mapped", None) or address), port
