"""The options of updates and quality gates."""

from typing import Annotated, Any, Literal

from pydantic import Field

from artm_engine.models.updates.settings import SuccessionSettings, UpdateSettings


class RefreshSettings(SuccessionSettings, UpdateSettings):
    """How a model takes in new documents, and when a version becomes the champion."""

    from_model: Annotated[str, Field(min_length=1)] | None = None
    """The model to update, or whose ids a refit keeps; by default the champion of register_as."""
    promote: Literal["gates", "always", "never"] = "gates"
    """When a registered version becomes the champion."""
    gate_tolerance: Annotated[float, Field(ge=0, le=100)] = 0.05
    """The share by which a version's held-out perplexity may exceed the champion's."""

    def of_update(self) -> dict[str, Any]:
        return self.model_dump(include=set(UpdateSettings.model_fields))
