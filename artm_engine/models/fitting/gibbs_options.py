"""The options that the Gibbs sampler cannot honour, refused before any work is done."""

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.gibbs.tokens import MAX_TOPICS, check_corpus
from artm_engine.errors import SettingsError
from artm_engine.models.fitting.resolved import Resolved
from artm_engine.models.settings import ModelSettings

# Below this, the product of the two priors over a large n_t is lost to float32.
SMALLEST_PRIOR = 1e-9
FIXED = {
    "n_background": 0,
    "momentum": 0,
    "tol": 0,
    "document_weights": "length",
    "reuse_theta": True,
    "document_passes": 1,
    "batch_size": None,
    "learning_offset": ModelSettings.learning_offset,
    "learning_decay": ModelSettings.learning_decay,
}


def check_gibbs(settings: Resolved, corpus: Corpus) -> None:
    if fault := _fault(settings):
        recipe = "" if settings.recipe == "default" else f" with recipe={settings.recipe!r}"
        raise SettingsError(f"algorithm='gibbs'{recipe} {fault}")
    check_corpus(corpus, settings.modality_weights)


def _fault(settings: Resolved) -> str | None:
    for name, value in FIXED.items():
        if getattr(settings, name) != value:
            return f"needs {name}={value!r}, not {getattr(settings, name)!r}"
    if settings.regularizers:
        return f"takes no regularizers, and was given {settings.regularizers[0].kind}; use alpha and beta"
    if settings.n_topics > MAX_TOPICS:
        return f"needs n_topics of at most {MAX_TOPICS:,}, not {settings.n_topics:,}"
    if settings.alpha < SMALLEST_PRIOR:
        return f"needs alpha of at least {SMALLEST_PRIOR:g}, not {settings.alpha:g}"
    for name, weight in settings.modality_weights.items():
        if weight % 1:
            return f"needs whole modality_weights, and {name!r} has {weight:g}"
        if weight and settings.beta[name] < SMALLEST_PRIOR:
            return f"needs beta of at least {SMALLEST_PRIOR:g}, and {name!r} has {settings.beta[name]:g}"
    return None
