"""The type of a model's settings once the recipe has filled in every option."""

from typing import Any, Literal

from artm_engine.models.settings import ModelSettings


class Resolved(ModelSettings):
    """For the type checker alone: what `recipes.resolve` returns is cast to it."""

    n_topics: int
    n_background: int
    regularizers: list[Any]
    algorithm: Literal["collapsed", "em", "online", "gibbs"]
    init: Literal["clusters", "kmeans", "random", "stages"]
    alpha: float
    beta: dict[str, float]
    momentum: float
    distinctness: float
    modality_weights: dict[str, float]
    max_passes: int
    tol: float
    document_passes: int
    reuse_theta: bool
    inference_passes: int
    random_state: int
