"""Topic modelling with additive regularization (ARTM).

The public names are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from artm_engine.corpus.corpus import Corpus
    from artm_engine.errors import ArtmError
    from artm_engine.models.artm import ARTM
    from artm_engine.models.foreign import score_topics

_HOMES = {
    "ARTM": "models.artm",
    "Corpus": "corpus.corpus",
    "ArtmError": "errors",
    "score_topics": "models.foreign",
}

__all__ = ["ARTM", "ArtmError", "Corpus", "score_topics"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
