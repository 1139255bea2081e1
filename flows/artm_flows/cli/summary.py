"""A finished run on standard output, for people or for programs."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from rich import box
from rich.table import Column, Table

from artm_flows.cli.terminal import plain, wide_console
from artm_flows.errors import without_credentials
from artm_flows.refresh.drift import lines as drift_lines
from artm_flows.report import Report
from artm_flows.servers import control


def print_json(report: Report) -> None:
    print(json.dumps(asdict(report), default=str))


def print_report(report: Report) -> None:
    console = wide_console()
    console.print(_topics(report))
    console.print(_scores(report))
    console.print()
    for line in (*_findings(report), "", *_next_steps(report)):
        console.print(plain(line), soft_wrap=True)


def _topics(report: Report) -> Table:
    seeded = "stability" in report.scores
    titles = ["Topic", "Share", "Stability"] if seeded else ["Topic", "Share"]
    numbers = (Column(title, justify="right") for title in titles)
    table = Table(
        *numbers, Column("Name", overflow="fold"), Column("Top words", overflow="fold"), box=box.SIMPLE_HEAD
    )
    for topic, branch in _branches(report.shown_topics):
        mark = "" if topic["status"] == "ok" else f"({topic['status']}) "
        words = plain(", ".join(topic["words"]))
        cells = [str(topic["id"]), f"{topic['share']:.1%}"]
        if seeded:
            cells.append("" if topic["stability"] is None else f"{topic['stability']:.2f}")
        name, others = branch + mark + topic["name"], topic.get("parents", [])[1:]
        name += f" (also under {', '.join(map(str, others))})" if others else ""
        table.add_row(*cells, plain(name), words, style="dim" if mark else None)
    return table


def _branches(topics: list[dict[str, Any]]) -> Iterator[tuple[dict[str, Any], str]]:
    """Each topic after its main parent, with the lines that lead to it. A flat model's stay as they are."""
    children: dict[int | None, list[dict[str, Any]]] = {}
    for topic in topics:
        children.setdefault(next(iter(topic.get("parents", ())), None), []).append(topic)

    def below(parent: int, stem: str) -> Iterator[tuple[dict[str, Any], str]]:
        own = children.get(parent, [])
        for topic in own:
            last = topic is own[-1]
            yield topic, stem + ("└ " if last else "├ ")
            yield from below(topic["id"], stem + ("  " if last else "│ "))

    for topic in children.get(None, []):
        yield topic, ""
        yield from below(topic["id"], "")


def _scores(report: Report) -> Table:
    table = Table("Score", Column("Value", justify="right"), box=None, padding=(0, 0, 0, 2))
    for name, value in report.scores.items():
        table.add_row(plain(name), f"{value:,.0f}" if abs(value) >= 100 or value % 1 == 0 else f"{value:.3f}")
    return table


def _findings(report: Report) -> Iterator[str]:
    batches = "reused from an earlier run" if report.batches_reused else "made anew"
    ending = "Converged" if report.converged else "Stopped"
    if hidden := [str(topic["id"]) for topic in report.topics if topic["hidden"]]:
        yield f"Hidden topics: {', '.join(hidden)}."
    if report.data_hash:
        yield f"{report.documents:,} documents and {report.vocabulary:,} words; batches {batches}."
    if report.passes:
        yield f"{ending} after {report.passes:,} passes."
    if report.empty_documents:
        yield f"Documents with no known word: {report.empty_documents:,}, flagged in documents.csv."
    yield from report.notes
    yield from drift_lines(report)


def _next_steps(report: Report) -> Iterator[str]:
    folder = str(report.out)
    model = report.registered or folder
    quoted = subprocess.list2cmdline([model]) if os.name == "nt" else shlex.quote(model)
    yield f"Results     {folder}"
    yield f"New texts   artm transform {quoted} INPUT --out theta.csv"
    if not report.run_id:
        return
    yield f"MLflow run  {report.run_url or report.run_id}"
    server = control.find(control.PREFECT)
    prefect = os.environ.get(control.PREFECT.variable) or (server.url if server else "")
    if prefect:
        yield f"Prefect     {without_credentials(prefect).rstrip('/').removesuffix('/api')}"
    if not (prefect and report.run_url):
        yield "UIs         `artm up` starts Prefect and MLflow, and prints their addresses"
