"""The settings that a sweep may try."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, cast

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from artm_engine import Corpus
from artm_engine.errors import SettingsError
from artm_engine.models.recipes import RECIPES
from artm_engine.models.saving import describe
from artm_engine.models.settings import ModelSettings
from artm_engine.regularizers import Regularizer
from artm_engine.schema import validate
from artm_flows.experiment import Experiment
from artm_flows.sweeps.ranges import Choices, Interval, Pick, Range, fill, ranges_in

TOPICS = "n_topics"
NOT_SEARCHED = "random_state", "n_jobs", "scores", "score_every"
MOST_USUAL_TOPICS, DOCUMENTS_PER_TOPIC = 100, 20
# Each number of topics costs a start and a default fit, so a range of them has few steps.
MOST_STEPS, ROUND_STEPS = 10, (1, 2, 5, 10, 20, 25, 50, 100, 200, 500, 1000)

Params = dict[str, Any]


@dataclass(frozen=True)
class Space:
    base: Params
    """The experiment's model settings, as plain values."""
    searched: Params
    """The settings that hold ranges."""

    @classmethod
    def of(cls, experiment: Experiment, corpus: Corpus) -> "Space":
        sweep, base = experiment.sweep, describe(experiment.model)
        base["random_state"] = base["random_state"] or 0
        allowed = [field.name for field in fields(ModelSettings) if field.name not in NOT_SEARCHED]
        if unknown := sweep.space.keys() - set(allowed):
            raise SettingsError(f"{min(unknown)} cannot be searched; these can: {', '.join(allowed)}")
        usual = _usual(base, sweep.space, corpus) if sweep.default_space else {}
        if sweep.default_space and sweep.search_topics:
            usual[TOPICS] = _usual_topics(len(corpus))
        space = cls(base, usual | sweep.space)
        space._check()
        return space

    @cached_property
    def ranges(self) -> dict[str, Range]:
        return {
            path: each
            for name, value in self.searched.items()
            for path, each in ranges_in(value, name).items()
        }

    @cached_property
    def distributions(self) -> dict[str, BaseDistribution]:
        return {name: self._distribution(name, each) for name, each in self.ranges.items()}

    @cached_property
    def topic_counts(self) -> list[Any]:
        found = self.distributions.get(TOPICS)
        if isinstance(found, IntDistribution):
            return list(range(found.low, found.high + 1, found.step))
        return cast(Choices, self.ranges[TOPICS]).choices if found else [self.default(None)[TOPICS]]

    def default(self, n_topics: Any) -> Params:
        """The default fit: the experiment with nothing searched but the number of topics."""
        fixed = {name: value for name, value in self.searched.items() if not ranges_in(value, name)}
        return self.base | fixed | ({TOPICS: n_topics} if n_topics else {})

    def filled(self, pick: Pick) -> Params:
        return self.base | {name: fill(value, name, pick) for name, value in self.searched.items()}

    def encoded(self, value: Any) -> Any:
        """A value as Optuna holds it, which for a choice is a plain one or its text."""
        return str(value) if isinstance(value, list | dict) else value

    def decoded(self, name: str, held: Any) -> Any:
        found = self.ranges[name]
        if isinstance(found, Choices):
            return next(each for each in found.choices if self.encoded(each) == held)
        # Three digits are all that matter, and keep the experiment file readable.
        return held if isinstance(held, int) else float(min(max(float(f"{held:.3g}"), found.low), found.high))

    def _distribution(self, name: str, each: Range) -> BaseDistribution:
        if isinstance(each, Choices):
            return CategoricalDistribution([self.encoded(choice) for choice in each.choices])
        whole = all(isinstance(end, int) for end in (each.low, each.high, each.step or 1))
        if not whole or self._takes(name, each.low + 0.5 if each.low < each.high else each.low):
            return FloatDistribution(each.low, each.high, each.logarithmic, each.step)
        low, high, step = int(each.low), int(each.high), int(each.step or 1)
        if name == TOPICS and not each.step:
            fitting = [size for size in ROUND_STEPS if (high - low) % size == 0]
            step = next((size for size in fitting if high - low <= MOST_STEPS * size), fitting[-1])
        return IntDistribution(low, high - (high - low) % step, each.logarithmic and name != TOPICS, step)

    def _with(self, name: str, value: Any) -> ModelSettings:
        return validate(
            ModelSettings, self.filled(lambda path, each: value if path == name else each.extremes[0])
        )

    def _takes(self, name: str, value: Any) -> bool:
        try:
            self._with(name, value)
        except SettingsError:
            return False
        return True

    def _check(self) -> None:
        if not self.ranges:
            raise SettingsError("there is nothing to search: give a setting a range, as in topics: 20..100")
        # Settings that clash only at some of their values fail in those trials alone.
        self._with("", None)
        if TOPICS in self.ranges:
            for value in self.ranges[TOPICS].extremes:
                self._with(TOPICS, value)


def _usual_topics(n_documents: int) -> Params:
    most = min(MOST_USUAL_TOPICS, max(4, n_documents // DOCUMENTS_PER_TOPIC))
    step = next(size for size in ROUND_STEPS if most <= MOST_STEPS * size)
    return Interval(low=max(2, step), high=most - most % step, step=step).model_dump()


def _usual(base: Params, asked: Params, corpus: Corpus) -> Params:
    """The default space, less what the experiment or its recipe decides."""
    decided = RECIPES[base["recipe"]] | {name: value for name, value in base.items() if value is not None}
    # Few values, so that trials share their first passes. None is the value that the recipe would choose.
    usual: Params = {"beta": {"choices": [None, 0.02]}}
    if decided.get("algorithm") != "gibbs" and "recipe" not in asked:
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
                if (taus := vars(family).get("search_range"))
            ],
        }
        if others := list(corpus.vocabulary.modalities)[1:]:
            usual["modality_weights"] = {name: {"choices": [1, 0.2, 5]} for name in others}
    return {name: value for name, value in usual.items() if name not in decided}
