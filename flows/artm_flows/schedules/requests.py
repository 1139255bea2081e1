"""What the user asks to have scheduled, checked now and not at six in the morning."""

import os
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone_name

from artm_engine.errors import InputError, SettingsError
from artm_flows.experiment import Experiment, options
from artm_flows.remote_input import is_address

JOBS = ("run", "sweep", "update")
_NAME = r"\w([\w. -]{0,98}\w)?"
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


@dataclass(frozen=True)
class Request:
    name: str
    job: str
    cron: str
    timezone: str
    origin: Path
    input_root: Path
    settings: dict[str, Any]
    """Those that differ from the defaults, as plain values."""

    @classmethod
    def checked(
        cls,
        source: str | os.PathLike[str] | Experiment,
        cron: str,
        timezone: str | None,
        job: str | None,
        name: str | None,
        overrides: dict[str, Any],
    ) -> Self:
        timezone, cron = timezone or get_localzone_name() or "UTC", " ".join(cron.split())
        cron = _NICKNAMES.get(cron, cron)
        next_time(cron, _zone(timezone))
        experiment = Experiment.load(source, **overrides)
        is_file = not (isinstance(source, Experiment) or is_address(source))
        origin = Path(str(source)).expanduser().resolve() if is_file else experiment.input
        if name is None:
            stem = experiment.dataset if origin == experiment.input else origin.stem
            name = re.sub(r"[^\w.-]+", "-", stem)[:100].strip(".-") or "documents"
        if not re.fullmatch(_NAME, name):
            raise SettingsError(
                f"'{name:.100}' cannot name a schedule: use up to 100 letters and digits, "
                "with dots, dashes or spaces between them"
            )
        settings = experiment.changed()
        job = job or _evident_job(settings)
        if job not in JOBS:
            raise SettingsError(f"job='{job}': choose from {', '.join(JOBS)}")
        registered = name
        if job == "update" and "from_model" in settings:
            from artm_flows.inference import registry_name

            # As `artm update NAME` would, an update adds its versions to that name.
            registered = registry_name(settings["from_model"]) or name
        return cls(
            name, job, cron, timezone, origin, experiment.input_root, {"register_as": registered} | settings
        )

    def check_input(self) -> None:
        """The files may come later, but the folder that a pattern starts from must be there."""
        if not self.input_root.exists():
            raise InputError(f"{self.input_root} does not exist")


def next_time(cron: str, zone: ZoneInfo) -> datetime:
    try:
        if len(cron.split()) != 5:
            raise CronSimError(
                "it needs a minute, an hour, a day, a month and a weekday, such as '0 6 * * *'"
            )
        return next(CronSim(cron, datetime.now(zone)))
    except (CronSimError, StopIteration) as error:
        raise SettingsError(
            f"'{cron:.100}' is not a cron schedule: {str(error) or 'it never comes'}"
        ) from None


def _evident_job(settings: dict[str, Any]) -> str:
    if "from_model" in settings:
        return "update"
    # That one follows from whether the number of topics is given, in a run too.
    sections = {options()[name].section for name in settings.keys() - {"search_topics"}}
    return "sweep" if "sweep" in sections else "run"


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise SettingsError(f"'{name:.100}' is not a time zone; one is 'Europe/Berlin'") from None
