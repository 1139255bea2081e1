"""Topic modelling with additive regularization (ARTM).

The public names are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from artm_engine.corpus.corpus import Corpus
    from artm_engine.corpus.export import export
    from artm_engine.corpus.inspection import inspect_corpus
    from artm_engine.errors import ArtmError, ClusterError
    from artm_engine.explore.collection import Collection
    from artm_engine.explore.page import Explorer
    from artm_engine.explore.search.index import Index
    from artm_engine.models.counting.survey import count_topics
    from artm_engine.models.estimator import ARTM
    from artm_engine.models.judging.comparison import compare_models
    from artm_engine.models.judging.concepts import match_concepts, match_labels
    from artm_engine.models.judging.consensus import fit_consensus
    from artm_engine.models.judging.foreign import score_topics
    from artm_engine.models.judging.intrusion_answers import score_intrusion
    from artm_engine.models.judging.intrusion_tasks import intrusion_tasks
    from artm_engine.models.judging.matching import match_topics
    from artm_engine.models.judging.stability import stability
    from artm_engine.models.names.namers import TopicToName, register_namer
    from artm_engine.text.tokenizers import register_tokenizer

_HOMES = {
    "ARTM": "models.estimator",
    "ArtmError": "errors",
    "ClusterError": "errors",
    "Collection": "explore.collection",
    "Corpus": "corpus.corpus",
    "Explorer": "explore.page",
    "Index": "explore.search.index",
    "TopicToName": "models.names.namers",
    "compare_models": "models.judging.comparison",
    "count_topics": "models.counting.survey",
    "export": "corpus.export",
    "fit_consensus": "models.judging.consensus",
    "inspect_corpus": "corpus.inspection",
    "intrusion_tasks": "models.judging.intrusion_tasks",
    "match_concepts": "models.judging.concepts",
    "match_labels": "models.judging.concepts",
    "match_topics": "models.judging.matching",
    "register_namer": "models.names.namers",
    "register_tokenizer": "text.tokenizers",
    "score_intrusion": "models.judging.intrusion_answers",
    "score_topics": "models.judging.foreign",
    "stability": "models.judging.stability",
}

__all__ = [
    "ARTM",
    "ArtmError",
    "ClusterError",
    "Collection",
    "Corpus",
    "Explorer",
    "Index",
    "TopicToName",
    "compare_models",
    "count_topics",
    "export",
    "fit_consensus",
    "inspect_corpus",
    "intrusion_tasks",
    "match_concepts",
    "match_labels",
    "match_topics",
    "register_namer",
    "register_tokenizer",
    "score_intrusion",
    "score_topics",
    "stability",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
