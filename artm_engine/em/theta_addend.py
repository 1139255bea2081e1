"""The `theta` hooks' answers, as parts of the document kernel's `Addend`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.blocks import Block
from artm_engine.em.hooks import Active, ThetaTerms, ratio
from artm_engine.em.state import State

Parts = dict[str, NDArray[Any]]
Answers = list[tuple[Active, ThetaTerms]]


class Summed(NamedTuple):
    parts: Parts
    """Those in use, by name. They may be given out again, so they are only read."""
    key: object = None
    """All that they depend on, if that is only a few numbers."""


def summed(answers: Answers, state: State, block: Block, last: Summed | None) -> Summed:
    """Plain smoothing and sparsing answer alike on pass after pass, and then `last` holds."""
    key = None
    if all(isinstance(a, float) and not (_given(b) or _given(c)) for _, (a, b, c) in answers):
        key = (state.n_t > 0).tobytes(), [(id(each.regularizer), each.tau, a) for each, (a, _, _) in answers]
        if last and last.key == key:
            return last
    parts: Parts = {}
    for active, terms in answers:
        for name, part in _scaled(active, terms, state, block).items():
            parts[name] = parts.get(name, 0) + part
    return Summed(parts, key)


def _scaled(active: Active, terms: ThetaTerms, state: State, block: Block) -> Parts:
    """Apply τ. Relative terms that depend on θ_d are measured at θ_d = p(t), to stay compiled."""
    topics = active.topics * (state.n_t > 0)
    parts = {
        name: active.checked(part, len(block), state.width) * topics
        for name, part in zip("abc", terms, strict=True)
        if _given(part)
    }
    if not active.regularizer.relative or not parts:
        return {name: active.tau * part for name, part in parts.items()}
    if parts.keys() == {"a"}:
        return {"e": active.tau * ratio(parts["a"], np.abs(parts["a"]).sum(axis=1, keepdims=True))}
    if parts.keys() == {"c"}:
        sizes = np.abs(parts["c"] * state.shares).sum(axis=1, keepdims=True)
        return {"c": active.tau * ratio(parts["c"], sizes)}
    n_d = block.lengths[:, None]
    typical = parts.get("a", 0) + (parts.get("b", 0) + parts.get("c", 0) * n_d) * state.shares
    factor = active.tau * ratio(n_d, np.abs(typical).sum(axis=1, keepdims=True))
    return {name: factor * part for name, part in parts.items()}


def _given(part: Any) -> bool:
    return not isinstance(part, float) or part != 0
