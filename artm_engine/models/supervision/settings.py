"""The options of classification, regression and suggested tags."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from artm_engine.models.declaration import Declaration

Column = Annotated[str, Field(min_length=1)]
TABLE = "prediction-weights.csv"


@dataclass(kw_only=True, repr=False, eq=False)
class SupervisionSettings:
    label: Annotated[
        Column | None,
        Field(description="Column of classes to learn and predict: one, a list, or none for a document."),
    ] = None
    negative_label: Annotated[
        Column | None, Field(description="Column of the classes that a document is known not to have.")
    ] = None
    labeled_lda: Annotated[
        bool, Field(description="Give each label its own topics, the only ones that its documents may use.")
    ] = False
    target: Annotated[
        Column | None, Field(description="Column of numbers, such as ratings, to learn and predict.")
    ] = None
    prediction_steps: Annotated[
        Annotated[int, Field(ge=0, le=1000)] | None,
        Field(
            description="Most steps that tilt the topics' words to predict the label or target better; "
            "12 by default, and 0 for Labeled LDA."
        ),
    ] = None
    suggest: Annotated[
        Column | None,
        Field(description="Column or modality, such as tags, whose likeliest values each document is given."),
    ] = None
    n_suggestions: Annotated[int, Field(ge=1, le=1000, description="Values to suggest for a document.")] = 5


DECLARATION = Declaration(
    "supervision",
    lambda own: own.label or own.target or own.suggest or own.negative_label or own.labeled_lda,
    files=(TABLE,),
    fixed=("label", "negative_label", "target", "suggest", "n_suggestions"),
)
