"""The measurements, a line as each is made and then one table."""

from dataclasses import dataclass, field

from experiments.benchmarks.everything.peers import Timing
from experiments.benchmarks.tables import print_header, print_row

LEAST_RATIO = 2
BUDGETS = {"cli": 2.0, "flow": 6.0, "http": 0.005}
TITLES = {"cli": "Command line adds", "flow": "Tracked flow adds", "http": "HTTP adds"}


@dataclass
class Row:
    feature: str
    size: str
    limit: float | None
    python: float | None = None
    peer: Timing | None = None
    job: float | None = None
    """The command's whole job as a warm call, to which the command line and the flow add."""
    added: dict[str, float] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    """Why an interface has no figure."""

    @property
    def ratio(self) -> float:
        return self.peer.seconds / self.python if self.peer and self.python else float("inf")

    def cell(self, interface: str) -> str:
        if interface in self.missing:
            return self.missing[interface]
        if interface == "python":
            return _judged(self.python, self.limit)
        if interface == "peers":
            return f"{_written(self.peer.seconds)}: {self.peer.peer}" if self.peer else ""
        return _judged(self.added.get(interface), BUDGETS[interface])

    def times_faster(self) -> str:
        if not (self.peer and self.python):
            return ""
        return f"{self.ratio:,.1f}" if self.ratio >= LEAST_RATIO else f"**{self.ratio:.2f}**"


def print_table(rows: list[Row]) -> None:
    titles = (f"{TITLES[name]} (of {budget:g} s)" for name, budget in BUDGETS.items())
    print_header("Feature", "Size", "Times faster", "Python", "Fastest peer", "Whole job", *titles)
    for row in sorted(rows, key=lambda row: row.ratio):
        ours = row.times_faster(), row.cell("python"), row.cell("peers"), _judged(row.job, None)
        print_row(row.feature, row.size, *ours, *map(row.cell, BUDGETS))
    print(f"\nBold is under {LEAST_RATIO} times, or over a budget.")


def _judged(seconds: float | None, budget: float | None) -> str:
    if seconds is None:
        return ""
    return f"**{_written(seconds)}**" if budget and seconds > budget else _written(seconds)


def _written(seconds: float) -> str:
    return f"{seconds:,.2f} s" if abs(seconds) >= 0.9995 else f"{seconds * 1000:.3g} ms"
