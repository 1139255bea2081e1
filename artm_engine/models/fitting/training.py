"""A fit from start to end: passes, scores, held-out documents and checkpoints."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.cluster_start import Once, always
from artm_engine.em.device import on_device
from artm_engine.em.gibbs.sampler import Sampler
from artm_engine.em.initialisation import admit_words
from artm_engine.em.loop import Loop, Pass
from artm_engine.em.remote.crew import current_cluster
from artm_engine.em.workers import Workers
from artm_engine.errors import ClusterError, SettingsError
from artm_engine.models import saving
from artm_engine.models.counting.choice import bounds, choose
from artm_engine.models.extensions import conclude, extension_scores, never_held_out, prepared
from artm_engine.models.fitted import Fitted, Progress, Scores
from artm_engine.models.fitting.beginning import decide, first_fit, weighting_of, with_settings
from artm_engine.models.fitting.checkpoint import Checkpoint
from artm_engine.models.fitting.gpu_options import SHORT_TEXTS_NOTE, check_device
from artm_engine.models.fitting.holdout import Holdout, check_holdout, hold_out
from artm_engine.models.fitting.loops import check_distributable, make_loop, running
from artm_engine.models.fitting.resolved import Resolved
from artm_engine.models.fitting.scoring import check_scores, keep_final_scores, measure_fit, pass_scores
from artm_engine.models.settings import ModelSettings
from artm_engine.scores.perplexity import HeldOut
from artm_engine.scores.summary import Measured, by_modality

# Once the held-out documents join, training goes on for this share of the passes that it has taken.
FINISHING_SHARE = 0.15
MIN_FINISHING_PASSES = 5


@dataclass
class Training:
    given: ModelSettings
    corpus: Corpus
    workers: Workers
    on_pass: Callable[[Scores], object] | None = None
    checkpoint: Path | None = None
    once: Once = always
    """Lets fits on one corpus, with no holdout, share their starts."""
    distributed: bool = False
    """Whether to refuse a model that the cluster in use cannot train, and not to train it here."""

    def __post_init__(self) -> None:
        check_device(self.given, self.corpus.encoder)
        self.workers = on_device(self.workers, self.given.device)
        self.corpus = prepared(self.given, self.corpus)
        self._checkpoint = Checkpoint(self.checkpoint, self.given)
        self._last_measured: Measured | None = None

    def fit(self, holdout: Holdout) -> Fitted:
        """Train from the start, or from the checkpoint. Held-out documents are scored, then learned from."""
        holdout = check_holdout(holdout, len(self.corpus))
        job = self._checkpoint.job(self.corpus, holdout)
        fitted = self._checkpoint.recover(job)
        settings = decide(self.given, self.corpus, fitted)
        self._check(settings)
        needed = never_held_out(settings, self.corpus)
        training, held_out = hold_out(self.corpus, holdout, settings.random_state, needed)
        fitted = with_settings(fitted, settings) if fitted else self._begin(settings, training)
        state, progress = fitted.state, fitted.progress
        progress.job = job
        if progress.last_pass is None:
            self._advance(fitted, training, fitted.settings.max_passes, held_out)
            if held_out:
                conclude(fitted, training, self.workers)
                progress.scores = fitted.held_out_scores(held_out, self.workers)
                progress.scores |= extension_scores(fitted, held_out.whole, self.workers)
                progress.last_pass = state.passes + max(
                    MIN_FINISHING_PASSES, round(FINISHING_SHARE * state.passes)
                )
                admit_words(state, self.corpus)
        if progress.last_pass is not None:
            self._advance(fitted, self.corpus, progress.last_pass, None)
        return self._finish(fitted, thorough=bool(holdout))

    def start(self) -> Fitted:
        """The fit before its first pass. With `passes`, it gives the state that `fit(holdout=0)` does."""
        return self._begin(decide(self.given, self.corpus), self.corpus)

    def adopt(self, earlier: Fitted) -> Fitted:
        """A copy of a fit, to go on with these settings, which would have led to the same state."""
        earlier.collect()
        copied = replace(earlier, state=earlier.state.copy(), progress=_carried_on(earlier.progress))
        return with_settings(copied, decide(self.given, self.corpus, earlier))

    def passes(self, fitted: Fitted) -> Iterator[Scores]:
        """Advance until convergence or `max_passes`, yielding each pass's row once it is in the history."""
        loop = make_loop(fitted, self.corpus, self.workers)
        fitted.progress.converged = loop.converged(fitted.settings.tol)

        def rows() -> Iterator[Scores]:
            with running(fitted, loop):
                yield from self._passes(fitted, loop, fitted.settings.max_passes)

        return rows()

    def resume(self, earlier: Fitted, passes: int | None) -> Fitted:
        """Go on, with the current settings, for `passes` more or up to `max_passes` in all."""
        if added := self.corpus.vocabulary.modalities.keys() - earlier.encoder.vocabulary.modalities.keys():
            raise SettingsError(
                f"the column '{min(added)}' cannot join a fit that is resumed; fit again instead"
            )
        settings = decide(self.given, self.corpus, earlier)
        self._check(settings)
        state = earlier.state
        if (settings.n_topics, settings.n_background) != (state.n_topics, state.n_background):
            raise SettingsError("the number of topics cannot change when a fit is resumed; fit again instead")
        if (settings.levels or [])[:-1] != list(map(len, earlier.roster.upper)):
            raise SettingsError("levels cannot change when a fit is resumed; fit again instead")
        if passes is None and state.passes >= settings.max_passes:
            raise SettingsError(
                f"the model has had {state.passes} passes already: give `passes`, or raise max_passes"
            )
        fitted = with_settings(earlier, settings)
        fitted.progress = _carried_on(earlier.progress)
        weighting = weighting_of(settings, self.corpus)
        if weighting != state.weighting or not np.array_equal(state.n_w, self.corpus.word_counts):
            state.weighting = weighting
            admit_words(state, self.corpus)
        if saving.describe(settings)["regularizers"] != saving.describe(earlier.settings)["regularizers"]:
            state.losses = []
        self._advance(
            fitted, self.corpus, settings.max_passes if passes is None else state.passes + passes, None
        )
        return self._finish(fitted, thorough=False)

    def _check(self, settings: Resolved) -> None:
        check_scores(settings.scores, self.corpus)
        check_device(settings)
        if self.distributed:
            check_distributable(settings)

    def _begin(self, settings: Resolved, training: Corpus) -> Fitted:
        if self.given.n_topics != "auto":
            return self._start(settings, training)
        seed = settings.random_state
        choice = choose(training, *bounds(self.given), seed, self.workers)
        chosen = replace(self.given, n_topics=choice.number, random_state=seed)
        fitted = self._start(decide(chosen, self.corpus), training)
        fitted.progress.topic_count = asdict(choice)
        return fitted

    def _start(self, settings: Resolved, corpus: Corpus) -> Fitted:
        fitted = first_fit(settings, corpus, self.workers, self.once)
        if settings.device == "cuda" and settings.recipe != self.given.recipe:
            fitted.progress.facts["recipe_note"] = SHORT_TEXTS_NOTE
        return fitted

    def _advance(self, fitted: Fitted, corpus: Corpus, last_pass: int, held_out: HeldOut | None) -> None:
        if _ended(fitted, last_pass):
            return
        loop = make_loop(fitted, corpus, self.workers, cluster := current_cluster())
        if cluster:
            # A scheduler can be lost at any moment, and the start may have taken long.
            self._checkpoint.make_due()
        with running(fitted, loop):
            self._score_passes(fitted, loop, corpus, last_pass, held_out)

    def _score_passes(
        self, fitted: Fitted, loop: Loop | Sampler, corpus: Corpus, last_pass: int, held_out: HeldOut | None
    ) -> None:
        for row in self._passes(fitted, loop, last_pass):
            ended = _ended(fitted, last_pass)
            due = self._scores_are_due(fitted.state.passes, ended, held_out)
            if due and ended and not held_out:
                # The fit's very last pass, whose scores are also the final ones.
                self._last_measured = measure_fit(fitted, corpus, self.workers, fitted.settings.scores)
                row |= self._last_measured.overall
            elif due:
                row |= pass_scores(fitted, corpus, self.workers)
                row |= fitted.held_out_scores(held_out, self.workers) if held_out else {}
            self._report(fitted, row)

    def _passes(self, fitted: Fitted, loop: Loop | Sampler, last_pass: int) -> Iterator[Scores]:
        progress = fitted.progress
        while not _ended(fitted, last_pass):
            progress.history.append(self._row(fitted, loop.advance()))
            if progress.last_pass is None:
                progress.converged = loop.converged(fitted.settings.tol)
            yield progress.history[-1]

    def _row(self, fitted: Fitted, seen: Pass) -> Scores:
        return {
            "pass": fitted.state.passes,
            **by_modality("perplexity", seen.perplexity, self.corpus.vocabulary),
            "sparsity_theta": seen.theta_sparsity,
            "wiped_documents": seen.wiped_documents,
        }

    def _scores_are_due(self, passes: int, ended: bool, held_out: HeldOut | None) -> bool:
        if self.given.score_every:
            return ended or passes % self.given.score_every == 0
        # Passes 1 to 8, then four in every doubling: scoring stays a small part of a long fit.
        watched = held_out or self.on_pass
        return bool(watched) and (ended or passes % (1 << max(0, passes.bit_length() - 3)) == 0)

    def _report(self, fitted: Fitted, row: Scores) -> None:
        try:
            if self.on_pass:
                self.on_pass(dict(row))
        except BaseException:
            with suppress(ClusterError):
                fitted.collect()
                self._checkpoint.save(fitted)
            raise
        if self._checkpoint.is_due():
            fitted.collect()
            self._checkpoint.save(fitted)

    def _finish(self, fitted: Fitted, thorough: bool) -> Fitted:
        fitted.memory = self.corpus.memory
        before = fitted.read_out
        conclude(fitted, self.corpus, self.workers)
        # An extension may have changed the delivered Φ since the last pass was scored.
        measured, self._last_measured = self._last_measured if fitted.read_out is before else None, None
        keep_final_scores(fitted, self.corpus, self.workers, thorough or bool(self.on_pass), measured)
        self._checkpoint.save(fitted)
        return fitted


def _carried_on(progress: Progress) -> Progress:
    history = [dict(row) for row in progress.history]
    return Progress(
        history,
        theta_owner=progress.theta_owner,
        theta_shares=progress.theta_shares,
        topic_count=progress.topic_count,
        facts=dict(progress.facts),
    )


def _ended(fitted: Fitted, last_pass: int) -> bool:
    """The passes that follow the held-out documents' joining all run, converged or not."""
    progress = fitted.progress
    return fitted.state.passes >= last_pass or (progress.converged and progress.last_pass is None)
