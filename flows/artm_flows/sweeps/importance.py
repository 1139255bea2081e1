"""Which settings made the difference.

Optuna's evaluators leave out a range that some trials lack, or give a regularizer's start the credit for its
being on. So the forest is fitted here.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from artm_flows.sweeps.criteria import Criteria
from artm_flows.sweeps.ranges import OPTIONAL
from artm_flows.sweeps.space import TOPICS, Space
from artm_flows.sweeps.trial import Trial

LEAST_TRIALS = 10


def importances(trials: Sequence[Trial], space: Space, criteria: Criteria) -> dict[str, dict[str, float]]:
    """For each objective, each range's share in the variation of the gain over the default fit."""
    scored = [trial for trial in trials if trial.params and trial.state != "failed"]
    names = [
        name
        for name, each in space.ranges.items()
        if name != TOPICS and not (each is OPTIONAL and f"{name}.tau" in space.ranges)
    ]
    if len(scored) < LEAST_TRIALS or not names:
        return {}
    from sklearn.ensemble import RandomForestRegressor

    features = np.column_stack([_column(scored, space, name) for name in names])
    gains = np.array([criteria.gains(trial.last) for trial in scored])
    forest = RandomForestRegressor(50, min_samples_leaf=2, random_state=0)
    return {
        objective: dict(zip(names, forest.fit(features, gain).feature_importances_.tolist(), strict=True))
        for objective, gain in zip(criteria.signs, gains.T, strict=True)
    }


def _column(trials: Sequence[Trial], space: Space, name: str) -> NDArray[np.float64]:
    """A regularizer that is off has τ = 0, and ordinary values of its other options."""
    number = space.distributions[name].to_internal_repr
    values = np.array(
        [number(space.encoded(each.params[name])) if name in each.params else np.nan for each in trials]
    )
    absent = np.isnan(values)
    return np.where(
        absent, 0 if absent.all() or name.endswith(".tau") else np.median(values[~absent]), values
    )
