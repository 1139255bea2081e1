"""`artm sweep`."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from artm_flows.cli.run import add_job_arguments
from artm_flows.experiment import options

if TYPE_CHECKING:
    from artm_flows.sweeps.report import SweepReport


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.epilog = "Any model setting takes a range in place of its value, as in --topics 20..100."
    own_first = sorted(options(), key=lambda name: options()[name].section != "sweep")
    add_job_arguments(parser, (name for name in own_first if name != "space"))
    parser.set_defaults(action=_sweep)


def _sweep(source: str, *, as_json: bool = False, track: bool = True, **settings: Any) -> None:
    from artm_flows.cli import progress, summary
    from artm_flows.sweeps.running import sweep

    with progress.shown():
        report = sweep(source, track=track, **settings)
    (summary.print_json if as_json else _print_report)(report)


def _print_report(report: "SweepReport") -> None:
    import polars as pl

    from artm_flows.cli import findings, summary
    from artm_flows.cli.terminal import plain
    from artm_flows.sweeps.results import PAGE, RECOMMENDED

    best = report.recommended

    def row(label: str, n_topics: int, scores: dict[str, float]) -> dict[str, Any]:
        return {
            "on the test documents": label,
            "topics": n_topics,
            **{n: scores.get(n) for n in report.objectives},
        }

    rows = [row(f"front, trial {each['trial']}", each["n_topics"], each["scores"]) for each in report.front]
    rows.append(row(f"recommended, trial {best['trial']}, mean of seeds", best["n_topics"], report.scores))
    rows.append(row("default fit, mean of seeds", best["n_topics"], report.default_scores))
    # As a run shows them. The test scores follow under their own heading.
    summary.print_report(replace(report, scores=report.model_scores))
    findings.deliver(
        {"front": pl.DataFrame(rows)}, {f"trials {state}": n for state, n in report.trials.items()}
    )
    if "npmi" in report.objectives:
        print("This npmi is counted in the test documents alone, so it is lower than the model's above.")
    print(plain(f"Report      {report.out / PAGE}"))
    print(plain(f"Settings    {report.out / RECOMMENDED}"))
    if report.sweep_run_id:
        print(plain(f"Trials      {report.sweep_run_url or report.sweep_run_id}"))
