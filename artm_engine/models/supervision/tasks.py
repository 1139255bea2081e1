"""What is predicted, by least squares on θ. Its sums follow merges and splits, and grow in an update."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.answers import numbers_of
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import ratio
from artm_engine.em.learned import Learned
from artm_engine.em.simd import Floats
from artm_engine.regularizers.supervision import RIDGE

if TYPE_CHECKING:
    from artm_engine.models.fitted import Scores

Matrix = NDArray[np.float64]
Sums = tuple[Matrix, Matrix]
Stored = dict[str, Learned]
Rows = NDArray[np.intp]
LARGEST_SLOPE = 1.5


def weights_of(gram: Matrix, moments: Matrix) -> Matrix:
    """Topics × outputs, from ΘᵀΘ and ΘᵀY. A topic with few documents is drawn towards the mean answer."""
    mean = mean_of(gram, moments)
    centred = moments - np.outer(gram.sum(axis=1), mean)
    return np.asarray(mean + np.linalg.solve(gram + RIDGE * np.eye(len(gram)), centred))


def mean_of(gram: Matrix, moments: Matrix) -> Matrix:
    return ratio(moments.sum(axis=0), gram.sum())


@dataclass(frozen=True)
class Task:
    """Some documents' answers. Those that are not `known` count for nothing."""

    name: ClassVar[str]
    step: ClassVar[float]
    """How far Φ is tilted at a time."""
    floor: ClassVar[float] = 0.0
    """The share of p(w) that the first step gives every topic."""

    answers: Any
    """Documents × outputs; zeros where they are unknown."""
    known: NDArray[np.bool_]

    def take(self, rows: Rows) -> Self:
        return replace(self, answers=self.answers[rows], known=self.known[rows])

    def sums(self, theta: Floats, earlier: Sums | None = None) -> Sums:
        counted: Matrix = np.multiply(theta, self.known[:, None], dtype=np.float64)
        gram, moments = counted.T @ counted, np.asarray(self.answers.T @ counted).T
        return (gram + earlier[0], moments + earlier[1]) if earlier else (gram, moments)

    def carried(self, learned: Stored, kept: float) -> Sums:
        """The share `kept` of the stored sums, with room for any new outputs."""
        gram, moments = self.sums_in(learned)
        return kept * gram, kept * np.pad(moments, ((0, 0), (0, self.answers.shape[1] - moments.shape[1])))

    def stored(self, gram: Matrix, moments: Matrix) -> Stored:
        return {f"{self.name}_gram": Learned(gram, "tt"), f"{self.name}_moments": Learned(moments, "t.")}

    @classmethod
    def sums_in(cls, learned: Stored) -> Sums:
        return learned[f"{cls.name}_gram"].values, learned[f"{cls.name}_moments"].values

    def direction(self, theta: Floats, earlier: Sums | None) -> Floats:
        """The way for each θ_d to move so that the errors fall, on any scale."""
        raise NotImplementedError

    def calibrate(self, theta: Floats, sums: Sums) -> tuple[float, Stored]:
        """From documents that the sums lack, all with answers: the loss, and how outputs are to be read."""
        raise NotImplementedError


@dataclass(frozen=True)
class Target(Task):
    name = "target"
    step = 1.0
    floor = 0.5

    @classmethod
    def of(cls, corpus: Corpus, column: str) -> Self:
        y = numbers_of(corpus, column)
        return cls(np.nan_to_num(y)[:, None], np.isfinite(y))

    def direction(self, theta: Floats, earlier: Sums | None) -> Floats:
        sums = self.sums(theta, earlier)
        mean = mean_of(*sums)
        v = (weights_of(*sums) - mean)[:, 0]
        errors = (self.answers[:, 0] - mean - theta @ v) * self.known
        return np.outer(ratio(errors, abs(errors).max()), ratio(v, abs(v).max())).astype(np.float32)

    def calibrate(self, theta: Floats, sums: Sums) -> tuple[float, Stored]:
        mean = mean_of(*sums)
        y, outputs = (self.answers - mean)[:, 0], (theta @ (weights_of(*sums) - mean))[:, 0]
        slope = np.clip(y @ outputs / (outputs @ outputs or 1), 0, LARGEST_SLOPE)
        return float(np.mean((y - slope * outputs) ** 2)), {"target_slope": Learned(np.array([slope]), ".")}

    @classmethod
    def weights(cls, learned: Stored) -> Matrix:
        """v_t: the prediction for a document that is all topic t."""
        sums = cls.sums_in(learned)
        mean = mean_of(*sums)
        return np.asarray((mean + learned["target_slope"].values * (weights_of(*sums) - mean))[:, 0])

    @classmethod
    def predict(cls, learned: Stored, theta: Floats) -> Matrix:
        weights = cls.weights(learned)
        # θ sums to 1 only within float32.
        return np.asarray(weights.mean() + theta @ (weights - weights.mean()))

    def scores(self, learned: Stored, theta: Floats) -> Scores:
        y = self.answers[self.known, 0]
        squared = float(np.mean((y - self.predict(learned, theta[self.known])) ** 2))
        explained = {"heldout_r2": 1 - squared / float(y.var())} if np.ptp(y) else {}
        return explained | {"heldout_rmse": squared**0.5}
