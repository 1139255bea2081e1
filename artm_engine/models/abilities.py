"""The methods that `ARTM` has from its extensions."""

from artm_engine.models.authors.methods import AuthorMethods
from artm_engine.models.correlations.methods import CorrelationMethods
from artm_engine.models.effects.methods import EffectMethods
from artm_engine.models.guides.methods import GuideMethods
from artm_engine.models.hierarchy.methods import HierarchyMethods
from artm_engine.models.languages.methods import LanguageMethods
from artm_engine.models.links.methods import LinkMethods
from artm_engine.models.sequences.methods import SequenceMethods
from artm_engine.models.supervision.methods import SupervisionMethods
from artm_engine.models.timeline.methods import TimeMethods
from artm_engine.models.vectors.methods import VectorMethods


class Abilities(
    GuideMethods,
    SupervisionMethods,
    AuthorMethods,
    CorrelationMethods,
    LanguageMethods,
    TimeMethods,
    EffectMethods,
    LinkMethods,
    HierarchyMethods,
    VectorMethods,
    SequenceMethods,
):
    pass
