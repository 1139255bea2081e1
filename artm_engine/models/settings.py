"""The options of a model, declared once for Python, the experiment file and the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from artm_engine.schema import STRICT


@dataclass(repr=False, eq=False)
class ModelSettings:
    """A plain dataclass, so that `ARTM` inherits a constructor that stores its arguments unchanged."""

    __pydantic_config__ = STRICT

    n_topics: Annotated[int, Field(ge=1, le=100_000)] = 20
    """Number of subject topics."""
    n_background: Annotated[int, Field(ge=0, le=1000)] = 0
    """Number of background topics, which take the common words. They come after the subject topics."""
    recipe: str = "default"
    """Named settings to start from."""
    regularizers: Sequence[Any] | None = None
    """Regularizers, in place of the recipe's."""
    algorithm: Literal["em", "online"] | None = None
    """Offline or online EM."""
    modality_weights: Mapping[str, Annotated[float, Field(ge=0)]] | None = None
    """Weight of each modality; 1 where none is given."""
    max_passes: Annotated[int, Field(ge=1)] | None = None
    """Most passes over the collection."""
    random_state: Annotated[int, Field(ge=0, lt=2**32)] | None = 0
    """Seed. The same seed gives the same model, whatever `n_jobs` is."""
    n_jobs: int | None = None
    """Threads; all the cores by default."""
