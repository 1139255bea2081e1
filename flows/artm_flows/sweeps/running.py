"""Sweeping an experiment with no set-up."""

import logging
import os
from typing import Any

from artm_flows.experiment import Experiment
from artm_flows.runner import tracked
from artm_flows.sweeps.report import SweepReport

log = logging.getLogger(__name__)


def sweep(
    source: str | os.PathLike[str] | Experiment, /, *, track: bool = True, **settings: Any
) -> SweepReport:
    """Search the settings of a model and deliver the recommended one. The arguments are those of `run`."""
    experiment = Experiment.load(source, **settings)
    if track:
        report: SweepReport = tracked("artm_flows.sweeps.flow:sweep_flow", experiment, head_start=experiment)
        return report
    experiment.require_unregistered()
    from artm_flows.sweeps.job import SweepTracker, carry_out

    log.info(f"Reading {experiment.input}")
    return carry_out(experiment, SweepTracker())
