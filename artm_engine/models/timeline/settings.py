"""The options of topics in time."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from artm_engine.models.declaration import Declaration
from artm_engine.text.days import Order
from artm_engine.text.steps import StepName

TRENDS, EVENTS = "trends.csv", "events.csv"
USUAL_WEIGHT = 0.02
Share = Annotated[float, Field(ge=0, le=10)]


@dataclass(kw_only=True, repr=False, eq=False)
class TimeSettings:
    time: Annotated[
        str | None, Field(min_length=1, description="The column of dates or years, to follow topics in time.")
    ] = None
    time_step: Annotated[
        StepName | None,
        Field(
            description="Length of an interval, such as day, week, month or '5 years'; by default, chosen."
        ),
    ] = None
    date_order: Annotated[
        Order | None, Field(description="Order of day, month and year, where the dates do not show it.")
    ] = None
    time_weight: Annotated[
        Annotated[float, Field(gt=0, le=10)] | None,
        Field(description=f"A date's weight, as a share of an average document; {USUAL_WEIGHT} by default."),
    ] = None
    time_sparsing: Annotated[
        Share, Field(description="Strength of sparse_time, which leaves fewer topics in each interval.")
    ] = 0.0
    time_smoothing: Annotated[
        Share, Field(description="Strength of smooth_time, which makes topics change slowly.")
    ] = 0.0


DECLARATION = Declaration(
    "timeline",
    lambda s: s.time or s.time_step or s.time_weight or s.time_sparsing or s.time_smoothing,
    files=(TRENDS, EVENTS),
    fixed=("time", "time_step", "date_order"),
)
