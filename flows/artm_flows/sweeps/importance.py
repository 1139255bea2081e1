"""Which settings made the difference."""

import warnings
from collections.abc import Sequence
from functools import partial

from optuna.importance import get_param_importances
from optuna.trial import FrozenTrial

from artm_flows.sweeps.proposals import Proposer
from artm_flows.sweeps.trial import Trial

LEAST_TRIALS = 10


def importances(trials: Sequence[Trial], propose: Proposer) -> dict[str, dict[str, float]]:
    """For each objective, each range's share in the gain over the default fit, by Optuna's PED-ANOVA."""
    scored, objectives = [trial for trial in trials if trial.state != "failed"], propose.criteria.signs
    if len(scored) < LEAST_TRIALS:
        return {}
    study = propose.lessons(scored, len(objectives))
    with warnings.catch_warnings(action="ignore"):
        return {
            name: {
                key: float(share)
                for key, share in get_param_importances(study, target=partial(_loss, k)).items()
            }
            for k, name in enumerate(objectives)
        }


def _loss(objective: int, trial: FrozenTrial) -> float:
    """The evaluator takes a target as something to minimize."""
    return -float(trial.values[objective])
