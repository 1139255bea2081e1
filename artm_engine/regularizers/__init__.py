"""The built-in regularizers, and what it takes to write another."""

from artm_engine.em.hooks import (
    AssignmentView,
    FitView,
    PhiSupport,
    PhiTerms,
    PhiView,
    PseudoDocuments,
    ThetaTerms,
    ThetaView,
)
from artm_engine.em.learned import Learned
from artm_engine.regularizers.assignments import SparseAssignments
from artm_engine.regularizers.base import Regularizer
from artm_engine.regularizers.coherence import Cohere
from artm_engine.regularizers.decorrelation import Decorrelate
from artm_engine.regularizers.fixed_sparsity import FixedSparsity
from artm_engine.regularizers.selection import SelectTopics
from artm_engine.regularizers.smoothing import SmoothPhi, SmoothTheta, SparsePhi, SparseTheta
from artm_engine.regularizers.thetaless import Thetaless

__all__ = [
    "AssignmentView",
    "Cohere",
    "Decorrelate",
    "FitView",
    "FixedSparsity",
    "Learned",
    "PhiSupport",
    "PhiTerms",
    "PhiView",
    "PseudoDocuments",
    "Regularizer",
    "SelectTopics",
    "SmoothPhi",
    "SmoothTheta",
    "SparseAssignments",
    "SparsePhi",
    "SparseTheta",
    "ThetaTerms",
    "ThetaView",
    "Thetaless",
]
