"""What a sweep hands back."""

from dataclasses import dataclass
from typing import Any

from artm_flows.report import Report


@dataclass(frozen=True, kw_only=True)
class SweepReport(Report):
    """The recommended model's report, whose `scores` are on the test documents, as means over the seeds."""

    default_scores: dict[str, float]
    """The same for the default fit with as many topics."""
    model_scores: dict[str, float]
    """The delivered model's, as a run reports them."""
    objectives: list[str]
    constraints: list[str]
    recommended: dict[str, Any]
    """As a row of `front`."""
    front: list[dict[str, Any]]
    """Each has `trial`, `n_topics`, `params`, `settings`, and test and validation `scores`."""
    trials: dict[str, int]
    """How many were complete, stopped and failed."""
    search_seconds: float
    study: str
    sweep_run_id: str | None = None
    """The MLflow run that is the parent of the trials and of `run_id`."""
    sweep_run_url: str | None = None
