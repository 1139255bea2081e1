"""`artm schedule`."""

import argparse
import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from datetime import datetime
from typing import Any

from artm_engine.errors import SettingsError
from artm_flows.cli.flags import add_flags
from artm_flows.cli.terminal import plain
from artm_flows.errors import TrackingError
from artm_flows.experiment import options
from artm_flows.schedules import timetable
from artm_flows.schedules.requests import JOBS
from artm_flows.schedules.timetable import Schedule

_VERBS = ("list", "pause", "resume", "trigger", "remove")


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.usage = (
        "%(prog)s FILE --cron CRON [options]\n"
        "       %(prog)s list\n"
        "       %(prog)s pause|resume|trigger|remove NAME"
    )
    parser.add_argument("what", nargs="?", metavar="FILE", help="An experiment file, or any other INPUT.")
    parser.add_argument("which", nargs="?", metavar="NAME", help="A schedule's name.")
    parser.add_argument("--cron", help="Minute, hour, day, month and weekday, such as '0 6 * * *'.")
    parser.add_argument("--timezone", metavar="ZONE", help="Such as Europe/Berlin. Default: this machine's.")
    parser.add_argument("--job", choices=JOBS, help="Default: run, unless the settings are another's.")
    parser.add_argument("--name", help="Of the schedule, and by default of its model. Default: FILE's.")
    parser.add_argument("--work-pool", metavar="POOL", help="A pool of your own. Default: that of `artm up`.")
    parser.add_argument("--wait", action="store_true", help="With trigger: wait for the run to end.")
    parser.add_argument("--json", dest="as_json", action="store_true", help="Print one object.")
    add_flags(parser, (name for name in options() if name not in ("input", "name")))
    parser.set_defaults(action=_act)


def _act(what: str = "list", which: str | None = None, *, as_json: bool = False, **given: Any) -> None:
    verb = what if what in _VERBS else None
    wait = given.pop("wait", False)
    if wait and verb != "trigger":
        raise SettingsError("--wait goes with `artm schedule trigger NAME`")
    if verb and given:
        raise SettingsError(
            f"`artm schedule {verb}` takes no settings; to change them, schedule the file again"
        )
    if not verb and (which or "cron" not in given):
        raise SettingsError(f"give one FILE and --cron, such as '0 6 * * *', or one of: {', '.join(_VERBS)}")
    if verb and (verb == "list") == bool(which):
        raise SettingsError(f"`artm schedule {verb}` takes {'no' if which else 'a'} schedule's name")

    # Whatever a plug-in or a library prints is no part of the result.
    with redirect_stdout(sys.stderr):
        result, lines = _carry_out(what, which or "", wait, given)
    print(json.dumps(result, default=datetime.isoformat) if as_json else "\n".join(map(plain, lines)))
    if verb in (None, "list", "resume") and timetable.lacks_worker():
        print("Schedules run only while the worker does: `artm up` starts it", file=sys.stderr)


def _carry_out(what: str, name: str, wait: bool, given: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    match what:
        case "list":
            found = timetable.list_schedules()
            lines = [line for each in found for line in _lines(each)]
            return {"schedules": [asdict(each) for each in found]}, lines or ["There are no schedules"]
        case "remove":
            timetable.remove_schedule(name)
            return {"removed": name}, [f"Removed the schedule '{name}'; its models and past runs stay"]
        case "trigger":
            run = timetable.trigger_schedule(name, wait=wait)
            if wait and run.state != "Completed":
                raise TrackingError(f"the run of '{name}' ended as {run.state}: {run.message}")
            return asdict(run), [f"{run.state}: {run.url or run.flow_run_id}"]
        case "pause":
            one = timetable.pause_schedule(name)
        case "resume":
            one = timetable.resume_schedule(name)
        case _:
            one = timetable.schedule(what, **given)
    return asdict(one), _lines(one)


def _lines(schedule: Schedule) -> list[str]:
    upcoming = f"next run {schedule.next_run:%Y-%m-%d %H:%M}" if schedule.next_run else "set in Prefect's UI"
    when = f"'{schedule.cron}' in {schedule.timezone}, " if schedule.cron else ""
    lines = [
        f"{schedule.name}: {when}{'paused' if schedule.paused else upcoming}",
        f"  {schedule.job} on {schedule.input}, registered as '{schedule.register_as}'",
    ]
    if schedule.last_run:
        lines.append(f"  last run {schedule.last_run:%Y-%m-%d %H:%M}, {schedule.last_state}")
    return lines
