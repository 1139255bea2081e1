"""The best trials again on other seeds, and the one to recommend."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from artm_engine.errors import SettingsError
from artm_flows.sweeps.criteria import Criteria
from artm_flows.sweeps.front import feasible, final_topics, why_none
from artm_flows.sweeps.settings import SweepSettings
from artm_flows.sweeps.trainer import Trainer
from artm_flows.sweeps.trial import Scores, Standing, Trial

# If no finalist meets the constraints on average, the next best have their turn, up to this many groups.
MOST_GROUPS = 3


@dataclass(frozen=True)
class Finalist:
    trial: Trial
    runs: list[Trial]
    """One for each seed, the trial itself first."""
    default_tests: list[Scores]

    @property
    def complete(self) -> list[Trial]:
        return [run for run in self.runs if run.state == "complete"]

    @property
    def standing(self) -> Standing:
        lasts = [run.last for run in self.complete]
        return Standing(mean([each.scores for each in lasts]), mean([each.default for each in lasts]))

    @property
    def tests(self) -> list[Scores]:
        return [run.test for run in self.complete]


def run_finalists(
    trials: Sequence[Trial], criteria: Criteria, trainer: Trainer, threads: Executor, sweep: SweepSettings
) -> list[Finalist]:
    """Best first, by their mean validation scores: meeting the constraints, then the first objective."""
    allowed = feasible(trials, criteria)
    if not (n_topics := final_topics(trials, criteria)):
        raise SettingsError(why_none(trials, criteria))
    distinct = {str(each.settings): each for each in allowed if each.n_topics == n_topics}
    ranked = sorted(distinct.values(), key=lambda each: [-x for x in criteria.values(each.last.scores)])
    first = ranked[0].settings["random_state"]
    seeds = [(first + k) % 2**32 for k in range(sweep.finalist_seeds)]

    def again(trial: Trial, seed: int) -> Trial:
        fresh = Trial(
            number=trial.number, params=trial.params, settings=trial.settings | {"random_state": seed}
        )
        return trial if seed == first else trainer.run(fresh, lambda *_: False)

    def rank(each: Finalist) -> tuple[float, ...]:
        standing = each.standing
        return -len(each.complete), criteria.violation(standing), -criteria.values(standing.scores)[0]

    defaults = list(threads.map(lambda seed: trainer.default(n_topics, seed).test, seeds))
    finalists: list[Finalist] = []
    for start in range(0, len(ranked), sweep.finalists)[:MOST_GROUPS]:
        group = ranked[start : start + sweep.finalists]
        runs = [[threads.submit(again, trial, seed) for seed in seeds] for trial in group]
        finalists += [
            Finalist(trial, [run.result() for run in each], defaults)
            for trial, each in zip(group, runs, strict=True)
        ]
        finalists.sort(key=rank)
        if not criteria.violation(finalists[0].standing):
            break
    return finalists


def mean(rows: Sequence[Scores]) -> Scores:
    shared = [name for name in rows[0] if all(name in row for row in rows)]
    return {name: float(np.mean([row[name] for row in rows])) for name in shared}
