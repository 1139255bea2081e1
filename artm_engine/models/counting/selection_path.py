"""How many topics survive the selection regularizer, against its τ."""

from collections.abc import Sequence

import numpy as np

from artm_engine.em.hooks import Regularization
from artm_engine.em.loop import Loop
from artm_engine.em.shard import Plan
from artm_engine.em.workers import Workers
from artm_engine.models.counting.ladder import Ladder
from artm_engine.regularizers import SelectTopics

TAUS = 0.03, 0.04, 0.05, 0.065, 0.08, 0.1, 0.125, 0.16, 0.2, 0.25, 0.32, 0.4, 0.5, 0.65
PASSES = 30
# A plateau is this many values of τ in a row, over which no more than this share of the topics dies.
PLATEAU, SLACK = 3, 0.1


def selection_path(ladder: Ladder, workers: Workers) -> dict[str, list[float]]:
    """Every τ starts from the ladder's largest model. The path ends when one topic is left."""
    survivors: list[float] = []
    for tau in TAUS:
        state, selecting = (
            ladder.state(ladder.top).copy(),
            Regularization([SelectTopics(tau=tau)], ladder.top, 0),
        )
        loop = Loop(state, selecting, ladder.fold.training, Plan(collapsed=True), workers)
        for _ in range(PASSES):
            loop.advance()
        survivors.append(int(np.count_nonzero(state.n_t)))
        if survivors[-1] <= 1:
            break
    return {"tau": list(TAUS[: len(survivors)]), "topics": survivors}


def plateau(survivors: Sequence[float], top: int) -> int | None:
    """The middle count of the longest plateau. Before the topics start to die, there is none."""
    counts = [n for n in survivors if 1 < n < (1 - SLACK) * top]
    runs = [
        run
        for first in range(len(counts))
        for last in range(first + PLATEAU, len(counts) + 1)
        if min(run := counts[first:last]) >= (1 - SLACK) * max(run)
    ]
    return round(np.median(max(runs, key=lambda run: (len(run), min(run) - max(run))))) if runs else None
