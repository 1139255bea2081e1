"""The options of updates, and of refits that keep their topics' ids."""

from typing import Annotated

from pydantic import Field

from artm_engine.schema import Settings


class UpdateSettings(Settings):
    """How a model takes in new documents."""

    forgetting: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """Share of the earlier counts that each update drops, so that recent documents weigh more."""
    max_new_topics: Annotated[int, Field(ge=0, le=1000)] = 3
    """Most emerging topics that one update adds."""
    update_passes: Annotated[int, Field(ge=1, le=10_000)] | None = None
    """Passes over the new documents. Default: more, the larger their share of all."""


class SuccessionSettings(Settings):
    """How a refit takes over the ids of an earlier model."""

    same_topic_threshold: Annotated[float, Field(gt=0, le=1)] = 0.5
    """The cosine between two topics' words from which a refit's topic may keep an earlier one's id."""
