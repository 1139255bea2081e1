"""A fit, finished or not: what `ARTM` holds, and what is saved as a model or a checkpoint."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.updates.memory import Memory
from artm_engine.em.cuda.limits import refuse
from artm_engine.em.device import CardWorkers
from artm_engine.em.gibbs.inference import sample_theta
from artm_engine.em.hooks import Regularization
from artm_engine.em.inference import Inference, gathered, infer
from artm_engine.em.loop import Loop
from artm_engine.em.read_out import read_out
from artm_engine.em.remote.crew import current_cluster
from artm_engine.em.remote.inference import infer_on
from artm_engine.em.remote.needs import obstacle
from artm_engine.em.state import State
from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError
from artm_engine.models.edits.bans import zero_banned
from artm_engine.models.fitting.resolved import Resolved
from artm_engine.models.inference_key import InferenceKey
from artm_engine.models.names.roster import Roster
from artm_engine.regularizers import Regularizer
from artm_engine.regularizers.catalogue import build
from artm_engine.scores.perplexity import HeldOut
from artm_engine.scores.summary import by_modality

Scores = dict[str, float]

_last_inference: ContextVar[dict[InferenceKey, Inference] | None] = ContextVar("last_inference", default=None)


@contextmanager
def inference_shared() -> Iterator[None]:
    """Within, the Θ that a fit is scored by also serves whoever next asks for it, even of the saved model."""
    token = _last_inference.set({})
    try:
        yield
    finally:
        _last_inference.reset(token)


@dataclass(eq=False)
class Progress:
    """The story of the training so far."""

    history: list[Scores] = field(default_factory=list)
    scores: Scores = field(default_factory=dict)
    topic_scores: dict[str, list[float]] = field(default_factory=dict)
    converged: bool = False
    last_pass: int | None = None
    """Set once the held-out documents have joined the others: the pass at which training ends."""
    job: str = ""
    """A hash of the data and settings, by which a checkpoint is recognised."""
    theta_owner: str = ""
    """Names the documents, and how they were cut or weighted, that the kept Θ or assignments belong to."""
    theta_shares: int = 0
    """If a cluster's workers hold that Θ: into how many shares the documents are cut."""
    topic_count: dict[str, Any] = field(default_factory=dict)
    """If the number of topics was chosen: `models.counting.choice.Choice`, as plain values."""
    changes: dict[str, Any] = field(default_factory=dict)
    """After an update, or a refit that took over ids: `models.changes.Changes`, as plain values."""
    facts: dict[str, Any] = field(default_factory=dict)
    """Plain values that extensions keep, such as what they must report. An entry is replaced, not changed."""


@dataclass(eq=False)
class Fitted:
    """`settings` has nothing left open.

    A loaded model's regularizers stay descriptions until they are needed, and `training_only` lists the kinds
    that inference can do without. So a model opens without the code of a user's own Φ regularizer.
    """

    settings: Resolved
    encoder: Encoder
    state: State
    progress: Progress
    training_only: list[str]
    roster: Roster
    read_out: State | None = None
    memory: Memory = field(default_factory=Memory)
    loop: Loop | None = field(default=None, init=False)
    """While it trains: the loop, which may hold parts of the state elsewhere."""

    def collect(self) -> None:
        """Make the state whole, so that it can be saved or copied."""
        if self.loop:
            self.loop.collect()

    @property
    def delivered(self) -> State:
        """The state with the Φ that users get, which is the one to infer and score with."""
        state, settings = self.state, self.settings
        if self.read_out is None or self.read_out.updates != state.updates:
            if self.loop:
                self.loop.collect_phi()
            collapsed = settings.algorithm == "collapsed"
            phi = read_out(state, self.encoder.vocabulary, collapsed, settings.distinctness)
            if "phi_tilt" in state.learned:
                from artm_engine.models.supervision.tilt import with_tilt

                phi = with_tilt(phi, state, self.encoder.vocabulary)
            phi = zero_banned(phi, state.width, self.encoder.vocabulary, self.roster.banned)
            self.read_out = state.with_phi(phi)
        return self.read_out

    @cached_property
    def inference_regularization(self) -> Regularization:
        return Regularization(
            self.regularizers(self.training_only), self.state.n_topics, self.state.n_background
        )

    def regularizers(self, besides: Collection[str] = ()) -> list[Regularizer]:
        """Ready to run, but for the kinds `besides`."""
        regularizers: list[Regularizer] = []
        for each in self.settings.regularizers:
            kind = each["kind"] if isinstance(each, dict) else each.kind
            if kind in besides:
                continue
            if isinstance(each, dict) and kind not in Regularizer.kinds:
                raise SettingsError(
                    f"this model needs the regularizer {kind!r}: "
                    "import the module that defines it, or name it as a plug-in"
                )
            regularizers.append(build(each).among(self.roster.ids))
        return regularizers

    def infer(self, corpus: Corpus, workers: Workers) -> Inference:
        if (kept := _last_inference.get()) is None:
            return self._infer(corpus, workers)
        key = InferenceKey.of(self, corpus, workers)
        inference = next((own for earlier, own in list(kept.items()) if earlier.matches(key)), None)
        if inference is None:
            kept.clear()
            inference = kept[key] = self._infer(corpus, workers)
        return inference

    def infer_bags(self, corpus: Corpus, workers: Workers) -> Inference:
        """For counts that have lost the order of their words: a model that needs it goes by Φ alone."""
        if not (regularization := self.inference_regularization).needs_order:
            return self.infer(corpus, workers)
        n_passes = self.settings.inference_passes
        return infer(self.delivered, regularization.for_bags(), corpus, n_passes, workers)

    def _infer(self, corpus: Corpus, workers: Workers) -> Inference:
        n_passes = self.settings.inference_passes
        on_card = isinstance(workers, CardWorkers)
        if self.settings.algorithm == "gibbs":
            if on_card:
                refuse("algorithm=gibbs")
            return sample_theta(self.delivered, corpus, n_passes, self.settings.random_state)
        state, regularization = self.delivered, self.inference_regularization
        if (cluster := current_cluster()) and not on_card and not obstacle(regularization.regularizers):
            pieces = infer_on(cluster, state, regularization, corpus, n_passes)
            return gathered(pieces, len(corpus), state.width)
        return infer(state, regularization, corpus, n_passes, workers)

    def held_out_scores(self, held_out: HeldOut, workers: Workers) -> Scores:
        n_passes = self.settings.inference_passes
        theta = self.infer(held_out.given, workers).theta if self.settings.algorithm == "gibbs" else None
        values = held_out.perplexities(
            self.delivered, self.inference_regularization, n_passes, workers, theta
        )
        scores = by_modality("heldout_perplexity", values, self.encoder.vocabulary)
        return scores | {"heldout_unknown_share": held_out.unknown_share}
