"""The bigram model's counts: n_vwt for the pairs that repeat, and n_vt for all that follows a word."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine.corpus.batch import TokenOrder
from artm_engine.em.hooks import ratio
from artm_engine.em.learned import Learned
from artm_engine.em.order.places import Ints, Sentences
from artm_engine.em.simd import Floats, pad, zeros
from artm_engine.em.state import State

PAIRS, N_VWT, N_VT = "bigram_pairs", "bigram_counts", "bigram_totals"
WORD_BITS = 32


def words_before(order: TokenOrder) -> NDArray[np.int32]:
    """The kept word before each token in its sentence, or −1."""
    before = np.roll(order.words, 1)
    before[Sentences.of(order).bounds[:-1]] = -1
    return before


def keys_of(before: NDArray[Any], words: NDArray[Any]) -> Ints:
    """A number for each pair, which is negative if either word is."""
    return np.asarray(before.astype(np.int64) << WORD_BITS | words)


@dataclass(frozen=True)
class Pairs:
    """Row k of `n_vwt` is the pair `keys[k]`. The keys ascend."""

    keys: Ints
    n_vwt: Floats
    n_vt: Floats

    @classmethod
    def blank(cls, keys: Ints, state: State) -> "Pairs":
        return cls(keys, zeros(len(keys), state.width), zeros(len(state.phi), state.width))

    @classmethod
    def stored(cls, state: State) -> "Pairs":
        if PAIRS not in state.learned:
            return cls.blank(np.zeros(0, np.int64), state)
        keys, n_vwt, n_vt = (state.learned[name].values for name in (PAIRS, N_VWT, N_VT))
        return cls(keys, pad(n_vwt), pad(n_vt))

    def store(self, state: State) -> None:
        """The keys hold through updates, since the main modality's new words come after its earlier ones."""
        state.learned |= {
            PAIRS: Learned(self.keys, "."),
            N_VWT: Learned(self.n_vwt[:, : state.width], ".t"),
            N_VT: Learned(self.n_vt[:, : state.width], "wt"),
        }

    @property
    def words(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Each pair's v and w."""
        return (self.keys >> WORD_BITS).astype(np.int32), self.keys.astype(np.int32)

    def rows(self, keys: Ints) -> NDArray[np.int32]:
        """−1 for a pair that is not here."""
        at = self.keys.searchsorted(keys)
        found = self.keys.take(at, mode="clip") == keys if len(self.keys) else False
        return np.where(found, at, -1).astype(np.int32)

    def over(self, keys: Ints, state: State, share: float = 1.0) -> "Pairs":
        """A share of these counts, for another list of pairs."""
        result, rows = Pairs.blank(keys, state), self.rows(keys)
        result.n_vwt[rows >= 0], result.n_vt[:] = self.n_vwt[rows[rows >= 0]] * share, self.n_vt * share
        return result

    def smoothed(self, discount: float, backoff: float) -> tuple[Floats, Floats, Floats]:
        """`Following`'s kept, spare and totals. What the pairs do not keep of n_vt is spread by Φ."""
        n_vw = self.n_vwt.sum(axis=1)
        kept = zeros(*self.n_vwt.shape)
        np.multiply(
            self.n_vwt, ratio(np.maximum(n_vw - discount, 0), n_vw).astype(np.float32)[:, None], out=kept
        )
        indptr = self.words[0].searchsorted(np.arange(len(self.n_vt) + 1))
        arrays: Any = np.ones(len(kept), np.float32), np.arange(len(kept)), indptr
        taken = csr_array(arrays, shape=(len(self.n_vt), len(kept))) @ kept
        spare = pad(np.maximum(self.n_vt - taken, 0) + np.float32(backoff))
        return kept, spare, pad(spare + taken)
