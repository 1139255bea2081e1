"""Where sentences draw their topics from, if not from their documents: the collection's, or an author's."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.learned import Learned
from artm_engine.em.order.places import Ints
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.text.cells import find, read_values

AUTHORS, COUNTS = "sentence_authors", "sentence_counts"
NOBODY = ""


class SharedPriors:
    """Sentences by author and topic. Documents without a known author share the row of `NOBODY`.

    In training, `earlier` is the share of the stored counts to keep under this corpus's.
    """

    def __init__(self, state: State, corpus: Corpus, column: str | None, earlier: float | None) -> None:
        self._state, own = state, _authors(corpus, column)
        known = state.learned[AUTHORS].values if AUTHORS in state.learned else own[:0]
        self._names = np.unique(np.concatenate([[NOBODY], own, known[: len(known) if earlier else 0]]))
        self._rows = self._names.searchsorted(own)
        self._counts = np.zeros((len(self._names), state.width))
        if len(known):
            at = known.searchsorted(self._names).clip(max=len(known) - 1)
            self._counts = state.learned[COUNTS].values[at] * (known[at] == self._names)[:, None]
        self._stored = self._counts * (earlier or 0)
        self._fresh = self._stored.copy()

    def of(self, documents: Ints) -> tuple[Ints, Floats, NDArray[np.float64]]:
        """Each document's row, the rows' probabilities, and how many sentences each rests on.

        One more sentence, spread as the collection's topics are, keeps every topic open to every author.
        """
        used, rows = np.unique(self._rows[documents], return_inverse=True)
        counts = self._counts[used] + self._state.shares
        sizes = counts.sum(axis=1)
        return rows, (counts / sizes[:, None]).astype(np.float32), sizes

    def add(self, documents: Ints, n_td: Floats) -> None:
        np.add.at(self._fresh, self._rows[documents], n_td.astype(np.float64))

    def end_pass(self) -> None:
        self._counts, self._fresh = self._fresh, self._stored.copy()
        self._state.learned |= {AUTHORS: Learned(self._names, "."), COUNTS: Learned(self._counts, ".t")}


def _authors(corpus: Corpus, column: str | None) -> NDArray[np.str_]:
    """A cell that lists several has its first."""
    names = np.full(len(corpus), NOBODY, object)
    if column and (values := find(corpus.documents, column)) is not None:
        pairs = read_values(values).unique("row", keep="first")
        names[pairs["row"].to_numpy()] = pairs["value"].str.to_lowercase().str.head(200).to_numpy()
    return names.astype(str)
