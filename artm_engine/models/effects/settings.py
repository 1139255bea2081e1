"""The options that ask a run for the effects of columns on the topics."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, Field

from artm_engine.models.declaration import Declaration
from artm_engine.models.effects.formula import Formula

EFFECTS = "effects.csv"


def _is_a_formula(text: str) -> str:
    Formula.read(text)
    return text


@dataclass(kw_only=True, repr=False, eq=False)
class EffectSettings:
    effects: Annotated[
        Annotated[str, AfterValidator(_is_a_formula)] | None,
        Field(description="A formula of columns, such as '~ party + year', for their effects on each topic."),
    ] = None
    effects_cluster: Annotated[
        str | None,
        Field(min_length=1, description="The column of groups, such as authors, whose documents are alike."),
    ] = None


DECLARATION = Declaration(
    "effects",
    lambda settings: settings.effects or settings.effects_cluster,
    files=(EFFECTS,),
    fixed=("effects", "effects_cluster"),
)
