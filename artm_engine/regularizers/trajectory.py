"""How a regularizer's τ changes from pass to pass."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeInt, model_validator

from artm_engine.schema import Settings

Tau = Annotated[float, Field(ge=-1e12, le=1e12)]
Strength = Tau | Annotated[dict[NonNegativeInt, Tau], Field(min_length=1)]


class Trajectory(Settings):
    """Passes are counted as the number already done, so the first is 0."""

    tau: Strength = 0.1
    """The strength, or its values at some passes, joined by straight lines and level beyond both ends."""
    start: NonNegativeInt = 0
    """The number of passes that go without it."""
    ramp: NonNegativeInt = 0
    """The number of passes over which it then rises to full strength."""
    stop: NonNegativeInt | None = None
    """The number of passes after which it is off."""

    @model_validator(mode="after")
    def _starts_before_it_stops(self) -> Self:
        if self.stop is not None and self.stop <= self.start:
            raise ValueError(f"stop={self.stop} must come after start={self.start}")
        return self

    def tau_at(self, passes_done: int) -> float:
        if passes_done < self.start or (self.stop is not None and passes_done >= self.stop):
            return 0.0
        strength = min(1.0, (passes_done - self.start + 1) / max(1, self.ramp))
        if not isinstance(self.tau, dict):
            return strength * self.tau
        passes, values = zip(*sorted(self.tau.items()), strict=True)
        return strength * float(np.interp(passes_done, passes, values))

    @property
    def last_change(self) -> int:
        if self.stop is not None:
            return self.stop
        return max(self.start, self.start + self.ramp - 1, *(self.tau if isinstance(self.tau, dict) else ()))
