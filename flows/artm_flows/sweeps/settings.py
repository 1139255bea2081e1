"""The options of a sweep."""

from typing import Annotated, Any, Literal

from pydantic import Field

from artm_engine.schema import Settings

USUAL_TRIALS = 100
USUAL_OBJECTIVES = "npmi", "heldout_perplexity", "diversity"


class SweepSettings(Settings):
    """What is searched, for what, and for how long."""

    trials: Annotated[int, Field(ge=1, le=10_000)] | None = None
    """Most trials, those of an interrupted sweep included. Default: 100, unless minutes is given."""
    minutes: Annotated[float, Field(gt=0, le=1e6)] | None = None
    """Start no trial after searching for this long."""
    objectives: Annotated[tuple[str, ...], Field(min_length=1, max_length=6)] | None = None
    """The scores to improve. The first decides between models with the same number of topics.

    Default: npmi, heldout_perplexity and diversity; with a label or a target, their score comes first.
    """
    constraints: tuple[str, ...] = ()
    """Limits on scores, such as 'sparsity_phi >= 0.8' or 'heldout_perplexity <= 1.02 * default'."""
    default_constraints: bool = True
    """Keep the usual limits on the scores that `constraints` does not name."""
    space: dict[str, Any] = Field(default_factory=dict)
    """Model settings with their ranges. A range written in place of a setting's value is moved here."""
    default_space: bool = True
    """Also search the usual settings that have neither a value nor a range."""
    search_topics: bool | None = None
    """Whether the usual settings include the number of topics. Default: unless topics is given."""
    sampler: Literal["tpe", "random"] = "tpe"
    """How trials are proposed: from the earlier ones by Optuna's TPE, or at random."""
    early_stopping: bool = True
    """Stop the trials that fall behind."""
    parallel_trials: Annotated[int, Field(ge=1, le=256)] = 8
    """Most trials at once. They share the cores, whose number does not change the result."""
    finalists: Annotated[int, Field(ge=1, le=20)] = 3
    """The best trials that are run again on several seeds."""
    finalist_seeds: Annotated[int, Field(ge=1, le=20)] = 3
    """The seeds of each finalist, and of the default fit that it is compared with."""

    @property
    def most_trials(self) -> int:
        return self.trials or (10_000 if self.minutes else USUAL_TRIALS)
