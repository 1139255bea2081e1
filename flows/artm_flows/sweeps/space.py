"""The settings that a sweep may try."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from artm_engine import Corpus
from artm_engine.errors import SettingsError
from artm_engine.models.extensions import fewest_topics
from artm_engine.models.fitting.recipes import RECIPES, resolve
from artm_engine.models.saving import describe
from artm_engine.models.settings import DECLARATIONS, ModelSettings
from artm_engine.schema import validate
from artm_flows.experiment import Experiment
from artm_flows.sweeps.ranges import Choices, Interval, Pick, Range, fill, fixed_parts, ranges_in
from artm_flows.sweeps.usual import MOST_STEPS, Params, round_step, usual_settings, usual_topics

TOPICS = "n_topics"
NOT_SEARCHED = (
    "random_state",
    "n_jobs",
    "device",
    "memory_budget",
    "scores",
    "score_every",
    "min_topics",
    "max_topics",
)
FIXED = [name for each in DECLARATIONS for name in each.fixed]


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
        allowed = [field.name for field in fields(ModelSettings) if field.name not in (*NOT_SEARCHED, *FIXED)]
        if unknown := sweep.space.keys() - set(allowed):
            raise SettingsError(f"{min(unknown)} cannot be searched; these can: {', '.join(allowed)}")
        usual = usual_settings(experiment.model, sweep.space, corpus) if sweep.default_space else {}
        topics = usual.pop(TOPICS, usual_topics(len(corpus), fewest_topics(experiment.model)))
        if sweep.default_space and sweep.search_topics and not (base["levels"] or "levels" in sweep.space):
            usual[TOPICS] = topics
        usual = {name: own for name, own in usual.items() if own is not None}
        base[TOPICS] = base[TOPICS] or resolve(experiment.model, corpus).n_topics
        space = cls(base, usual | sweep.space)
        space._check()
        return space

    def with_auto(self, choose: Callable[[ModelSettings], int]) -> "Space":
        """With a number in place of auto, be that the setting's value or one of its choices."""
        if "auto" not in (*self.topic_counts, self.base[TOPICS]):
            return self
        number = choose(validate(ModelSettings, self.default("auto")))
        counts = list(dict.fromkeys(number if each == "auto" else each for each in self.topic_counts))
        searched = self.searched | {TOPICS: {"choices": counts} if TOPICS in self.ranges else counts[0]}
        return Space(self.base | {TOPICS: number}, searched)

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
        found = self.ranges.get(TOPICS)
        if not isinstance(found, Interval):
            values = [self._with(TOPICS, each) for each in found.choices] if found else [self._with("", None)]
            return list(dict.fromkeys(each.n_topics for each in values))
        low, high = int(found.low), int(found.high)
        if found.step:
            return list(range(low, high + 1, max(1, round(found.step))))
        if found.log:
            return sorted({round(each) for each in np.geomspace(low, high, MOST_STEPS).tolist()})
        step = round_step(high - low)
        return sorted({low, *range(low - low % step + step, high, step), high})

    def default(self, n_topics: Any) -> Params:
        """The default fit: the experiment less whatever has a range, with this number of topics."""
        fixed = {name: fixed_parts(value, name) for name, value in self.searched.items()}
        fixed = {name: value for name, value in fixed.items() if value is not None}
        return self._coherent(self.base | fixed | {TOPICS: n_topics})

    def filled(self, pick: Pick) -> Params:
        drawn = {name: fill(value, name, pick) for name, value in self.searched.items()}
        return self._coherent(self.base | drawn)

    def _coherent(self, settings: Params) -> Params:
        """Where the search leaves out the background topics, it leaves out their regularizers too."""
        settings = self._levelled(settings)
        n_background, regularizers = settings["n_background"], settings["regularizers"]
        if n_background is None:
            n_background = RECIPES.get(str(settings["recipe"]), {}).get("n_background")
        if n_background or "n_background" not in self.ranges or not isinstance(regularizers, list):
            return settings
        kept = [
            each for each in regularizers if not isinstance(each, dict) or each.get("topics") != "background"
        ]
        return settings | {"regularizers": kept}

    def _levelled(self, settings: Params) -> Params:
        """A range of the number of topics is one of a hierarchy's last level."""
        if not (levels := validate(ModelSettings, {"levels": settings["levels"]}).levels):
            return settings
        last = settings[TOPICS] if TOPICS in self.ranges else levels[-1]
        return settings | {TOPICS: last, "levels": [*levels[:-1], last]}

    def encoded(self, value: Any) -> Any:
        """A value as Optuna holds it, which for a choice is a plain one or its text."""
        return str(value) if isinstance(value, list | dict) else value

    def decoded(self, name: str, held: Any) -> Any:
        found = self.ranges[name]
        if isinstance(found, Choices):
            return next(each for each in found.choices if self.encoded(each) == held)
        if isinstance(held, int):
            return held
        # Three digits are all that matter in a wide range, and keep the experiment file readable.
        digits = 10 if found.step or found.high - found.low < abs(held) / 4 else 3
        return float(min(max(float(f"{held:.{digits}g}"), found.low), found.high))

    def _distribution(self, name: str, each: Range) -> BaseDistribution:
        if name == TOPICS:
            return IntDistribution(min(self.topic_counts), max(self.topic_counts))
        if isinstance(each, Choices):
            return CategoricalDistribution([self.encoded(choice) for choice in each.choices])
        whole = all(end == int(end) for end in (each.low, each.high, each.step or 1))
        if not whole or self._takes(name, each.low + 0.5):
            return FloatDistribution(each.low, each.high, each.logarithmic, each.step)
        low, high, step = int(each.low), int(each.high), int(each.step or 1)
        return IntDistribution(low, high - (high - low) % step, each.logarithmic, step)

    def _with(self, name: str, value: Any) -> ModelSettings:
        """With all the regularizers, so that each is checked."""

        def pick(path: str, each: Range) -> Any:
            return value if path == name else each.extremes[0]

        drawn = {key: fill(part, key, pick) for key, part in self.searched.items()}
        return validate(ModelSettings, self._levelled(self.base | drawn))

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
