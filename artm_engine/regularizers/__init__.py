"""The built-in regularizers, and what it takes to write another."""

from artm_engine.em.hooks import AssignmentView, PhiTerms, PhiView, ThetaTerms, ThetaView
from artm_engine.regularizers.base import Regularizer
from artm_engine.regularizers.decorrelation import Decorrelate
from artm_engine.regularizers.selection import SelectTopics
from artm_engine.regularizers.smoothing import SmoothPhi, SmoothTheta, SparsePhi, SparseTheta

__all__ = [
    "AssignmentView",
    "Decorrelate",
    "PhiTerms",
    "PhiView",
    "Regularizer",
    "SelectTopics",
    "SmoothPhi",
    "SmoothTheta",
    "SparsePhi",
    "SparseTheta",
    "ThetaTerms",
    "ThetaView",
]
