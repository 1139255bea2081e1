"""One schema for the flags, the experiment file and Python."""

from artm_flows.experiment.json_schema import Option
from artm_flows.experiment.schema import SECTIONS, SHORT_NAMES, Experiment, options

__all__ = ["SECTIONS", "SHORT_NAMES", "Experiment", "Option", "options"]
