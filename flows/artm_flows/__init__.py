"""The platform around `artm_engine`: tracked runs, local servers and the command line.

The public names are imported on first use, so that the command line starts quickly.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from artm_flows.experiment import Experiment
    from artm_flows.inference import load_model
    from artm_flows.inspection import inspect
    from artm_flows.report import Report
    from artm_flows.runner import run

DISTRIBUTION = "artm-platform"

_HOMES = {
    "Experiment": "experiment",
    "Report": "report",
    "inspect": "inspection",
    "load_model": "inference",
    "run": "runner",
}

__all__ = ["Experiment", "Report", "inspect", "load_model", "run"]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return resolve_name(f"{__name__}.{_HOMES[name]}:{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
