"""Named settings, and the filling in of every option that the user left open."""

import secrets
from typing import Any

from artm_engine.corpus.corpus import Corpus
from artm_engine.errors import SettingsError
from artm_engine.models.settings import ModelSettings
from artm_engine.regularizers import SmoothPhi, SmoothTheta
from artm_engine.schema import validate

RECIPES: dict[str, dict[str, Any]] = {
    "default": {
        "regularizers": [SmoothTheta(tau=0.1, relative=False), SmoothPhi(tau=0.02, relative=False)],
    },
    "plsa": {},
    "lda": {"regularizers": [SmoothTheta(tau=0.1, relative=False), SmoothPhi(tau=0.01, relative=False)]},
}

ALGORITHMS: dict[str, dict[str, Any]] = {
    "em": {"document_passes": 1, "reuse_theta": True, "max_passes": 500, "tol": 3e-5},
    "online": {"document_passes": 10, "reuse_theta": False, "max_passes": 30, "tol": 1e-3},
}

OTHERWISE = {
    "n_background": 0,
    "regularizers": [],
    "algorithm": "em",
    "init": "random",
    "inference_passes": 30,
}

# What makes a topic a background one, unless a regularizer of the user's is aimed at them.
BACKGROUND = [
    SmoothTheta(tau=0.1, topics="background"),
    SmoothPhi(tau=0.1, topics="background", prior="frequency"),
]


def resolve(settings: ModelSettings, corpus: Corpus) -> ModelSettings:
    """The settings with nothing left to decide, checked against the corpus."""
    given = {name: value for name, value in vars(settings).items() if value is not None}
    chosen: dict[str, Any] = OTHERWISE | RECIPES[settings.recipe] | given
    if chosen.get("reuse_theta") is False:
        chosen.setdefault("document_passes", 10)
    chosen = ALGORITHMS[chosen["algorithm"]] | chosen
    chosen.setdefault("random_state", secrets.randbits(32))
    if chosen["algorithm"] == "online":
        chosen.setdefault("batch_size", min(4096, max(64, len(corpus) // 16)))
    if chosen["n_background"] and not any(each.topics == "background" for each in chosen["regularizers"]):
        chosen["regularizers"] = [*chosen["regularizers"], *BACKGROUND]
    if "max_passes" not in given:
        chosen["max_passes"] += max((each.last_change for each in chosen["regularizers"]), default=0)
    chosen["modality_weights"] = _modality_weights(given.get("modality_weights", {}), corpus)
    for regularizer in chosen["regularizers"]:
        regularizer.check(corpus)
    return validate(ModelSettings, chosen)


def _modality_weights(given: dict[str, float], corpus: Corpus) -> dict[str, float]:
    vocabulary = corpus.vocabulary
    for name in given.keys() - vocabulary.modalities.keys():
        raise SettingsError(
            f"modality_weights names {name!r}; the modalities are: {', '.join(vocabulary.modalities)}"
        )
    if given.get(vocabulary.main) == 0:
        raise SettingsError(f"the main modality, {vocabulary.main!r}, cannot have the weight 0")
    return {name: given.get(name, 1.0) for name in vocabulary.modalities}
