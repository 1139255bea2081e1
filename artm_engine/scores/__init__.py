"""The built-in scores, and what it takes to write another."""

from artm_engine.scores.base import Score
from artm_engine.scores.builtin import CV, NPMI, PMI, Cohesion, Diversity, UMass
from artm_engine.scores.catalogue import direction
from artm_engine.scores.external import Clustering, Retrieval
from artm_engine.scores.segmentation import pk, window_diff
from artm_engine.scores.view import TopicView

__all__ = [
    "CV",
    "NPMI",
    "PMI",
    "Clustering",
    "Cohesion",
    "Diversity",
    "Retrieval",
    "Score",
    "TopicView",
    "UMass",
    "direction",
    "pk",
    "window_diff",
]
