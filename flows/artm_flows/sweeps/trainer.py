"""Running trials, and the default fits that they are measured against."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

import numpy as np

from artm_engine.em.device import on_device
from artm_engine.em.workers import Workers
from artm_engine.errors import ClusterError
from artm_engine.models.fitted import Fitted
from artm_engine.models.fitting.recipes import RECIPES, resolve
from artm_engine.models.fitting.training import Training
from artm_engine.models.settings import ModelSettings
from artm_engine.schema import validate
from artm_flows.errors import one_line
from artm_flows.sweeps.criteria import Criteria
from artm_flows.sweeps.judge import Judge, public
from artm_flows.sweeps.sharing import Forks, Once, fork_pass
from artm_flows.sweeps.space import Space
from artm_flows.sweeps.splits import Splits
from artm_flows.sweeps.trial import Scores, Standing, Trial
from artm_flows.sweeps.usual import Params

# Passes after the trajectory's last change: until the first check, and at least until the end.
FIRST_EFFECT, SETTLING = 4, 15
# The first check also waits for this share of the passes, and no check comes after the last share.
FIRST_SHARE, LAST_SHARE = 0.2, 0.8

Hopeless = Callable[[int, Standing], bool]


class Cancelled(BaseException):
    """The sweep is ending, and the trial is not to be recorded."""


@dataclass(frozen=True)
class Default:
    """The default fit with some number of topics."""

    scores: Scores
    test: Scores
    curve: list[Scores]

    def after(self, passes: int) -> Scores:
        rows = [row for row in self.curve if row.keys() >= public(self.scores).keys()]
        return {
            name: float(np.interp(passes, [row["pass"] for row in rows], [row[name] for row in rows]))
            for name in public(self.scores)
        }


class Trainer:
    """Its methods may be called from several threads, each of which uses `n_threads`."""

    def __init__(self, space: Space, criteria: Criteria, splits: Splits, n_threads: int) -> None:
        self.cancelled = Event()
        self._space, self._criteria, self._corpus, self._n_threads = (
            space,
            criteria,
            splits.training,
            n_threads,
        )
        self._validation = Judge(splits.validation, splits.training, criteria.scores)
        self._test = Judge(splits.test, splits.training, criteria.scores)
        self._once, self._forks = Once(), Forks()

    def default(self, n_topics: int, seed: int) -> Default:
        settings = self._space.default(n_topics) | {"random_state": seed}
        return self._once((Default, n_topics, seed), lambda: self.fit_default(settings))

    def run(self, trial: Trial, hopeless: Hopeless) -> Trial:
        """Fill in the trial. One with no `params` is the default fit, whose failure is the sweep's."""
        trial.started = time.time()
        try:
            default = self.default(trial.n_topics, trial.settings["random_state"])
            trial.default = public(default.scores)
            if trial.params:
                vars(trial).update(vars(self.attempt(trial, default, hopeless)))
            else:
                trial.standings = [Standing(trial.default, trial.default)]
                trial.state, trial.test, trial.curve = "complete", default.test, default.curve
        except Exception as error:
            if not trial.params or isinstance(error, ClusterError):
                raise
            trial.state, trial.error = "failed", one_line(error)[:400]
        trial.seconds = time.time() - trial.started
        return trial

    def attempt(self, trial: Trial, default: Default, hopeless: Hopeless) -> Trial:
        """A trial that fails keeps what it had reached."""
        try:
            self._try(trial, default, hopeless)
        except Exception as error:
            trial.state, trial.error = "failed", one_line(error)[:400]
        return trial

    def fit_default(self, settings: Params) -> Default:
        with self._workers() as workers:
            training = Training(validate(ModelSettings, settings), self._corpus, workers, once=self._once)
            fitted, curve = training.start(), []
            for row in self._passes(training, fitted):
                curve.append(row)
                if row["pass"] >= FIRST_EFFECT and fitted.state.passes.bit_count() == 1:
                    row |= public(self._validation.guarded(fitted, workers, None))
            scores = self._validation.guarded(fitted, workers, None)
            self._criteria.require(public(scores))
            curve[-1] |= public(scores)
            return Default(scores, self._test.plain(fitted, workers), curve)

    def _try(self, trial: Trial, default: Default, hopeless: Hopeless) -> None:
        given, last_change = self._bounded(trial, len(default.curve))
        resolved = resolve(given, self._corpus)
        first = max(
            max(last_change, fork_pass(resolved)) + FIRST_EFFECT,
            round(FIRST_SHARE * (n_passes := resolved.max_passes or 0)),
        )
        checks = [passes for passes in (first, 2 * first) if passes < LAST_SHARE * n_passes]
        with self._workers() as workers:
            training = Training(given, self._corpus, workers, once=self._once)
            fork = self._forks.find(resolved)
            fitted = training.adopt(fork) if fork else training.start()
            trial.shared_passes, trial.curve = fitted.state.passes, list(map(dict, fitted.progress.history))

            def stand(default_scores: Scores) -> Standing:
                scores = self._validation.guarded(fitted, workers, default.scores)
                self._criteria.require(scores)
                trial.curve[-1] |= scores
                trial.standings.append(Standing(scores, default_scores))
                return trial.last

            for row in self._passes(training, fitted):
                trial.curve.append(row)
                passes = fitted.state.passes
                if passes in checks and hopeless(checks.index(passes), stand(default.after(passes))):
                    trial.state = "stopped"
                    return
            stand(trial.default)
            trial.state, trial.test = "complete", self._test.plain(fitted, workers)

    def _workers(self) -> Workers:
        """On a GPU, each trial has a stream of its own."""
        return on_device(Workers(self._n_threads), self._space.base["device"])

    def _bounded(self, trial: Trial, default_passes: int) -> tuple[ModelSettings, int]:
        """A regularized fit may never come to rest, so it gets about the default fit's passes."""
        given = validate(ModelSettings, trial.settings)
        last_change = max((each.last_change for each in given.regularizers or ()), default=0)
        if given.max_passes is None and given.tol is None and "max_passes" not in RECIPES[given.recipe]:
            bound: dict[str, Any] = {"max_passes": max(default_passes, last_change + SETTLING), "tol": 0}
            trial.settings |= bound
            given = replace(given, **bound)
        return given, last_change

    def _passes(self, training: Training, fitted: Fitted) -> Iterator[Scores]:
        """Copies of the rows: validation scores that were added to a fit's own would pass for its scores."""
        for row in training.passes(fitted):
            if self.cancelled.is_set():
                raise Cancelled
            self._forks.offer(fitted, training.adopt)
            yield dict(row)
