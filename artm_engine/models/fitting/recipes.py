"""Named settings, and the filling in of every option that the user left open."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.priors import choose_alpha, choose_beta, choose_distinctness
from artm_engine.em.staged_start import first_sample, is_large, passes_over
from artm_engine.errors import SettingsError
from artm_engine.models.extensions import extensions_of
from artm_engine.models.fitting.sizing import check_fit, parts_of
from artm_engine.models.settings import USUAL_TOPICS, ModelSettings
from artm_engine.models.short_texts.recipe import (
    LONG_TEXTS,
    SHORT_TEXTS,
    choose_for_short_texts,
    short_text_beta,
)
from artm_engine.regularizers import (
    Decorrelate,
    FixedSparsity,
    SmoothPhi,
    SmoothTheta,
    SparsePhi,
    SparseTheta,
    Thetaless,
)
from artm_engine.schema import validate

# With these, θ is the function of Φ that `Thetaless` differentiates.
ONE_STEP_THETA = {"algorithm": "em", "reuse_theta": False, "document_passes": 1, "inference_passes": 1}

RECIPES: dict[str, dict[str, Any]] = {
    "default": {},
    "fast": {"init": "kmeans", "max_passes": 10, "tol": 0},
    # It goes by the corpus and the other settings: see `short_texts.recipe`.
    SHORT_TEXTS: {},
    # The default, but that it never turns to the recipe above.
    LONG_TEXTS: {},
    # Its collocations are modalities of the corpus: see `sequences.settings.preprocessing_for`.
    "ngrams": {},
    "plsa": {"algorithm": "em"},
    "lda": {"algorithm": "em", "alpha": 0.1, "beta": 0.01},
    # Topics form for ten passes; then each word keeps its main subject topics, and the background the rest.
    "sparse": {
        "n_background": 1,
        "regularizers": [
            SmoothTheta(tau=0.05, topics="background"),
            Decorrelate(tau=0.005),
            FixedSparsity(mass=0.35, per="word", start=10),
            SparsePhi(tau=0.17, start=10, ramp=10),
            SparseTheta(tau=0.15, start=10, ramp=10),
            SparsePhi(tau=0.01, topics="background", start=15),
        ],
        "beta": 0.02,
        "momentum": 0.5,
        "distinctness": 0,
        "max_passes": 20,
        "tol": 0,
    },
    "thetaless": ONE_STEP_THETA | {"regularizers": [Thetaless()], "init": "clusters", "max_passes": 100},
    # The background is half uniform, so it explains a rare word better than any subject topic can.
    "robust": {
        "algorithm": "em",
        "n_background": 1,
        "regularizers": [SmoothTheta(tau=0.05, topics="background"), SmoothPhi(tau=1, topics="background")],
    },
}

PLAIN = {"init": "random", "alpha": 0, "beta": 0, "momentum": 0, "distinctness": 0}
ALGORITHMS: dict[str, dict[str, Any]] = {
    "collapsed": {"init": "clusters", "momentum": 0.9, "max_passes": 300, "tol": 4e-5},
    "em": PLAIN | {"max_passes": 500, "tol": 3e-5},
    "gibbs": PLAIN | {"alpha": 0.1, "beta": 0.01, "max_passes": 1000, "tol": 0, "inference_passes": 100},
    "online": PLAIN | {"reuse_theta": False, "max_passes": 30, "tol": 1e-3},
}

OTHERWISE = {
    "n_background": 0,
    "regularizers": [],
    "reuse_theta": True,
    "inference_passes": 30,
}

# What makes a topic a background one, unless a regularizer of the user's is aimed at them.
BACKGROUND = [
    SmoothTheta(tau=0.03, topics="background"),
    SmoothPhi(tau=0.1, topics="background", prior="frequency"),
]


def resolve(settings: ModelSettings, corpus: Corpus, earlier: ModelSettings | None = None) -> ModelSettings:
    """The settings with nothing left to decide, checked against the corpus. A fit goes on from `earlier`."""
    given = {name: value for name, value in vars(settings).items() if value is not None}
    n_topics = settings.n_topics or (earlier.n_topics if earlier else _usual_topics(settings, corpus))
    asked: dict[str, Any] = (
        {"algorithm": "collapsed", "n_topics": n_topics} | RECIPES[settings.recipe] | given
    )
    extensions = extensions_of(replace(settings, n_topics=n_topics), earlier)
    for extension in extensions:
        extension.choose(asked, given, corpus)
    if any(isinstance(each, Thetaless) for each in asked.get("regularizers", ())):
        for name, value in ONE_STEP_THETA.items():
            if given.get(name, value) != value:
                raise SettingsError(f"thetaless needs {name}={value!r}, not {given[name]!r}")
        asked |= ONE_STEP_THETA
    chosen: dict[str, Any] = OTHERWISE | ALGORITHMS[asked["algorithm"]] | asked
    chosen.setdefault("document_passes", 1 if chosen["reuse_theta"] else 10)
    chosen.setdefault("random_state", secrets.randbits(32))
    if chosen["algorithm"] == "online":
        chosen.setdefault("batch_size", min(4096, max(64, len(corpus) // 16)))
        if given.get("momentum"):
            raise SettingsError("momentum is for the offline algorithms; online EM has learning_decay")
        chosen["momentum"] = 0
    usual_weights, kinds = (
        dict.fromkeys(corpus.vocabulary.modalities, 1.0),
        {r.kind for r in chosen["regularizers"]},
    )
    for extension in extensions:
        added = [each for each in extension.regularizers(corpus) if each.kind not in kinds]
        chosen["regularizers"] = [*chosen["regularizers"], *added]
        usual_weights |= extension.weights(corpus)
    choose_for_short_texts(chosen, given, corpus, earlier)
    _choose_regularizers(chosen, given, corpus)
    if all(each.is_idle(corpus) for each in extensions):
        _choose_for_size(chosen, given, corpus)

    weights = chosen["modality_weights"] = _by_modality(
        "modality_weights", given.get("modality_weights", {}), usual_weights
    )
    if not weights[corpus.vocabulary.main]:
        raise SettingsError(f"the main modality, {corpus.vocabulary.main!r}, cannot have the weight 0")
    width = chosen["n_topics"] + chosen["n_background"]
    check_fit(corpus, width, settings.memory_budget, chosen["init"], parts_of(chosen))
    if "alpha" not in chosen:
        chosen["alpha"] = choose_alpha(corpus, weights, width)
    if "distinctness" not in chosen:
        chosen["distinctness"] = choose_distinctness(corpus)
    beta = (ALGORITHMS[chosen["algorithm"]] | RECIPES[settings.recipe]).get("beta")
    usual = choose_beta(corpus, weights, width) if beta is None else dict.fromkeys(weights, beta)
    if beta is None and chosen["recipe"] == SHORT_TEXTS:
        usual[corpus.vocabulary.main] = short_text_beta(corpus, width, chosen["regularizers"])
    chosen["beta"] = _by_modality("beta", chosen.get("beta", {}), usual)
    return validate(ModelSettings, chosen)


def _usual_topics(settings: ModelSettings, corpus: Corpus) -> int:
    wishes = (each.usual_topics(corpus) for each in extensions_of(settings))
    return max(filter(None, wishes), default=USUAL_TOPICS)


def _choose_regularizers(chosen: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
    if not chosen["n_background"] and "regularizers" not in given:
        # A recipe that is about nothing but the background stays whole, and is refused.
        others = [each for each in chosen["regularizers"] if each.topics != "background"]
        chosen["regularizers"] = others or chosen["regularizers"]
    if chosen["n_background"] and not any(each.topics == "background" for each in chosen["regularizers"]):
        chosen["regularizers"] = [*chosen["regularizers"], *BACKGROUND]
    regularizers = chosen["regularizers"]
    for regularizer in regularizers:
        regularizer.check(corpus)
    if len(own := [each.name for each in regularizers if "e_step" in each.hooks()]) > 1:
        raise SettingsError(f"{own[0]} and {own[1]} each replace the E-step, so a model can have only one")
    if "max_passes" not in given:
        chosen["max_passes"] += max((each.last_change for each in regularizers), default=0)
    for fixed in (each for each in regularizers if isinstance(each, FixedSparsity)):
        if fixed.start >= chosen["max_passes"]:
            raise SettingsError(
                f"{fixed.name} starts after {fixed.start} passes: lower start or raise max_passes"
            )
    # A topic that a regularizer names by number should be shaped by it, and not arrive with another subject.
    if "init" not in given and not all(isinstance(each.topics, str) for each in regularizers):
        chosen["init"] = "random"


def _choose_for_size(chosen: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
    """The stages train without regularizers, so a fit that has any needs all its own passes."""
    size = corpus.n_nonzeros, first_sample(corpus, chosen["n_topics"])
    is_plain = chosen["algorithm"] == "collapsed" and not chosen["regularizers"]
    if not (is_plain and is_large(*size)):
        return
    if "init" not in given and chosen["init"] == "clusters":
        chosen["init"] = "stages"
    # With all its passes, `fast` would be slower than the default.
    is_brief = chosen["init"] == "stages" or chosen["recipe"] == "fast"
    if is_brief and given.keys().isdisjoint({"max_passes", "tol"}):
        chosen["max_passes"] = min(chosen["max_passes"], passes_over(*size))


def _by_modality(
    option: str, given: float | Mapping[str, float], usual: dict[str, float]
) -> dict[str, float]:
    if not isinstance(given, Mapping):
        return dict.fromkeys(usual, given)
    if unknown := given.keys() - usual.keys():
        raise SettingsError(f"{option} names {min(unknown)!r}; the modalities are: {', '.join(usual)}")
    return {**usual, **given}
