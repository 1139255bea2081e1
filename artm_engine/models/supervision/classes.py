"""Labels from θ: probabilities, thresholds and scores."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import expit, softmax

from artm_engine.corpus.answers import indicator, places_of, values_of
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.learned import Learned
from artm_engine.em.simd import Floats
from artm_engine.models.supervision.calibration import choose_thresholds, fit_logistic, fit_softmax
from artm_engine.models.supervision.tasks import Matrix, Stored, Sums, Task, weights_of

if TYPE_CHECKING:
    from artm_engine.models.fitted import Scores

NAMES, CURVE, THRESHOLDS = "label_names", "label_curve", "label_thresholds"
CELLS_AT_ONCE = 2**22


@dataclass(frozen=True)
class Labels(Task):
    """`answers` is sparse. A document with no label is unlabelled."""

    name = "label"
    step = 0.9

    names: list[str]
    several: bool
    """Whether a document may have several labels."""

    @classmethod
    def of(cls, corpus: Corpus, column: str, learned: Stored | None = None) -> Self:
        """The labels of an earlier fit, which has `learned`, come first."""
        pairs = values_of(corpus, column)
        names = learned[NAMES].values.tolist() if learned else []
        own = pairs["value"].unique()
        names += sorted(own.filter(places_of(own, names) < 0))
        answers = indicator(pairs, names, len(corpus))
        sizes = np.diff(answers.indptr)
        return cls(answers, sizes > 0, names, bool(sizes.max(initial=0) > 1))

    def stored(self, gram: Matrix, moments: Matrix) -> Stored:
        return super().stored(gram, moments) | {NAMES: Learned(np.array(self.names, np.str_), ".")}

    def direction(self, theta: Floats, earlier: Sums | None) -> Floats:
        """An output beyond 0 or 1 on the right side is no error."""
        weights = weights_of(*self.sums(theta, earlier)).astype(np.float32)
        outputs, cells = theta @ weights, self.answers.nonzero()
        errors = np.minimum(-outputs, 0)
        errors[cells] = np.maximum(1 - outputs[cells], 0)
        return np.asarray((errors * self.known[:, None]) @ weights.T)

    def calibrate(self, theta: Floats, sums: Sums) -> tuple[float, Stored]:
        outputs, truth = theta @ weights_of(*sums).astype(np.float32), self.answers.toarray() > 0
        if not self.several:
            loss, slope = fit_softmax(outputs, truth)
            return loss, {CURVE: Learned(np.array([slope, 0.0]), ".")}
        loss, curve = fit_logistic(outputs, truth)
        thresholds = expit(curve[0] * choose_thresholds(outputs, truth) + curve[1])
        return loss, {CURVE: Learned(curve, "."), THRESHOLDS: Learned(thresholds, ".")}

    @classmethod
    def probabilities(cls, learned: Stored, theta: Floats) -> Matrix:
        """Documents × labels. Rows sum to 1 unless a document may have several."""
        return np.vstack([own for _, own in cls._in_pieces(learned, theta)])

    @classmethod
    def decide(cls, learned: Stored, theta: Floats) -> Any:
        """Documents × labels, sparse: the likeliest, and any other that passes its threshold."""
        pieces = []
        for logits, probabilities in cls._in_pieces(learned, theta):
            chosen = probabilities > (learned[THRESHOLDS].values if THRESHOLDS in learned else np.inf)
            chosen[np.arange(len(chosen)), logits.argmax(axis=1)] = True
            pieces.append(csr_array(chosen))
        return vstack(pieces, format="csr")

    @classmethod
    def _in_pieces(cls, learned: Stored, theta: Floats) -> Iterator[tuple[Matrix, Matrix]]:
        weights, (slope, level) = weights_of(*cls.sums_in(learned)), learned[CURVE].values
        for piece in np.array_split(theta, 1 + len(theta) * weights.shape[1] // CELLS_AT_ONCE):
            logits = slope * (piece @ weights) + level
            yield logits, expit(logits) if THRESHOLDS in learned else softmax(logits, axis=1)

    def scores(self, learned: Stored, theta: Floats) -> Scores:
        """Macro F1 is over the labels that these documents have or are given."""
        truth, given = self.answers[self.known], self.decide(learned, theta[self.known]).astype(np.float32)
        given.resize(truth.shape)
        hits, sizes = 2 * truth.multiply(given).sum(axis=0), (truth + given).sum(axis=0)
        return {
            "heldout_accuracy": float(np.mean(abs(truth - given).sum(axis=1) == 0)),
            "heldout_f1_micro": float(hits.sum(dtype=np.float64) / sizes.sum(dtype=np.float64)),
            "heldout_f1_macro": float(np.mean(hits[sizes > 0] / sizes[sizes > 0].astype(np.float64))),
        }
