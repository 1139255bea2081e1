"""What is kept of one trial."""

from dataclasses import dataclass, field
from typing import Any, Literal

Scores = dict[str, float]


@dataclass(frozen=True)
class Standing:
    """Scores on the validation documents, beside the default fit's with as many topics and as far along."""

    scores: Scores
    default: Scores


@dataclass(kw_only=True)
class Trial:
    number: int
    params: dict[str, Any]
    """The value drawn from each range."""
    settings: dict[str, Any]
    """All the model's settings."""
    refining: bool = False
    """Whether the number of topics had been chosen."""
    state: Literal["complete", "stopped", "failed"] = "failed"
    error: str = ""
    standings: list[Standing] = field(default_factory=list)
    """One for each check that it reached, and a last one if it is complete."""
    default: Scores = field(default_factory=dict)
    """The validation scores that the default fit with as many topics ended with."""
    test: Scores = field(default_factory=dict)
    """For the report. The search reads nothing of it."""
    curve: list[Scores] = field(default_factory=list)
    """A row for each pass; those of the checks have the validation scores."""
    shared_passes: int = 0
    """The first passes, which it took over from another trial."""
    started: float = 0.0
    seconds: float = 0.0
    searched_seconds: float = 0.0
    """How long the search had run, in all its sittings, when the trial was recorded."""

    @property
    def n_topics(self) -> Any:
        return self.settings["n_topics"]

    @property
    def point(self) -> dict[str, Any]:
        """Its place in the space. A default fit has no `params`."""
        return {"n_topics": self.n_topics} | self.params

    @property
    def last(self) -> Standing:
        return self.standings[-1]

    @property
    def checks(self) -> list[Standing]:
        return self.standings[:-1] if self.state == "complete" else self.standings
