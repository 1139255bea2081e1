"""The platform around `artm_engine`: tracked runs, local servers and the command line.

The public names are imported on first use, so that the command line starts quickly.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from artm_flows.analyses.topic_counting import topic_count
    from artm_flows.cleaning import clean
    from artm_flows.clusters.using import cluster
    from artm_flows.edits.editing import edit
    from artm_flows.experiment import Experiment
    from artm_flows.inference import load_model
    from artm_flows.inspection import inspect
    from artm_flows.refresh.rolling_back import rollback
    from artm_flows.refresh.updating import update
    from artm_flows.report import Report
    from artm_flows.runner import run
    from artm_flows.schedules.timetable import (
        list_schedules,
        pause_schedule,
        remove_schedule,
        resume_schedule,
        schedule,
        trigger_schedule,
    )
    from artm_flows.sweeps.running import sweep

DISTRIBUTION = "artm-platform"

_HOMES = {
    "Experiment": "experiment",
    "Report": "report",
    "clean": "cleaning",
    "cluster": "clusters.using",
    "edit": "edits.editing",
    "inspect": "inspection",
    "list_schedules": "schedules.timetable",
    "load_model": "inference",
    "pause_schedule": "schedules.timetable",
    "remove_schedule": "schedules.timetable",
    "resume_schedule": "schedules.timetable",
    "rollback": "refresh.rolling_back",
    "run": "runner",
    "schedule": "schedules.timetable",
    "sweep": "sweeps.running",
    "topic_count": "analyses.topic_counting",
    "trigger_schedule": "schedules.timetable",
    "update": "refresh.updating",
}

__all__ = [
    "Experiment",
    "Report",
    "clean",
    "cluster",
    "edit",
    "inspect",
    "list_schedules",
    "load_model",
    "pause_schedule",
    "remove_schedule",
    "resume_schedule",
    "rollback",
    "run",
    "schedule",
    "sweep",
    "topic_count",
    "trigger_schedule",
    "update",
]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return resolve_name(f"{__name__}.{_HOMES[name]}:{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
