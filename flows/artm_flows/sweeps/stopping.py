"""Stopping the trials that fall behind. Optuna's pruners take one objective only."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from artm_flows.sweeps.criteria import Criteria, dominators
from artm_flows.sweeps.trial import Standing, Trial

# The share of the trials that go on from the first check, and from the second.
GOING_ON = 0.35, 0.7
# Only the latest count: the proposals improve, and soon all would beat the early ones.
LEAST_PEERS, MOST_PEERS = 4, 20
# A constraint that is violated by this little may still be met at the end.
SLACK = 0.01


@dataclass(frozen=True)
class Stopping:
    """Successive halving on gains over the default fit, so that any two trials can be compared."""

    criteria: Criteria
    earlier: Sequence[Trial]
    refining: bool

    def __call__(self, check: int, standing: Standing) -> bool:
        """Whether a trial is to stop: ranked by violation, then by how many dominate it, it is too low."""
        peers = [trial.checks[check] for trial in self.earlier if len(trial.checks) > check][-MOST_PEERS:]
        if len(peers) < LEAST_PEERS:
            return False
        everyone = [*peers, standing]
        gains = np.array([self.criteria.gains(each) for each in everyone])
        violations = np.maximum(SLACK, [self.criteria.violation(each) for each in everyone])
        dominated = np.zeros(len(gains)) if self.refining else dominators(gains)
        *others, own = zip(violations, dominated, -gains[:, 0], strict=True)
        return sum(other < own for other in others) > GOING_ON[check] * len(peers)
