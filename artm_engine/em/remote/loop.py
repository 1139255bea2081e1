"""The pass loop with its E-step on a cluster, and the way back after a worker is lost."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import Active, FitView, Regularization
from artm_engine.em.loop import Loop, Pass, keeps_theta
from artm_engine.em.remote.crew import Cluster, Crew, surviving
from artm_engine.em.remote.member import Member
from artm_engine.em.remote.needs import Details
from artm_engine.em.remote.pieces import Outline, Piece, for_e_step
from artm_engine.em.scratch import Scratch
from artm_engine.em.shard import Plan, Seen
from artm_engine.em.simd import Floats, pad
from artm_engine.em.state import State
from artm_engine.em.workers import Workers

# A fit that saves checkpoints collects Θ more often than this.
SNAPSHOT_SECONDS = 60.0


@dataclass(frozen=True)
class _FetchingView(FitView):
    """Θ comes from the workers only in a pass in which a regularizer looks at it."""

    fetch: Callable[..., Floats]

    @cached_property
    def theta(self) -> Floats:
        return self.fetch(Member.theta, self.state.width)

    @cached_property
    def n_d(self) -> Floats:
        return self.fetch(Member.lengths)


class RemoteLoop(Loop):
    """Offline only. `state.thetas` has one Θ for each piece, and is current only after `collect`.

    The shares and the order of summing stay the same whichever workers are left, and so does the result.
    """

    def __init__(
        self,
        state: State,
        regularization: Regularization,
        corpus: Corpus,
        plan: Plan,
        workers: Workers,
        cluster: Cluster,
        shares: list[list[Piece]],
    ) -> None:
        self._cluster, self._shares = cluster, shares
        self._firsts = list(accumulate(map(len, shares), initial=0))
        self._crew: Crew | None = None
        self._has_begun = False
        self._details = Details.of(regularization.regularizers, corpus, training=True)
        self._keeps = keeps_theta(plan, regularization)
        super().__init__(state, regularization, corpus, plan, workers)

    def _take_documents(self) -> None:
        self._remember()

    def advance(self) -> Pass:
        if time.monotonic() - self._remembered_at > SNAPSHOT_SECONDS:
            self.collect()
        return surviving(partial(self._advance_from, self.state.passes), self.close)

    def collect(self) -> None:
        """Fetch Θ from the workers. The fit goes back no further than this."""
        if self.state.passes != self._snapshot.passes:
            surviving(partial(self._collect_at, self.state.passes), self.close)

    def close(self) -> None:
        crew, self._crew = self._crew, None
        if crew:
            crew.close()

    def _advance_from(self, passes: int) -> Pass:
        self._reach(passes)
        return super().advance()

    def _collect_at(self, passes: int) -> None:
        crew = self._reach(passes)
        if self._keeps:
            scratch, found = Scratch(), dict[tuple[int, int], Floats]()
            for turn, seats in self._turns():
                thetas = crew.call(Member.theta, dict.fromkeys(seats, (turn,)))
                found |= {(k, turn): scratch.keep(pad(x)) for k, x in zip(seats, thetas, strict=True)}
            self.state.thetas = [found[place] for place in sorted(found)]
        self._remember()

    def _remember(self) -> None:
        """Θ needs no copy: here it is only ever replaced."""
        self._snapshot = replace(self.state, thetas=[]).copy()
        self._remembered_at = time.monotonic()

    def _reach(self, passes: int) -> Crew:
        """With no crew, go back to the snapshot, hire one, and repeat the passes since."""
        if self._crew:
            return self._crew
        # A pass that was cut short has changed the state too.
        if self._has_begun:
            # The delivered state shares this dict.
            learned = self.state.learned
            learned.clear()
            learned.update(self._snapshot.learned)
            vars(self.state).update(vars(self._snapshot.copy()), thetas=self.state.thetas, learned=learned)
            self._counts = self._counts if self._plan.momentum else self.state.n_wt
            self._pseudo_blocks.clear()
            self._memos.clear()
        self._has_begun = True
        self._crew = crew = self._cluster.crew(Member, range(len(self._shares)))
        crew.total(Member.brief, Outline.of(self.state, self._regularization, self._corpus))
        for turn, seats in self._turns():
            crew.call(Member.take, {k: self._load(k, turn) for k in seats})
        tokens = crew.call(Member.prepare, dict.fromkeys(range(len(self._shares)), (self._plan, self._keeps)))
        self._tokens = {name: sum(each[name] for each in tokens) for name in tokens[0]}
        while self.state.passes < passes:
            super().advance()
        return crew

    def _load(self, seat: int, turn: int) -> tuple[object, ...]:
        piece, kept = self._shares[seat][turn], self.state.thetas
        theta = kept[self._firsts[seat] + turn][:, : self.state.width] if kept else None
        return piece.of(self._corpus), self._details.at(piece.places), theta

    def _view(self, active: Active) -> FitView:
        return _FetchingView(**vars(super()._view(active)), fetch=self._by_document)

    def _by_document(self, method: Callable[[Member, int], Floats], *shape: int) -> Floats:
        crew = self._reach(self.state.passes)
        whole = Scratch().zeros((len(self._corpus), *shape), np.float32)
        for turn, seats in self._turns():
            for k, rows in zip(seats, crew.call(method, dict.fromkeys(seats, (turn,))), strict=True):
                whole[self._shares[k][turn].places] = rows
        return whole

    def _turns(self) -> Iterator[tuple[int, list[int]]]:
        """One piece a worker at a time, so that this machine never holds the whole collection."""
        for turn in range(max(map(len, self._shares))):
            yield turn, [seat for seat, share in enumerate(self._shares) if turn < len(share)]

    def _sweep(self) -> Seen:
        crew = self._reach(self.state.passes)
        counts = crew.total(Member.sweep, for_e_step(self.state, self._regularization))
        self._counts[:, : self.state.width] = counts.n_wt
        self._tally.likelihood[:] = counts.likelihood
        return counts.seen
