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
from numpy.typing import NDArray
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.samplers import RandomSampler, TPESampler
from optuna.trial import FrozenTrial

from artm_flows.sweeps.criteria import Criteria
from artm_flows.sweeps.front import chosen_topics
from artm_flows.sweeps.space import TOPICS, Space
from artm_flows.sweeps.trial import Trial
from artm_flows.sweeps.usual import Params

# The share of the budget that goes on the whole front; the rest refines one number of topics.
EXPLORING = 0.8
ENOUGH_COUNTS = 20
RANDOM_TRIALS = 8
PENALTY, FAILURE = 3, 1e9
ATTEMPTS = 200
# TPE learns from the latest trials alone, or the proposals of a long sweep would outlast its fits.
MOST_LESSONS = 500


@dataclass(frozen=True)
class Proposer:
    space: Space
    criteria: Criteria
    at_random: bool

    def __call__(
        self, number: int, earlier: Sequence[Trial], spent: float, taken: list[Params]
    ) -> Trial | None:
        """A trial at a point that is not `taken`, or None if a small space seems to be used up.

        It depends on nothing else, so an interrupted sweep goes on as it would have.
        """
        space, seed, counts = self.space, self.space.base["random_state"], self.space.topic_counts
        if not number:
            nearest = min(counts, key=lambda n: abs(n - space.base[TOPICS]))
            return Trial(number=0, params={}, settings=space.default(nearest))
        rng = np.random.default_rng([seed, 1, number])
        chosen = self._chosen(earlier, spent)
        if chosen and len(counts) > 1 and {TOPICS: chosen} not in taken:
            return Trial(number=number, params={}, settings=space.default(chosen), refining=True)
        # Every number of topics has its turn before any has a second.
        rounds, place = divmod(number - 1, len(counts))
        n_topics = chosen or counts[np.random.default_rng([seed, 0, rounds]).permutation(len(counts))[place]]
        study = optuna.create_study(sampler=RandomSampler(int(rng.integers(2**32))))
        advisor = study if self.at_random else self._advisor(earlier, bool(chosen), rng)
        trial = self._drawn(number, advisor.ask(), n_topics)
        trial.refining = bool(chosen)
        others = (
            self._drawn(number, study.ask(), counts[i]) for i in rng.integers(len(counts), size=ATTEMPTS)
        )
        return next((each for each in chain([trial], others) if each.point not in taken), None)

    def _chosen(self, earlier: Sequence[Trial], spent: float) -> Any:
        """The number of topics to refine, once the time has come."""
        if spent < EXPLORING or self.at_random or not earlier:
            return None
        counts = self.space.topic_counts
        # In a short search most trials are still under way, and the few known ones must not decide.
        if len({trial.n_topics for trial in earlier}) < min(len(counts), ENOUGH_COUNTS):
            return None
        return counts[0] if len(counts) == 1 else chosen_topics(earlier, self.criteria)

    def _advisor(self, earlier: Sequence[Trial], lead_only: bool, rng: np.random.Generator) -> optuna.Study:
        """A study in memory. Each proposal weighs the objectives anew, so that they span the front."""
        n_objectives = len(self.criteria.signs)
        weights = np.eye(n_objectives)[0] if lead_only else rng.dirichlet(np.ones(n_objectives))
        sampler = TPESampler(
            seed=int(rng.integers(2**32)), n_startup_trials=RANDOM_TRIALS, multivariate=True, group=True
        )
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.add_trials(self._lesson(trial, weights) for trial in earlier[-MOST_LESSONS:] if trial.params)
        return study

    def _drawn(self, number: int, asked: optuna.Trial, n_topics: Any) -> Trial:
        params: Params = {}

        def pick(name: str, _: object) -> Any:
            params[name] = (
                n_topics if name == TOPICS else self.space.decoded(name, self._suggest(asked, name))
            )
            return params[name]

        return Trial(number=number, settings=self.space.filled(pick), params=params)

    def _lesson(self, trial: Trial, weights: NDArray[np.float64]) -> FrozenTrial:
        """A stopped trial counts by its last check. One just past a constraint shows where the best lie."""
        value = -FAILURE
        if trial.state != "failed":
            gain = float(weights @ self.criteria.gains(trial.last))
            value = gain - PENALTY * self.criteria.violation(trial.last)
        params = {name: self.space.encoded(value) for name, value in trial.params.items() if name != TOPICS}
        distributions = {name: self.space.distributions[name] for name in params}
        return optuna.trial.create_trial(value=value, params=params, distributions=distributions)

    def _suggest(self, asked: optuna.Trial, name: str) -> Any:
        match self.space.distributions[name]:
            case CategoricalDistribution(choices=choices):
                return asked.suggest_categorical(name, choices)
            case IntDistribution() as whole:
                return asked.suggest_int(name, whole.low, whole.high, step=whole.step, log=whole.log)
            case FloatDistribution() as real:
                return asked.suggest_float(name, real.low, real.high, step=real.step, log=real.log)
