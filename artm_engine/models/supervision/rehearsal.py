"""Learning to predict, once the topics are trained.

A training document's θ flatters the model, which has seen its words with its answer. So a fifth of the
documents is taken back out of Φ, and decides the number of tilting steps, the thresholds and the
probabilities. Then that many steps are taken with all the documents.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import make_blocks, prepare
from artm_engine.em.cluster_start import MAX_DOCUMENTS, MAX_NONZEROS
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import Regularization, ratio
from artm_engine.em.inference import infer_block
from artm_engine.em.learned import Learned
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.tally import Tally
from artm_engine.em.workers import Workers
from artm_engine.models.fitted import Fitted
from artm_engine.models.supervision.classes import NAMES, THRESHOLDS
from artm_engine.models.supervision.tasks import Rows, Stored, Sums, Task
from artm_engine.models.supervision.tilt import FLOOR, TILT, Slopes, floored, rescaled, tilted

SET_ASIDE = 0.2
# With fewer answers than this set aside, the training documents themselves are the better guide.
LEAST_SET_ASIDE = 8
MAX_CELLS = 2**25
# Each step costs the topics a little coherence, so it must earn its place.
LEAST_GAIN, PATIENCE = 0.005, 2
COUNTING_PASSES = 2


class Answered(NamedTuple):
    corpus: Corpus
    tasks: Sequence[Task]

    @property
    def floor(self) -> float:
        return max(task.floor for task in self.tasks)

    def with_answers(self) -> "Answered":
        return self.take(np.flatnonzero(np.any([task.known for task in self.tasks], axis=0)))

    def take(self, rows: Rows) -> "Answered":
        if len(rows) == len(self.corpus):
            return self
        return Answered(self.corpus.subset(rows), [task.take(rows) for task in self.tasks])


class Stage(NamedTuple):
    phi: Floats
    tilt: Floats
    theta: Floats


@dataclass
class Rehearsal:
    fitted: Fitted
    workers: Workers

    def conclude(self, everything: Answered) -> None:
        fitted, learned = self.fitted, self.fitted.state.learned
        for name in learned.keys() & {TILT, FLOOR, THRESHOLDS}:
            del learned[name]
            fitted.read_out = None
        answered = everything.with_answers()
        sample = answered.take(self._sample(answered))
        n_steps, calibration = self._rehearse(sample)
        stage = next(islice(self._stages(sample, fitted.delivered.phi), n_steps, None))
        if n_steps:
            learned |= {TILT: Learned(stage.tilt, "wm"), FLOOR: Learned(np.array([sample.floor]), ".")}
            fitted.read_out = None
        theta = stage.theta if sample is answered else self._theta(stage.phi, answered.corpus)
        for task, own in zip(answered.tasks, calibration, strict=True):
            sums = task.sums(theta)
            rows = np.flatnonzero(task.known)[:MAX_DOCUMENTS]
            learned |= task.stored(*sums) | (own or task.take(rows).calibrate(theta[rows], sums)[1])
        fitted.progress.facts |= {"prediction_steps": n_steps, "predicting_topics": fitted.state.width}

    def add(self, new: Answered, kept: float) -> None:
        """After an update: new documents tilt Φ for their share, and join the share `kept` of the sums."""
        fitted, learned, answered = self.fitted, self.fitted.state.learned, new.with_answers()
        stored = [task.carried(learned, kept) for task in answered.tasks]
        if TILT in learned:
            sample = answered.take(self._sample(answered))
            share = len(answered.corpus) / (len(answered.corpus) + max(gram.sum() for gram, _ in stored))
            stages = self._stages(sample, fitted.delivered.phi, stored, share)
            tilt = next(islice(stages, fitted.progress.facts["prediction_steps"], None)).tilt
            learned[TILT], fitted.read_out = Learned(learned[TILT].values + tilt, "wm"), None
        theta = fitted.infer(answered.corpus, self.workers).theta
        for task, own in zip(answered.tasks, stored, strict=True):
            learned |= task.stored(*task.sums(theta, own))
        if THRESHOLDS in learned:
            thresholds = learned[THRESHOLDS].values
            more = len(learned[NAMES].values) - len(thresholds)
            learned[THRESHOLDS] = Learned(np.pad(thresholds, (0, more), "median"), ".")

    def _sample(self, answered: Answered) -> Rows:
        sizes = np.concatenate([np.diff(batch.indptr) for batch in answered.corpus.batches])
        widest = max(self.fitted.state.width, *(task.answers.shape[1] for task in answered.tasks))
        rows = np.random.default_rng(self.fitted.settings.random_state).permutation(len(sizes))
        # Each task's documents come in turn, so that one with few answers is not left out.
        turns = np.min(
            [np.where(t.known[rows], t.known[rows].cumsum(), len(rows)) for t in answered.tasks], 0
        )
        rows = rows[np.argsort(turns, kind="stable")][: min(MAX_DOCUMENTS, MAX_CELLS // widest)]
        return np.sort(rows[: 1 + np.searchsorted(sizes[rows].cumsum(), MAX_NONZEROS)])

    def _rehearse(self, sample: Answered) -> tuple[int, list[Stored]]:
        """The best number of steps, and each task's calibration after them."""
        rows = sample.corpus.split(SET_ASIDE, self.fitted.settings.random_state)
        if any(task.known[side].sum() < LEAST_SET_ASIDE for task in sample.tasks for side in rows):
            return 0, [{} for _ in sample.tasks]
        kept, aside = map(sample.take, rows)
        checks = [task.take(np.flatnonzero(task.known)) for task in aside.tasks]
        losses, calibrations, best = [], [], 0
        stages = self._stages(kept, self._without(aside.corpus, kept.corpus))
        for stage in islice(stages, (self.fitted.settings.prediction_steps or 0) + 1):
            theta = self._theta(stage.phi, aside.corpus)
            found = [
                check.calibrate(theta[whole.known], task.sums(stage.theta))
                for task, whole, check in zip(kept.tasks, aside.tasks, checks, strict=True)
            ]
            losses.append(np.prod([loss for loss, _ in found]))
            calibrations.append([own for _, own in found])
            if losses[-1] < (1 - LEAST_GAIN) * losses[best]:
                best = len(losses) - 1
            if len(losses) > best + PATIENCE:
                break
        return best, calibrations[best]

    def _stages(
        self, answered: Answered, start: Floats, stored: Sequence[Sums] = (), share: float = 1.0
    ) -> Iterator[Stage]:
        """After no step, after one, and so on. In an update, these documents join the `stored` sums."""
        state, (corpus, tasks) = self.fitted.state, answered
        phi, tilt = start, np.zeros((len(start), state.width), np.float32)
        yield Stage(phi, tilt, theta := self._theta(phi, corpus))
        slopes, scales = Slopes(corpus, state, self.workers), list[float]()
        if not stored and answered.floor:
            start = floored(start, state, corpus.vocabulary, answered.floor)
            theta = self._theta(phi := tilted(start, tilt, corpus.vocabulary), corpus)
        while True:
            directions = [task.direction(theta, own) for task, own in zip_longest(tasks, stored)]
            # Fixed by the first errors, so that the steps shrink as the errors do.
            scales = scales or [
                float(ratio(task.step, _size(u[task.known], theta[task.known])))
                for task, u in zip(tasks, directions, strict=True)
            ]
            u = np.sum([scale * u for scale, u in zip(scales, directions, strict=True)], axis=0)
            tilt = tilt + slopes.step(phi, theta, u, share)
            phi = tilted(start, tilt, corpus.vocabulary)
            yield Stage(phi, tilt, theta := self._theta(phi, corpus))

    def _theta(self, phi: Floats, corpus: Corpus) -> Floats:
        trial = replace(self.fitted, read_out=self.fitted.state.with_phi(phi))
        return trial.infer(corpus, self.workers).theta

    def _without(self, aside: Corpus, kept: Corpus) -> Floats:
        """The delivered Φ, less the part of each count that comes from the documents `aside`."""
        state, vocabulary = self.fitted.state, aside.vocabulary
        others = 1 - ratio(aside.word_counts + kept.word_counts, state.n_w).astype(np.float32)
        left = (self._counts(kept) + np.maximum(state.n_wt, 0) * others.clip(0)[:, None])[:, : state.width]
        phi = self.fitted.delivered.phi
        for m, words in enumerate(vocabulary.modalities.values()):
            # What smoothing gives a word that the topic has never held.
            left[words] += phi[words, : state.width].min(axis=0, initial=1) * state.masses[m] + 1e-9
        return rescaled(phi, left / (left + self._counts(aside)[:, : state.width]), vocabulary)

    def _counts(self, corpus: Corpus) -> Floats:
        """n_wt, with the labels in view as they were in training."""
        state, scratch = self.fitted.state, Scratch()
        e_step = EStep(state, Regularization([], state.width, 0), corpus, self.workers, training=True)
        n_wt, tally = zeros(len(state.phi), state.width), Tally(state.n_w, corpus.vocabulary)
        for block in make_blocks(corpus, state.weighting, scratch):
            theta, _ = infer_block(e_step, block, COUNTING_PASSES)
            e_step.count(prepare(block, state.phi.shape, scratch), theta, tally, n_wt, 1.0)
        return n_wt


def _size(u: Floats, theta: Floats) -> float:
    """The root mean square of u over a document's tokens, about its mean there."""
    centred = u - (theta * u).sum(axis=1, keepdims=True)
    return float(np.sqrt((theta * centred**2).sum(axis=1).mean(dtype=np.float64)))
