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
from artm_engine.regularizers.assignments import SparseAssignments, SparseSegments
from artm_engine.regularizers.authors import (
    AuthorRegularizer,
    AuthorTopics,
    DecorrelatePsi,
    SmoothPi,
    SmoothPsi,
    SparsePi,
    SparsePsi,
)
from artm_engine.regularizers.base import Regularizer
from artm_engine.regularizers.coherence import Cohere, SmoothNeighbours
from artm_engine.regularizers.correlation import CorrelateTopics
from artm_engine.regularizers.decorrelation import Decorrelate
from artm_engine.regularizers.fixed_sparsity import FixedSparsity
from artm_engine.regularizers.graphs.geography import Geography, GeographyPhi
from artm_engine.regularizers.graphs.links import ITopic, ITopicPhi, Links, NetPlsa, NetPlsaPhi
from artm_engine.regularizers.guidance import GuideTopics
from artm_engine.regularizers.hierarchy import ParentTopics
from artm_engine.regularizers.one_topic import OneTopic
from artm_engine.regularizers.pools import Pools
from artm_engine.regularizers.selection import SelectTopics
from artm_engine.regularizers.sharp_theta import SharpTheta
from artm_engine.regularizers.smoothing import SmoothPhi, SmoothTheta, SparsePhi, SparseTheta
from artm_engine.regularizers.supervision import LabelShares, LabelTopics, NegativeLabels, Regress
from artm_engine.regularizers.temporal import SmoothTime, SparseTime
from artm_engine.regularizers.thetaless import Thetaless
from artm_engine.regularizers.translation import TopicTranslations, WordTranslations
from artm_engine.regularizers.word_order import BigramTopics, SentenceTopics
from artm_engine.regularizers.word_pairs import Biterms, WordNetwork

__all__ = [
    "AssignmentView",
    "AuthorRegularizer",
    "AuthorTopics",
    "BigramTopics",
    "Biterms",
    "Cohere",
    "CorrelateTopics",
    "Decorrelate",
    "DecorrelatePsi",
    "FitView",
    "FixedSparsity",
    "Geography",
    "GeographyPhi",
    "GuideTopics",
    "ITopic",
    "ITopicPhi",
    "LabelShares",
    "LabelTopics",
    "Learned",
    "Links",
    "NegativeLabels",
    "NetPlsa",
    "NetPlsaPhi",
    "OneTopic",
    "ParentTopics",
    "PhiSupport",
    "PhiTerms",
    "PhiView",
    "Pools",
    "PseudoDocuments",
    "Regress",
    "Regularizer",
    "SelectTopics",
    "SentenceTopics",
    "SharpTheta",
    "SmoothNeighbours",
    "SmoothPhi",
    "SmoothPi",
    "SmoothPsi",
    "SmoothTheta",
    "SmoothTime",
    "SparseAssignments",
    "SparsePhi",
    "SparsePi",
    "SparsePsi",
    "SparseSegments",
    "SparseTheta",
    "SparseTime",
    "ThetaTerms",
    "ThetaView",
    "Thetaless",
    "TopicTranslations",
    "WordNetwork",
    "WordTranslations",
]
