"""How an objective over a graph becomes an addend to Θ or to Φ."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import FitView, PhiTerms, PhiView, Regularization, ThetaTerms, ThetaView, ratio
from artm_engine.em.inference import SETTLING_PASSES, infer
from artm_engine.em.learned import Learned
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.em.workers import Workers
from artm_engine.regularizers.base import Regularizer
from artm_engine.regularizers.graphs.neighbours import Neighbours, packed_records, stored_records

if TYPE_CHECKING:
    from artm_engine.corpus.graphs.network import Records

# How many times new documents that are given together tell each other their topics.
ROUNDS = 3


class OnGraph(Regularizer):
    """A relative τ scales the weights of each vertex's edges to add up to τ times its tokens at most.

    The usual scaling by Σ|r| would keep a quadratic term at full size however close the neighbours came.
    """

    _by_tokens: bool = False

    if TYPE_CHECKING:

        def addend(self, p: Floats, total: Floats, degree: Floats) -> Floats:
            """p(t|u) ∂R/∂p(t|u), given Σ_v w_uv p(t|v) and Σ_v w_uv."""

    def among(self, ids: Sequence[int]) -> Self:
        bound = super().among(ids).model_copy(update={"relative": False})
        bound._by_tokens = self.relative or self._by_tokens
        return bound

    @property
    def slot(self) -> str:
        """What its entries in `State.learned` are named by."""
        raise NotImplementedError


@dataclass
class Pull:
    """What the neighbours make of each document, while they stand still."""

    total: Floats
    degree: Floats | None = None
    """None if `total` is ∂R/∂θ already, as it is for groups."""
    most: Floats | None = None
    """For groups, the largest addend that one of their own documents could get."""


class OnTheta(OnGraph):
    """A document is drawn to its neighbours' θ as of the pass before.

    The fit keeps its graph and Θ. So in inference and in updates, a training document stands as it was
    learned, whether it is among the given ones or not.
    """

    abstract = True

    if TYPE_CHECKING:

        def gather(self, corpus: Corpus, earlier: Records | None, training: bool) -> Records: ...

        def neighbours(self, records: Records) -> Neighbours: ...

    def compiled(self, total: Floats) -> ThetaTerms | None:
        """The addend for vertices that are documents, if the compiled loop has its form."""
        return None

    def learned_from(self, state: State, corpus: Corpus, updating: bool) -> Records:
        """The graph of a fit, which starts from nothing, or of an update, which adds to the stored one."""
        return self.gather(corpus, stored_records(state, self.slot) if updating else None, True)

    def surroundings(self, state: State, records: Records) -> Floats:
        """The stored θ of each of the documents, and zeros for the new ones."""
        theta = np.zeros((len(records.documents), state.width), np.float32)
        if (known := records.documents["stored"].is_not_null().to_numpy()).any():
            rows = records.documents["stored"].drop_nulls().to_numpy()
            theta[known] = state.learned[f"{self.slot} theta"].values[rows]
        return theta

    def told(self, p: Floats, state: State) -> Floats:
        """What of their topics the vertices tell their neighbours, under a relative τ."""
        return p

    def pull(self, graph: Neighbours, theta: Floats, n: int, state: State) -> Pull:
        """For the first `n` documents."""
        p = graph.of_vertices(theta)
        if self._by_tokens:
            total = graph.total(self.told(p, state) * graph.voice) * graph.evenly
            degree = graph.voiced_degree * graph.evenly
        else:
            total, degree = graph.total(p), graph.degree
        if graph.groups is None:
            return Pull(total[:n], degree[:n])
        addend = self.addend(p, total, degree)
        scale = 1 if self._by_tokens else 1 / graph.sizes
        parts = ratio(addend * scale, np.maximum(p, 1e-12)), np.abs(addend) * scale * graph.sizes
        gradient, most = (graph.of_documents(x.astype(np.float32), self._by_tokens)[:n] for x in parts)
        return Pull(gradient, most=most)

    def terms(self, pull: Pull, view: ThetaView) -> ThetaTerms | Floats:
        rows, scale = view.rows, view.n_d[:, None] if self._by_tokens else np.float32(1)
        if pull.degree is None:
            assert pull.most is not None
            return np.asarray(np.minimum(view.theta * pull.total[rows], pull.most[rows]) * scale)
        total = pull.total[rows] * scale
        return self.compiled(total) or self.addend(view.theta, total, pull.degree[rows] * scale)

    def learn(self, view: FitView) -> None:
        memo, state, n = view.memo, view.state, len(view.corpus)
        if not memo:
            records = self.learned_from(state, view.corpus, view.updating)
            memo |= {"graph": self.neighbours(records), "earlier": self.surroundings(state, records)[n:]}
            state.learned.update(packed_records(self.slot, records))
        theta = np.concatenate([view.theta, memo["earlier"]])
        state.learned[f"{self.slot} theta"] = Learned(theta, ".t")
        memo["pull"] = self.pull(memo["graph"], theta, n, state)

    def theta(self, view: ThetaView) -> ThetaTerms | Floats:
        if not view.training and "pull" not in view.memo:
            view.memo["pull"] = self._inferred_pull(view)
        pull = view.memo.get("pull")
        return ThetaTerms() if pull is None else self.terms(pull, view)

    def _inferred_pull(self, view: ThetaView) -> Pull | None:
        state, corpus, n = view.state, view.corpus, len(view.corpus)
        records = self.gather(corpus, stored_records(state, self.slot), False)
        graph, theta = self.neighbours(records), self.surroundings(state, records)
        linked = graph.degree if graph.groups is None else graph.of_documents(graph.degree, False)
        if not linked[:n].any():
            return None
        new = records.documents["stored"].is_null().to_numpy()
        heard = graph.groups is not None or graph.total(new[:, None].astype(np.float32))[:n].any()
        if new.any() and heard:
            step = _Held(self, None)
            with Workers(1) as workers:
                for _ in range(ROUNDS):
                    regularization = Regularization([step], state.n_topics, state.n_background)
                    theta[new] = infer(state, regularization, corpus, SETTLING_PASSES, workers).theta[new[:n]]
                    step.pull = self.pull(graph, theta, n, state)
            return step.pull
        return self.pull(graph, theta, n, state)


class _Held:
    """A regularizer whose neighbours stand still."""

    relative, modalities, last_change = False, None, 0

    def __init__(self, regularizer: OnTheta, pull: Pull | None) -> None:
        self.name, self.pull, self._regularizer = regularizer.name, pull, regularizer

    def theta(self, view: ThetaView) -> ThetaTerms | Floats:
        return ThetaTerms() if self.pull is None else self._regularizer.terms(self.pull, view)

    def tau_at(self, passes_done: int) -> float:
        return self._regularizer.tau_at(passes_done)

    def topic_mask(self, n_topics: int, n_background: int) -> Floats:
        return self._regularizer.topic_mask(n_topics, n_background)


class OnPhi(OnGraph):
    """A vertex is a token v of a modality, with p(t|v) = φ_vt n_t / n_v. No Θ is needed."""

    abstract = True

    if TYPE_CHECKING:

        def modality(self, corpus: Corpus) -> str | None: ...

        def among_tokens(self, state: State, corpus: Corpus, modality: str) -> Neighbours: ...

        def kept(self, state: State, corpus: Corpus) -> dict[str, Learned]:
            """What an update needs of the graph."""

    def phi(self, view: PhiView) -> Any:
        if not view.memo:
            modality = view.memo["modality"] = self.modality(view.corpus)
            view.memo["graph"] = modality and self.among_tokens(view.state, view.corpus, modality)
        if view.modality != view.memo["modality"]:
            return PhiTerms()
        graph, n_v = view.memo["graph"], view.n_wt.sum(axis=1, keepdims=True)
        p = view.phi * view.n_t.astype(np.float32) * ratio(1, n_v).astype(np.float32)
        # The token of a held-out document has no topics yet, and should draw no neighbour towards zero.
        present = (n_v > 0).astype(np.float32)
        degree = graph.degree if n_v.all() else graph.total(present)
        if not self._by_tokens:
            return self.addend(p, graph.total(p), degree) * present
        addend = self.addend(p, graph.total(p * graph.voice), graph.total(present * graph.voice))
        return addend * n_v / np.maximum(degree, graph.unit)
