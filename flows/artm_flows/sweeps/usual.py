"""What a sweep searches when it is given no ranges."""

from typing import Any

from artm_engine import Corpus
from artm_engine.em.cuda.limits import runs_on_gpu
from artm_engine.models.extensions import extensions_of
from artm_engine.models.fitting.recipes import RECIPES
from artm_engine.models.saving import describe
from artm_engine.models.settings import ModelSettings
from artm_engine.models.short_texts.recipe import SHORT_TEXTS, suits
from artm_engine.regularizers import OneTopic, Regularizer
from artm_flows.sweeps.ranges import Interval

MOST_USUAL_TOPICS, DOCUMENTS_PER_TOPIC = 100, 20
# Each number of topics costs a start and a default fit, so a range of them has few steps.
MOST_STEPS, ROUND_STEPS = 10, (1, 2, 5, 10, 20, 25, 50, 100, 200, 500, 1000)

Params = dict[str, Any]


def round_step(span: int) -> int:
    return next((size for size in ROUND_STEPS if span <= MOST_STEPS * size), ROUND_STEPS[-1])


def usual_topics(n_documents: int, fewest: int) -> Params:
    most = min(MOST_USUAL_TOPICS, max(4, n_documents // DOCUMENTS_PER_TOPIC))
    step = round_step(most)
    low, high = max(2, step), most - most % step
    more = max(0, fewest + 1 - low)
    return Interval(low=low + more, high=high + more, step=step).model_dump()


def usual_settings(settings: ModelSettings, asked: Params, corpus: Corpus) -> Params:
    """The default space, less what the experiment or its recipe decides."""
    base, on_cpu = describe(settings), settings.device == "cpu"
    decided = RECIPES[base["recipe"]] | {name: value for name, value in base.items() if value is not None}
    # Few values, so that trials share their first passes. None is the value that the recipe would choose.
    usual: Params = {"beta": {"choices": [None, 0.02]}}
    # Gibbs sampling takes none of the others, and a recipe may decide them.
    if "gibbs" not in str(asked.get("algorithm", decided.get("algorithm"))) and "recipe" not in asked:
        usual |= {
            "n_background": {"low": 0, "high": 2},
            "distinctness": {"low": 0.0, "high": 0.8},
            "regularizers": [
                {
                    "kind": kind,
                    "optional": True,
                    "tau": {"low": taus[0], "high": taus[1], "log": True},
                    "start": {"low": 5, "high": 15, "step": 5},
                    "ramp": {"low": 0, "high": 4, "step": 2},
                }
                for kind, family in sorted(Regularizer.kinds.items())
                if (taus := vars(family).get("search_range")) and (on_cpu or runs_on_gpu(family))
            ],
        }
        # A list replaces the recipe's, and without this no trial would match the default fit.
        if base["recipe"] == SHORT_TEXTS or (
            base["recipe"] == "default" and on_cpu and suits(corpus, bool(settings.time))
        ):
            usual["regularizers"].append({"kind": OneTopic.kind, "optional": True})
        if others := list(corpus.encoder.read_vocabulary.modalities)[1:]:
            usual["modality_weights"] = {name: {"choices": [1, 0.2, 5]} for name in others}
    for extension in extensions_of(settings):
        for name, own in extension.search_space(corpus).items():
            if name == "regularizers":
                own = usual.get(name, []) + own
            elif name == "modality_weights":
                own = usual.get(name, {}) | own
            usual[name] = own
    return {name: value for name, value in usual.items() if name not in decided}
