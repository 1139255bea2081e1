"""The delivered Φ of a supervised model: φ_wt·exp(Δ_wt), with Δ chosen so that inferred θ predicts well.

Training sees each document's answer and inference does not, so topics that fit the answers in training may
still predict them poorly. Δ follows the errors that are made from the words alone.
"""

from collections.abc import Sequence

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em.blocks import Weighting, make_blocks, mean_length, prepare
from artm_engine.em.e_kernels import SMALLEST
from artm_engine.em.hooks import ratio
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, pad, zeros
from artm_engine.em.state import State
from artm_engine.em.workers import Workers
from artm_engine.models.supervision.kernels import add_pulls

TILT, FLOOR = "phi_tilt", "phi_floor"
# A word with this many tokens takes half a step, since the errors of a few documents are mostly noise.
HALF_TRUSTED = 30
SMALL_COUNT = 0.1


def with_tilt(phi: Floats, state: State, vocabulary: Vocabulary) -> Floats:
    [floor], tilt = state.learned[FLOOR].values, state.learned[TILT].values
    return tilted(floored(phi, state, vocabulary, floor), tilt, vocabulary)


def tilted(phi: Floats, tilt: Floats, vocabulary: Vocabulary) -> Floats:
    return rescaled(phi, np.exp(tilt), vocabulary)


def floored(phi: Floats, state: State, vocabulary: Vocabulary, floor: float) -> Floats:
    """Each word's φ_wt raised to `floor` times p(w), as a word that one topic holds cannot move to another.

    The top words keep their order, and what is zero stays so. The columns are not normalised.
    """
    if not floor:
        return phi
    words, result = vocabulary.modalities[vocabulary.main], pad(phi[:, : state.width])
    least = ratio(floor * state.n_w[words], state.n_w[words].sum()).astype(np.float32)
    np.maximum(result[words], least[:, None], out=result[words], where=result[words] > 0)
    return result


def rescaled(phi: Floats, factors: Floats, vocabulary: Vocabulary) -> Floats:
    """φ_wt·factor_wt, normalised within each modality."""
    width = factors.shape[1]
    result = zeros(len(phi), width)
    np.multiply(phi[:, :width], factors, out=result[:, :width])
    for words in vocabulary.modalities.values():
        result[words] *= ratio(1, result[words].sum(axis=0, dtype=np.float64)).astype(np.float32)
    result *= result > SMALLEST
    return result


class Slopes:
    """Documents laid out once for many gradients. Each counts alike, as its error does."""

    def __init__(self, corpus: Corpus, state: State, workers: Workers) -> None:
        visible, scratch = state.weighting.for_inference.modalities, Scratch()
        blocks = make_blocks(corpus, Weighting(visible, mean_length(corpus, visible)), scratch)
        self._parts = [prepare(block, state.phi.shape, scratch) for block in blocks]
        self._workers = workers

    def pulls(self, phi: Floats, theta: Floats, u: Floats) -> Sequence[Floats]:
        """n_wt, and the gradient of Σ_d Σ_t u_td n_td in ln φ_wt."""
        width = theta.shape[1]
        sums = zeros(len(phi), width), zeros(len(phi), width)
        for part in self._parts:
            own = pad(theta[part.block.rows]), pad(u[part.block.rows])
            self._workers.run(add_pulls, part.word_cuts, part.by_word, phi, *own, *sums)
        return [each[:, :width] for each in sums]

    def step(self, phi: Floats, theta: Floats, u: Floats, share: float) -> Floats:
        """A change in ln φ_wt that moves each θ_d along u_d: the mean pull on the tokens of w in t.

        These documents are that `share` of all, and the others do not pull.
        """
        n_wt, pulls = self.pulls(phi, theta, u)
        n_w = n_wt.sum(axis=1, keepdims=True)
        pulls /= n_wt + np.float32(SMALL_COUNT)
        pulls *= np.float32(share) * n_w / (n_w + np.float32(share * HALF_TRUSTED))
        return np.clip(pulls, -1, 1)
