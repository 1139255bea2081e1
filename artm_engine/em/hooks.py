"""What the pass loop asks of a regularizer, and what it shows one.

A regularizer has one or more of three hooks. Each is called for a whole modality or block of documents,
and answers for τ = 1; the loop applies τ, relative scaling and the choice of topics.

- `phi(view)` gives φ_wt ∂R/∂φ_wt, once for each update of Φ and modality, or a `PhiSupport`.
- `theta(view)` gives θ_td ∂R/∂θ_td, inside the document loop.
- `assignments(view)` gives ∂R/∂p_tdw, inside the document loop.

Three more serve models that have something besides Φ and Θ.

- `learn(view)` runs before each pass, with all of Θ, and keeps what it estimates in `view.state.learned`.
- `pseudo_documents(view)` gives `PseudoDocuments` or None, once for a fit. τ weighs them.
- `e_step(plain)` gives an `EStep` to use in place of the plain one, whatever τ is. A model has one at most.

A view's `memo` is the regularizer's own, for what it derives from the corpus. It lasts as long as that does
in one fit or inference.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Block
from artm_engine.em.bookkeeping.for_m_step import AS_GOOD_AS_ZERO
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError

if TYPE_CHECKING:
    from artm_engine.em.order.places import Places

LARGEST_TERM = 1e18


class PhiTerms(NamedTuple):
    """The addend by_topic_t·(constant_w + linear_w·φ_wt + square·φ_wt²), which is never held in full."""

    constant: ArrayLike = 0.0
    linear: ArrayLike = 0.0
    square: float = 0.0
    by_topic: ArrayLike = 1.0


class PhiSupport(NamedTuple):
    """In place of an addend: which entries may stay above zero, once every addend is in."""

    keep: Callable[[Floats], NDArray[np.bool_]]
    """From the regularized counts, words × the regularizer's topics, to a mask of that shape."""
    once: str | None = None
    """A name for a rule that is applied only the first time; after that, Φ's zeros are held."""


class ThetaTerms(NamedTuple):
    """The addend constant_td + linear_td·θ_td + per_count_td·n_td, which the compiled loop evaluates.

    Each part is a number, a vector over topics, or documents × topics.
    """

    constant: ArrayLike = 0.0
    linear: ArrayLike = 0.0
    per_count: ArrayLike = 0.0


@dataclass(frozen=True)
class PhiView:
    """One modality, as Φ is about to be updated. Matrices are words × topics."""

    phi: Floats
    """Φ before the update."""
    n_wt: Floats
    """The counts from the E-step."""
    topics: Floats
    """1 for each topic that the regularizer acts on, and 0 for the others."""
    modality: str
    corpus: Corpus
    sum_topics: Callable[[ArrayLike], Floats]
    """Σ_t φ_wt·x_t for each word; `phi @ x` on the fit's own threads."""
    state: State
    """The fit so far, to read and not to change."""
    workers: Workers
    memo: dict[str, Any]

    @property
    def words(self) -> slice:
        """The modality's place in the vocabulary."""
        return self.corpus.vocabulary.modalities[self.modality]

    @cached_property
    def n_t(self) -> NDArray[np.float64]:
        return np.asarray(self.n_wt.sum(axis=0, dtype=np.float64))


@dataclass(frozen=True)
class ThetaView:
    """A block of documents. Matrices are documents × topics."""

    current: Callable[[], Floats]
    n_d: Floats
    """The documents' weighted lengths."""
    n_t: NDArray[np.float64]
    """The collection's tokens in each topic, as of the last update of Φ."""
    topics: Floats
    """1 for each topic that the regularizer acts on, and 0 for the others."""
    corpus: Corpus
    rows: NDArray[np.int64]
    """The documents' places in `corpus`."""
    training: bool
    """False when Θ is inferred for a fitted model."""
    state: State
    memo: dict[str, Any]

    @property
    def theta(self) -> Floats:
        """Θ before this document pass."""
        return self.current()


@dataclass(frozen=True)
class FitView:
    """The whole fit, between two passes."""

    state: State
    corpus: Corpus
    topics: Floats
    """1 for each topic that the regularizer acts on, and 0 for the others."""
    tau: float
    updating: bool
    """Whether the corpus is only the new documents of an update, on top of stored counts."""
    workers: Workers
    memo: dict[str, Any]
    blocks: Sequence[Block]

    @cached_property
    def theta(self) -> Floats:
        """Documents × topics, in the corpus's order, for `learn`. It changes as the pass goes on."""
        return self._gathered([theta[:, : self.state.width] for theta in self.state.thetas])

    @cached_property
    def n_d(self) -> Floats:
        """The documents' weighted lengths."""
        return self._gathered([block.lengths for block in self.blocks])

    def _gathered(self, pieces: list[Floats]) -> Floats:
        if len(pieces) == 1:
            return pieces[0]
        whole = np.empty((len(self.corpus), *pieces[0].shape[1:]), np.float32)
        for block, piece in zip(self.blocks, pieces, strict=True):
            whole[block.rows] = piece
        return whole


class PseudoDocuments(NamedTuple):
    """Counts over the model's vocabulary. With a relative τ they weigh τ times the collection."""

    batch: Batch
    keep_as: str | None = None
    """If EM is to fit their Θ: its name in `state.learned`. Otherwise `adjust` sets it."""
    adjust: Callable[[Floats, Floats], None] | None = None
    """Changes their Θ in place before each count; it also gets their lengths."""
    collapsed: bool = False


@dataclass(frozen=True)
class AssignmentView:
    """Some whole documents, with one entry for each distinct word of each.

    A regularizer that reads `places` sets `needs_order`.
    """

    p: Floats
    """p_tdw, entries × topics."""
    documents: NDArray[np.int64]
    """Each entry's document, as its place in the corpus."""
    words: NDArray[np.int32]
    counts: Floats
    locate: Callable[[], "Places"]

    @property
    def places(self) -> "Places":
        """Where the entries' words stand in the text."""
        return self.locate()


class Regularizer(Protocol):
    """The part that every regularizer has, whichever hooks it adds."""

    @property
    def name(self) -> str: ...

    @property
    def relative(self) -> bool: ...

    @property
    def modalities(self) -> Sequence[str] | None: ...

    @property
    def last_change(self) -> int:
        """The first pass from which τ stays the same."""

    def tau_at(self, passes_done: int) -> float: ...

    def topic_mask(self, n_topics: int, n_background: int) -> Floats: ...


class Active(NamedTuple):
    """A regularizer's hook, as it stands on one pass."""

    call: Callable[[Any], Any]
    regularizer: Regularizer
    tau: float
    topics: Floats

    def checked(self, values: ArrayLike, *shape: int) -> Floats:
        """Part of the hook's answer, with as many axes as `shape`, to which it must broadcast."""
        array = np.array(values, np.float32, ndmin=len(shape), copy=None)
        if isinstance(values, float) and abs(values) < LARGEST_TERM:
            return array
        if array.ndim > len(shape) or any(
            n not in (1, full) for n, full in zip(array.shape, shape, strict=True)
        ):
            raise SettingsError(
                f"the regularizer {self.regularizer.name} gave an array of shape {np.shape(values)} "
                f"where {shape} is needed"
            )
        if array.size and not np.abs(array).max() < LARGEST_TERM:
            raise SettingsError(
                f"the regularizer {self.regularizer.name} gave NaN or a value past {LARGEST_TERM:g}"
            )
        return array


class Regularization:
    """A model's regularizers, bound to its topics."""

    def __init__(self, regularizers: Sequence[Regularizer], n_topics: int, n_background: int) -> None:
        self._bound = [(each, each.topic_mask(n_topics, n_background)) for each in regularizers]
        self._by_hook: dict[str, list[tuple[Regularizer, Floats]]] = {}
        self._last_active: dict[str, tuple[int, list[Active]]] = {}
        self.regularizers = regularizers
        self.last_change = max((each.last_change for each in regularizers), default=0)
        self._shape = n_topics, n_background

    @property
    def needs_order(self) -> bool:
        return any(getattr(each, "needs_order", False) for each, _ in self._bound)

    @cached_property
    def may_alternate(self) -> bool:
        return any(getattr(each, "may_alternate", False) for each, _ in self._bound)

    def for_bags(self) -> "Regularization":
        """Without the regularizers that need the order of the words."""
        others = [each for each, _ in self._bound if not getattr(each, "needs_order", False)]
        return Regularization(others, *self._shape)

    def active(self, hook: str, passes_done: int) -> Sequence[Active]:
        """This hook of each regularizer that has it, unless its τ is zero."""
        if not (bound := self._with(hook)):
            return ()
        if not (last := self._last_active.get(hook)) or last[0] != passes_done:
            each = [Active(getattr(own, hook), own, own.tau_at(passes_done), topics) for own, topics in bound]
            self._last_active[hook] = last = passes_done, [active for active in each if active.tau]
        return last[1]

    def having(self, hook: str) -> list[Callable[[Any], Any]]:
        """This hook of each regularizer that has it, whatever its τ."""
        return [getattr(each, hook) for each, _ in self._with(hook)]

    def _with(self, hook: str) -> list[tuple[Regularizer, Floats]]:
        if hook not in self._by_hook:
            # Asking a pydantic model for what it lacks is slow, and a pass asks often.
            self._by_hook[hook] = [pair for pair in self._bound if getattr(pair[0], hook, None)]
        return self._by_hook[hook]


class Memos(dict[int, dict[str, Any]]):
    """Each regularizer's `memo`."""

    def of(self, active: Active) -> dict[str, Any]:
        return self.setdefault(id(active.regularizer), {})


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> NDArray[np.float64]:
    """The quotient, and zero where the denominator is as good as zero."""
    denominator = np.asarray(denominator, np.float64)
    return np.asarray(numerator / np.where(denominator > AS_GOOD_AS_ZERO, denominator, np.inf))
