"""The M-step with Φ and n_wt on the GPU. Only vectors cross, unless a rule must see all of Φ."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from artm_engine.em.cuda import m_kernels
from artm_engine.em.cuda.card import Bench, OnCard
from artm_engine.em.cuda.e_step import unreadable
from artm_engine.em.m_kernels import Addends
from artm_engine.em.m_rows import ModalityRows
from artm_engine.em.m_step import MStep
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.state import State

# Sums over words are made in a fixed order: by this many tasks, then by fewer, and last on the host.
FIRST_TASKS, SECOND_TASKS = 4096, 64


class CardMStep(MStep):
    def __init__(self, plain: MStep, bench: Bench, phi: OnCard, n_wt: OnCard) -> None:
        super().__init__(**vars(plain))
        self._bench, self._phi, self._n_wt = bench, phi, n_wt

    def __call__(self) -> None:
        self._from(self._n_wt)

    def with_momentum(self, fresh: OnCard, momentum: float) -> None:
        self._bench.run(m_kernels.extrapolate, len(fresh), 0, len(fresh), fresh, self._n_wt, float(momentum))
        self._from(fresh)

    def _rows(self, words: slice, counts: OnCard) -> ModalityRows:
        return _CardRows(self._bench, self._phi, counts, words, self.state)


class _CardRows(ModalityRows):
    def __init__(self, bench: Bench, phi: OnCard, n_wt: OnCard, words: slice, state: State) -> None:
        self._bench, self._phi, self._n_wt, self._width = bench, phi, n_wt, state.width
        # The state's Φ is out of date after this step in any case.
        self._on_host = state.phi[words]
        self._bounds, self._size = (words.start, words.stop), words.stop - words.start
        self.phi = self.n_wt = unreadable(self._size, bench.row_length)

    def sum_topics(self, weights: ArrayLike) -> Floats:
        bench, row = self._bench, zeros(1, self._width)
        row[0, : self._width] = weights
        sums = bench.array("by word", (max(1, self._size),))
        bench.run(m_kernels.sum_topics, self._size, *self._bounds, self._phi, bench.send("row", row), sums)
        return bench.card.get(sums)[: self._size]

    def measure(self, addends: Addends) -> NDArray[np.float64]:
        sent, n_t = self._sent(addends), self._sum_words(m_kernels.sum_rows, self._n_wt)
        sizes = (self._sum_words(m_kernels.measure, self._phi, sent, k) for k in range(len(addends.c)))
        return np.array([n_t, *sizes])

    def regularize(self, addends: Addends, beta: float) -> NDArray[np.float64]:
        terms = self._sent(addends), len(addends.c), float(beta)
        return self._sum_words(m_kernels.regularize, self._phi, self._n_wt, *terms)

    def scale(self, factors: Floats, regularized: bool) -> None:
        source, row = self._phi if regularized else self._n_wt, self._bench.send("row", factors)
        self._bench.run(m_kernels.scale, self._size, *self._bounds, source, row, self._phi)

    def phi_on_host(self) -> Floats:
        if self._size:
            self._bench.card.get_into(self._phi[slice(*self._bounds)], self._on_host)
        return self._on_host

    def take_phi(self) -> None:
        self._bench.card.copy(self._on_host, self._phi[slice(*self._bounds)])

    def _sent(self, addends: Addends) -> Addends:
        bench, parts = self._bench, addends._asdict().items()
        return Addends(*(bench.send(k, x) if x.size else bench.array(k, (1,) * x.ndim) for k, x in parts))

    def _sum_words(self, kernel: Callable[..., None], *arguments: Any) -> NDArray[np.float64]:
        bench, n_tasks = self._bench, int(np.clip(self._size, 1, FIRST_TASKS))
        first = bench.array("first sums", (bench.started(n_tasks), bench.row_length))
        second = bench.array("second sums", (bench.started(SECOND_TASKS), bench.row_length))
        bench.run(kernel, n_tasks, *self._bounds, *arguments, first)
        bench.run(m_kernels.sum_rows, SECOND_TASKS, 0, len(first), first, second)
        return np.asarray(bench.card.get(second)[:, : self._width].sum(axis=0, dtype=np.float64))
