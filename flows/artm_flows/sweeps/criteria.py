"""What makes one trial better than another: objectives and constraints."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from artm_engine.errors import SettingsError
from artm_engine.models.extensions import extensions_of
from artm_engine.models.settings import ModelSettings
from artm_engine.scores import Score, direction
from artm_flows.sweeps.settings import USUAL_OBJECTIVES, SweepSettings
from artm_flows.sweeps.trial import Scores, Standing

Matrix = NDArray[np.float64]

WEAK_TOPICS = "weak_topics"
USUAL_CONSTRAINTS = (
    "dead_topics <= 0",
    f"{WEAK_TOPICS} <= default + 1",
    "background_ratio <= 0.5",
    # The best trials lie at the limit, so this leaves a margin for staying within 5% on other documents.
    "heldout_perplexity <= 1.04 * default",
    "diversity >= default",
)
_NUMBER = r"\d*\.?\d+(?:e[+-]?\d+)?"
_CONSTRAINT = re.compile(
    rf"(?P<score>.+?) *(?P<sign><=|>=|≤|≥) *(?:(?P<limit>[+-]?{_NUMBER})"
    rf"|(?:(?P<factor>{_NUMBER}) *[*×] *)?default *(?P<offset>[+-] *{_NUMBER})?)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Constraint:
    """sign·score ≤ sign·(factor·default + offset), where `default` is the default fit's at as many topics."""

    text: str
    score: str
    sign: int
    factor: float
    offset: float

    @classmethod
    def parse(cls, text: str) -> "Constraint":
        if not (found := _CONSTRAINT.fullmatch(text := " ".join(text.split()))):
            raise SettingsError(
                f"cannot read the constraint {text!r}; write it as in 'sparsity_phi >= 0.8', "
                "'heldout_perplexity <= 1.02 * default' or 'npmi >= default + 0.01'"
            )
        factor = 0 if found["limit"] else float(found["factor"] or 1)
        offset = float((found["limit"] or found["offset"] or "0").replace(" ", ""))
        return cls(text, found["score"], 1 if found["sign"] in ("<=", "≤") else -1, factor, offset)

    def limit(self, default: Scores) -> float:
        return self.factor * default[self.score] + self.offset

    def excess(self, standing: Standing) -> float:
        """Above zero if it is violated. Large limits count in proportion, so that excesses can be summed."""
        limit = self.limit(standing.default)
        return round(self.sign * (standing.scores[self.score] - limit) / max(1, abs(limit)), 12)


@dataclass(frozen=True)
class Criteria:
    signs: dict[str, int]
    """Each objective, with 1 if it is maximized and −1 if it is minimized."""
    constraints: tuple[Constraint, ...]
    scores: list[Score]
    """Those to compute besides the standard ones."""

    @classmethod
    def of(cls, sweep: SweepSettings, model: ModelSettings) -> "Criteria":
        scores: list[Score] = list(model.scores or ())
        first = filter(None, (each.objective() for each in extensions_of(model)))
        objectives = sweep.objectives or (*first, *USUAL_OBJECTIVES)
        constraints = [Constraint.parse(text) for text in sweep.constraints]
        usual = map(Constraint.parse, USUAL_CONSTRAINTS if sweep.default_constraints else ())
        constraints += [each for each in usual if all(each.score != own.score for own in constraints)]
        named = dict.fromkeys([*objectives, *(each.score for each in constraints)])
        # A score needs only to be named, unless it has options.
        known = {score.label for score in scores}
        scores = [
            *scores,
            *(Score.build(name) for name in named if name in Score.kinds and name not in known),
        ]
        ways = {name: "minimize" if name == WEAK_TOPICS else direction(name, scores) for name in named}
        signs = {name: 1 if ways[name] == "maximize" else -1 for name in objectives}
        return cls(signs, tuple(constraints), scores)

    @property
    def lead(self) -> str:
        return next(iter(self.signs))

    def require(self, scores: Scores) -> None:
        for name in (*self.signs, *(each.score for each in self.constraints)):
            if name not in scores:
                raise SettingsError(f"a trial has no score {name!r}; it has: {', '.join(scores)}")
            if not math.isfinite(scores[name]):
                raise SettingsError(f"the score {name} is {scores[name]}")

    def values(self, scores: Scores) -> list[float]:
        """The objectives, signed so that more is better."""
        return [sign * scores[name] for name, sign in self.signs.items()]

    def gains(self, standing: Standing) -> list[float]:
        """The objectives less the default fit's, which leaves out what the number of topics does to them."""
        scores, default = standing.scores, standing.default
        return [
            sign * (scores[name] - default[name]) / max(1, abs(default[name]))
            for name, sign in self.signs.items()
        ]

    def excesses(self, standing: Standing) -> dict[str, float]:
        return {each.text: each.excess(standing) for each in self.constraints}

    def violation(self, standing: Standing) -> float:
        return sum(max(0, excess) for excess in self.excesses(standing).values())


def dominators(values: Matrix) -> NDArray[np.intp]:
    """For each row, the number of rows that are as good in every column and better in one."""
    return np.array(
        [np.count_nonzero((values >= row).all(axis=1) & (values > row).any(axis=1)) for row in values],
        np.intp,
    )
