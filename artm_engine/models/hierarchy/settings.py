"""The options of a hierarchy."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from artm_engine.models.declaration import Declaration, uses

MAX_LEVELS = 8
# Ψ is dense in training, and grows as the product of two levels.
MAX_LEVEL_TOPICS = 10_000
FILES = "hierarchy.csv", "psi.csv", "theta-levels.parquet", "phi-levels.parquet"


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return re.split(r"[\s,;]+", value.strip(" [](),"))
    value = value.tolist() if hasattr(value, "tolist") else value
    return [value] if isinstance(value, int) else value


def _growing(levels: list[int] | None) -> list[int] | None:
    if levels is None:
        return None
    if not 2 <= len(levels) <= MAX_LEVELS:
        raise ValueError(f"give the numbers of topics of 2 to {MAX_LEVELS} levels, as in 5,20")
    if any(above >= below for above, below in pairwise(levels)):
        raise ValueError("each level needs more topics than the one before it, as in 5,20,80")
    return levels


Levels = Annotated[
    list[Annotated[int, Field(ge=1, le=MAX_LEVEL_TOPICS)]] | None,
    BeforeValidator(_listed),
    AfterValidator(_growing),
    WithJsonSchema({"anyOf": [{"type": "array", "items": {"type": "integer"}}, {"type": "string"}]}),
]


@dataclass(kw_only=True, repr=False, eq=False)
class HierarchySettings:
    levels: Annotated[
        Levels, Field(description="Build a hierarchy, with these numbers of topics from the top: 5,20,80.")
    ] = None
    single_parent: Annotated[
        bool, Field(description="Make the hierarchy a tree, in which every subtopic has one parent.")
    ] = False
    parent_weight: Annotated[
        Annotated[float, Field(gt=0, le=1e6)] | None,
        Field(description="How hard parents pull on a subtopic, as a share of its tokens; 0.3 by default."),
    ] = None
    parent_sparsity: Annotated[
        Annotated[float, Field(ge=0, le=1e6)] | None,
        Field(description="How hard a subtopic's weaker links to parents are cut; 0 leaves them."),
    ] = None

    @model_validator(mode="after")
    def _last_level_is_the_model(self) -> Self:
        whole: Any = self
        if self.levels:
            if whole.n_topics not in (self.levels[-1], None):
                raise ValueError(
                    f"the last of levels is the number of topics, {self.levels[-1]}; "
                    f"leave out n_topics={whole.n_topics!r}"
                )
            whole.n_topics = self.levels[-1]
        return self


def _asked(settings: Any) -> object:
    options = settings.single_parent, settings.parent_weight, settings.parent_sparsity
    return settings.levels or any(options) or uses(settings, "parent_topics")


DECLARATION = Declaration(
    "hierarchy",
    _asked,
    FILES,
)
