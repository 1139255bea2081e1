"""The options of correlated topics."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from artm_engine.models.declaration import Declaration, uses


@dataclass(kw_only=True, repr=False, eq=False)
class CorrelationSettings:
    correlated: Annotated[
        bool, Field(description="Learn which topics occur together, and use that for each document (CTM).")
    ] = False
    correlation_sparsity: Annotated[
        Annotated[float, Field(ge=0, le=1)] | None,
        Field(description="Learn correlated topics, and set the correlations weaker than this to 0."),
    ] = None


DECLARATION = Declaration(
    "correlations",
    lambda settings: (
        settings.correlated or settings.correlation_sparsity is not None or uses(settings, "correlate_topics")
    ),
    files=("topic-correlations.csv",),
    fixed=("correlated",),
)
