"""The options of short texts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from artm_engine.models.declaration import Declaration
from artm_engine.text.steps import StepName

Column = Annotated[str, Field(min_length=1)]
Weight = Annotated[float, Field(gt=0, le=1e6)]


@dataclass(kw_only=True, repr=False, eq=False)
class ShortTextSettings:
    cooccurrence_model: Annotated[
        Literal["biterms", "wtm", "wntm"] | None,
        Field(
            description="Also learn from pairs of words: as biterms, or as a network without or with priors."
        ),
    ] = None
    cooccurrence_weight: Annotated[
        Weight | None, Field(description="What the pairs weigh beside the documents; 3 by default.")
    ] = None
    cooccurrence_window: Annotated[
        Annotated[int, Field(ge=2, le=1000)] | None,
        Field(description="Two words pair if they fit in this many: by default 10, or a whole bag of words."),
    ] = None
    cooccurrence_corpus: Annotated[
        Path | None, Field(description="Other documents in which to count the pairs of words.")
    ] = None
    pool_by: Annotated[
        Column | None, Field(description="A column, such as the author, whose texts are also learned as one.")
    ] = None
    pool_time: Annotated[
        Column | None, Field(description="A column of dates; the texts of a period are also learned as one.")
    ] = None
    pool_step: Annotated[
        StepName | None, Field(description="The period of pool_time, such as hour or week; a day by default.")
    ] = None
    pool_weight: Annotated[Weight, Field(description="What the pools weigh beside the texts themselves.")] = (
        3.0
    )


_ASKING = "cooccurrence_model", "cooccurrence_weight", "cooccurrence_window", "cooccurrence_corpus"

DECLARATION = Declaration(
    "short_texts",
    lambda settings: any(getattr(settings, name) for name in (*_ASKING, "pool_by", "pool_time", "pool_step")),
    fixed=("cooccurrence_corpus",),
)
