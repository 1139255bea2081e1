"""What stays on a worker between calls."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.em.blocks import make_blocks
from artm_engine.em.e_step import EStep
from artm_engine.em.inference import Inference, infer
from artm_engine.em.remote.needs import Details
from artm_engine.em.remote.pieces import Outline
from artm_engine.em.scratch import Scratch
from artm_engine.em.shard import Plan, Seen, Shard
from artm_engine.em.simd import Floats, pad, zeros
from artm_engine.em.state import State
from artm_engine.em.tally import Tally
from artm_engine.em.workers import Workers


@dataclass(frozen=True)
class Counts:
    """What a pass found in some of the documents. Machines may pad rows differently, so n_wt is unpadded."""

    n_wt: Floats
    likelihood: NDArray[np.float64]
    seen: Seen

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.n_wt + other.n_wt, self.likelihood + other.likelihood, self.seen.plus(other.seen))


class Member:
    def __init__(self, n_threads: int) -> None:
        self._workers, self._scratch = Workers(n_threads), Scratch()
        self._batches: list[Batch] = []
        self._details: list[Details] = []
        self._thetas: list[Floats] = []

    def brief(self, outline: Outline) -> int:
        """Counts 1, so that it can be sent to a whole crew at once."""
        self._outline = outline
        return 1

    def take(self, batch: Batch, details: Details, theta: Floats | None) -> None:
        self._details.append(details)
        self._batches.append(_copied(batch, self._scratch))
        if theta is not None:
            self._thetas.append(self._scratch.keep(pad(theta)))

    def prepare(self, plan: Plan, keeps: bool) -> dict[str, float]:
        """Get ready to train on what has been taken, and count its tokens."""
        outline, corpus = self._outline, self._outline.corpus(self._batches, Details.joined(self._details))
        self._state = state = replace(outline.state, thetas=self._thetas)
        e_step = EStep(state, outline.regularization, corpus, self._workers, True, plan.collapsed).chosen()
        blocks = make_blocks(corpus, state.weighting, self._scratch)
        self._shard = Shard(e_step, blocks, plan, keeps, self._scratch)
        self._tally, self._n_wt = Tally(state.n_w, outline.vocabulary), zeros(len(state.phi), state.width)
        del self._outline, self._details, self._thetas
        return self._shard.tokens

    def sweep(self, state: State) -> Counts:
        vars(self._state).update(vars(state), thetas=self._state.thetas)
        self._tally.likelihood[:] = 0
        seen = self._shard.sweep(self._n_wt, self._tally)
        return Counts(np.ascontiguousarray(self._n_wt[:, : state.width]), self._tally.likelihood, seen)

    def theta(self, i: int) -> Floats:
        return np.ascontiguousarray(self._state.thetas[i][:, : self._state.width])

    def lengths(self, i: int) -> Floats:
        return self._shard.parts[i].block.lengths

    def infer(self, batch: Batch, details: Details, n_passes: int) -> Inference:
        outline, corpus = self._outline, self._outline.corpus([_copied(batch, Scratch())], details)
        return infer(outline.state, outline.regularization, corpus, n_passes, self._workers)


def _copied(batch: Batch, scratch: Scratch) -> Batch:
    """An array that arrives in a message may be read-only or unaligned."""
    keep = scratch.keep
    return Batch(keep(batch.indptr.copy()), keep(batch.words.copy()), keep(batch.counts.copy()))
