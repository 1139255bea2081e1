"""Time every feature through each interface that has it, beside its fastest peer (Linux).

    uv run python -m experiments.benchmarks.everything [--only NAME...] [--size small] [--interfaces cli]

The Python call starts from what its peers start from. The command line and the tracked flow, with the servers
up, are compared with their whole job as a warm call; a request, with the call that it makes.
"""

import argparse
import os
import sys
import tempfile
import time
import traceback
from contextlib import ExitStack
from functools import cache
from http.client import HTTPConnection
from itertools import product
from pathlib import Path

from experiments.benchmarks.everything import interfaces
from experiments.benchmarks.everything.features import FEATURES, Feature
from experiments.benchmarks.everything.table import Row, print_table
from experiments.benchmarks.everything.workload import SIZES, Workload
from experiments.benchmarks.overhead import FOREIGN_VARIABLES

# The servers come last, so that they take nothing from the others.
INTERFACES = "python", "peers", "http", "cli", "flow"


class Bench:
    """Makes each input, and starts each server, when it is first needed."""

    def __init__(self, folder: Path, threads: int, stack: ExitStack) -> None:
        self.workload = cache(lambda size: Workload(size, folder / size, threads))
        self._stack, self._warm = stack, set[str]()
        self._explorer, self._servers = cache(self._start_explorer), cache(self._start_servers)

    def measure(self, row: Row, interface: str) -> None:
        feature, x = FEATURES[row.feature], self.workload(row.size)
        if interface == "python":
            row.python = interfaces.python(feature.python, x)
        elif interface == "peers":
            row.peer = min(peer(x) for peer in feature.peers)
        elif interface == "http" and feature.request:
            seconds = interfaces.http(feature.request, x, self._explorer(row.size))
            row.added[interface] = seconds - interfaces.python(feature.request.same, x)
        else:
            if self._is_first(row):
                interfaces.in_process(feature.command, self.workload("small"))
            if interface == "flow":
                self._servers()
            row.job = row.job or interfaces.in_process(feature.command, x)
            seconds = interfaces.command_line(feature.command, x, track=interface == "flow")
            row.added[interface] = seconds - row.job

    def _is_first(self, row: Row) -> bool:
        """The first job compiles or loads kernels, so it is made on the small input and not timed."""
        is_first = row.feature not in self._warm
        self._warm.add(row.feature)
        return is_first

    def _start_explorer(self, size: str) -> HTTPConnection:
        return self._stack.enter_context(interfaces.explorer(self.workload(size)))

    def _start_servers(self) -> None:
        self._stack.enter_context(interfaces.tracking_servers())
        # The first flow finds the servers' own code cold.
        interfaces.command_line(FEATURES["fit"].command, self.workload("small"), track=True)


def has(feature: Feature, interface: str) -> bool:
    ways = True, feature.peers, feature.request, feature.command, interfaces.is_tracked(feature.command)
    return bool(ways[INTERFACES.index(interface)])


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--only", nargs="+", choices=FEATURES, default=FEATURES, metavar="NAME", help=", ".join(FEATURES)
    )
    parser.add_argument("--size", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--threads", type=int, default=2, help="Ours, and each peer's that has threads.")
    parser.add_argument("--minutes", type=float, default=20, help="Start nothing after this long.")
    given = parser.parse_args(arguments)
    # A peer's time says nothing without ours.
    asked = {*given.interfaces, *["python"] * ("peers" in given.interfaces)}
    given.interfaces = [name for name in INTERFACES if name in asked]
    return given


def main(arguments: list[str] | None = None) -> int:
    given, start, failed = parse(arguments), time.perf_counter(), False
    rows = [Row(name, size, FEATURES[name].limit) for size, name in product(given.size, given.only)]
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        for name in FOREIGN_VARIABLES:
            os.environ.pop(name, None)
        os.environ["ARTM_HOME"] = str(Path(folder, "home"))
        stack.callback(print_table, rows)
        bench = Bench(Path(folder), given.threads, stack)
        for interface, row in product(given.interfaces, rows):
            if not has(FEATURES[row.feature], interface):
                continue
            if time.perf_counter() - start > 60 * given.minutes:
                row.missing[interface] = "not reached"
                continue
            try:
                bench.measure(row, interface)
            except (Exception, SystemExit):
                traceback.print_exc()
                row.missing[interface], failed = "failed", True
            ratio = f"; times faster: {row.times_faster()}" if interface == "peers" else ""
            what = f"{row.feature}, {row.size}, {interface}: {row.cell(interface)}{ratio}"
            print(f"{time.perf_counter() - start:4.0f} s  {what}", file=sys.stderr, flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
