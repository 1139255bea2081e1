"""The trials that no other beats, and the number of topics that balances the objectives."""

import math
from collections.abc import Sequence

import numpy as np

from artm_flows.sweeps.criteria import Criteria, dominators
from artm_flows.sweeps.trial import Standing, Trial


def feasible(trials: Sequence[Trial], criteria: Criteria) -> list[Trial]:
    return [trial for trial in trials if trial.state == "complete" and not criteria.violation(trial.last)]


def pareto_front(trials: Sequence[Trial], criteria: Criteria) -> list[Trial]:
    """Of the complete trials that meet the constraints, by their validation scores."""
    trials = feasible(trials, criteria)
    beaten = dominators(np.array([criteria.values(trial.last.scores) for trial in trials]))
    return [trial for trial, n in zip(trials, beaten, strict=True) if not n]


def chosen_topics(trials: Sequence[Trial], criteria: Criteria) -> int | None:
    """The number of topics that is being refined, or else the trials' most balanced one.

    That is the one whose default fit is nearest to being best in everything. The trials' own scores would
    favour whichever number had the luckiest draws. Shortfalls keep their own size: scaled to their spans,
    a trifling loss in coherence would weigh as much as a doubled perplexity.
    """
    if refining := [trial for trial in trials if trial.refining]:
        return int(refining[0].n_topics)
    if not (defaults := {trial.n_topics: trial.default for trial in trials if trial.default}):
        return None
    ideal = {
        name: sign * max(sign * each[name] for each in defaults.values())
        for name, sign in criteria.signs.items()
    }
    return int(min(sorted(defaults), key=lambda n: math.hypot(*criteria.gains(Standing(defaults[n], ideal)))))


def final_topics(trials: Sequence[Trial], criteria: Criteria) -> int | None:
    """The same among the numbers at which a trial, or the default fit, meets the constraints."""
    hopeful = [trial for trial in trials if _default_is_feasible(trial, criteria)]
    return chosen_topics([*hopeful, *feasible(trials, criteria)], criteria)


def missing_default(trials: Sequence[Trial], criteria: Criteria) -> int | None:
    """The final number of topics, if its default fit could be recommended and has not been a trial."""
    n_topics = final_topics(trials, criteria)
    there = [trial for trial in trials if trial.n_topics == n_topics]
    wanted = any(_default_is_feasible(trial, criteria) for trial in there)
    # Where nothing else is searched, a trial's only parameter is the number of topics.
    tried = any(trial.point.keys() == {"n_topics"} and trial.state == "complete" for trial in there)
    return n_topics if wanted and not tried else None


def _default_is_feasible(trial: Trial, criteria: Criteria) -> bool:
    return bool(trial.default) and not criteria.violation(Standing(trial.default, trial.default))


def why_none(trials: Sequence[Trial], criteria: Criteria) -> str:
    """Which constraints the complete trials violate, and how near they come."""
    complete = [trial for trial in trials if trial.state == "complete"]
    causes = []
    for constraint in criteria.constraints:
        if failing := sum(constraint.excess(trial.last) > 0 for trial in complete):
            nearest = min(complete, key=lambda trial: constraint.excess(trial.last)).last
            cause = f"'{constraint.text}' is violated by {failing} of the {len(complete)} complete trials"
            if failing == len(complete):
                value, limit = nearest.scores[constraint.score], constraint.limit(nearest.default)
                cause += f" (the nearest has {value:.4g} against {limit:.4g})"
            causes.append((failing, cause))
    return "no trial meets the constraints: " + "; ".join(cause for _, cause in sorted(causes, reverse=True))
