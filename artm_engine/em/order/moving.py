"""The `assignments` hook: p_tdw is formed for a few documents at a time, and moved as in Theorem 5."""

from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.blocks import Block
from artm_engine.em.hooks import Active, AssignmentView
from artm_engine.em.order.needs import require_order
from artm_engine.em.order.places import Ints, Places, owners
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.jit import kernel, read_only

# Values of p_tdw that a hook sees at once. They stay in the processor's cache.
ASSIGNMENTS_AT_ONCE = 2**18
BARELY = np.float32(1e-10)


def move(
    active: Active,
    block: Block,
    state: State,
    theta: Floats,
    n_wt: Floats | None,
    scale: float,
    places: dict[int, Places],
) -> Floats:
    """Sum τ·p_tdw·(g_tdw − Σ_s p_sdw g_sdw), for g = ∂R/∂p, by document; add `scale` times it to any n_wt.

    `places` keeps what the hook asks about the block's text, for the next call.
    """
    indptr, all_words, all_counts = block.by_document
    starts = np.searchsorted(indptr, np.arange(0, indptr[-1], max(1, ASSIGNMENTS_AT_ONCE // state.width)))
    pieces = dict(pairwise(np.unique(np.append(starts, len(block))).tolist()))
    n_td = np.zeros((len(block), state.width), np.float32)

    def locate(wanted: int) -> Places:
        if not places:
            order = require_order(block.order(), active.regularizer.name, sentences=True)
            for first, last in pieces.items():
                own, words = indptr[first : last + 1] - indptr[first], all_words[indptr[first] : indptr[last]]
                places[first] = Places.of(order.take(slice(first, last)), own, words, len(state.phi))
        return places[wanted]

    for first, last in pieces.items():
        entries, own = slice(indptr[first], indptr[last]), indptr[first : last + 1] - indptr[first]
        words, rows = all_words[entries], slice(first, last)
        p = np.empty((len(words), state.width), np.float32)
        _assign(own, words, state.phi, theta[rows], p)
        view = AssignmentView(
            p, block.rows[rows][owners(own)], words, all_counts[entries], partial(locate, first)
        )
        [gradient] = read_only(np.broadcast_to(active.checked(active.call(view), *p.shape), p.shape))
        lengths = block.lengths[rows] if active.regularizer.relative else block.lengths[:0]
        counts = state.phi[:0] if n_wt is None else n_wt
        _move(own, words, p, gradient, active.topics, lengths, active.tau, n_td[rows], counts, scale)
    # A hook cannot see a topic that it has removed. The priors would bring that back on every other pass.
    n_td -= BARELY
    if n_wt is not None:
        n_wt -= BARELY * (state.phi == 0)
    return n_td


@kernel
def _assign(indptr: Ints, words: NDArray[np.int32], phi: Floats, theta: Floats, p: Floats) -> None:
    for d in range(len(indptr) - 1):
        for j in range(indptr[d], indptr[d + 1]):
            p_j, phi_w, theta_d, total = p[j], phi[words[j]], theta[d], np.float32(0)
            for t in range(len(p_j)):
                p_j[t] = phi_w[t] * theta_d[t]
                total += p_j[t]
            share = np.float32(1 / total if total > 1e-30 else 0)
            for t in range(len(p_j)):
                p_j[t] *= share


@kernel
def _move(
    indptr: Ints,
    words: NDArray[np.int32],
    p: Floats,
    gradient: Floats,
    topics: Floats,
    lengths: Floats,
    tau: float,
    n_td: Floats,
    n_wt: Floats,
    scale: float,
) -> None:
    """p is overwritten with the moves. `lengths` are given for a relative τ."""
    for d in range(len(indptr) - 1):
        size = 0.0
        for j in range(indptr[d], indptr[d + 1]):
            p_j, g_j, mean, own = p[j], gradient[j], np.float32(0), np.float32(0)
            for t in range(len(p_j)):
                mean += p_j[t] * g_j[t] * topics[t]
            for t in range(len(p_j)):
                p_j[t] *= g_j[t] * topics[t] - mean
                own += abs(p_j[t])
            size += float(own)
        factor = tau
        if len(lengths):
            factor = tau * lengths[d] / size if size > 1e-30 else 0.0
        for j in range(indptr[d], indptr[d + 1]):
            p_j = p[j]
            for t in range(len(p_j)):
                n_td[d, t] += np.float32(factor) * p_j[t]
            for t in range(len(p_j) if len(n_wt) else 0):
                n_wt[words[j], t] += np.float32(factor * scale) * p_j[t]
