"""Which settings to try next.

The number of topics moves every score more than the other settings do. So TPE is shown gains over the
default fit in place of scores, and learns from the trials at every number of topics alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.samplers import RandomSampler, TPESampler
from optuna.trial import FrozenTrial

from artm_flows.sweeps.criteria import Criteria
from artm_flows.sweeps.front import chosen_topics
from artm_flows.sweeps.space import TOPICS, Params, Space
from artm_flows.sweeps.trial import Trial

# The share of the budget that goes on the whole front; the rest refines one number of topics.
EXPLORING = 0.6
RANDOM_TRIALS = 8
FAILURE = 1e9
ATTEMPTS = 200


@dataclass(frozen=True)
class Proposer:
    space: Space
    criteria: Criteria
    at_random: bool

    def __call__(
        self, number: int, earlier: Sequence[Trial], spent: float, taken: list[Params]
    ) -> Trial | None:
        """A trial with params that are not `taken`, or None if a small space seems to be used up.

        It depends on nothing else, so an interrupted sweep goes on as it would have.
        """
        space, seed, counts = self.space, self.space.base["random_state"], self.space.topic_counts
        if not number:
            usual = space.base[TOPICS]
            nearest = min(counts, key=lambda n: abs(n - usual) if isinstance(n, int) and n != usual else 0)
            return Trial(number=0, params={}, settings=space.default(nearest))
        rng = np.random.default_rng([seed, 1, number])
        refining = spent >= EXPLORING and not self.at_random
        chosen = chosen_topics(earlier, self.criteria) if refining else None
        # Every number of topics has its turn before any has a second.
        rounds, place = divmod(number - 1, len(counts))
        n_topics = chosen or counts[np.random.default_rng([seed, 0, rounds]).permutation(len(counts))[place]]
        study = optuna.create_study(sampler=RandomSampler(int(rng.integers(2**32))))
        advisor = study if self.at_random else self._advisor(earlier, bool(chosen), int(rng.integers(2**32)))
        trial = self._drawn(number, advisor.ask(), n_topics)
        trial.refining = bool(chosen)
        others = (
            self._drawn(number, study.ask(), counts[i]) for i in rng.integers(len(counts), size=ATTEMPTS)
        )
        return next((each for each in chain([trial], others) if each.params not in taken), None)

    def lessons(self, trials: Sequence[Trial], n_objectives: int, **options: Any) -> optuna.Study:
        """A study in memory, of the gains in the first objectives."""
        study = optuna.create_study(directions=["maximize"] * n_objectives, **options)
        study.add_trials(self._lesson(trial, n_objectives) for trial in trials if trial.params)
        return study

    def _advisor(self, earlier: Sequence[Trial], lead_only: bool, seed: int) -> optuna.Study:
        sampler = TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS, multivariate=True, group=True)
        return self.lessons(earlier, 1 if lead_only else len(self.criteria.signs), sampler=sampler)

    def _drawn(self, number: int, asked: optuna.Trial, n_topics: Any) -> Trial:
        params: Params = {}

        def pick(name: str, _: object) -> Any:
            params[name] = (
                n_topics if name == TOPICS else self.space.decoded(name, self._suggest(asked, name))
            )
            return params[name]

        return Trial(number=number, settings=self.space.filled(pick), params=params)

    def _lesson(self, trial: Trial, n_objectives: int) -> FrozenTrial:
        """A stopped trial counts by its last check."""
        failed = trial.state == "failed"
        params = {name: self.space.encoded(value) for name, value in trial.params.items() if name != TOPICS}
        return optuna.trial.create_trial(
            values=[0.0] * n_objectives if failed else self.criteria.gains(trial.last)[:n_objectives],
            params=params,
            distributions={name: self.space.distributions[name] for name in params},
            constraints={"all": FAILURE if failed else self.criteria.violation(trial.last)},
        )

    def _suggest(self, asked: optuna.Trial, name: str) -> Any:
        match self.space.distributions[name]:
            case CategoricalDistribution(choices=choices):
                return asked.suggest_categorical(name, choices)
            case IntDistribution() as whole:
                return asked.suggest_int(name, whole.low, whole.high, step=whole.step, log=whole.log)
            case FloatDistribution() as real:
                return asked.suggest_float(name, real.low, real.high, step=real.step, log=real.log)
