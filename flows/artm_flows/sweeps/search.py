"""Trials side by side, until the budget is spent."""

import time
import warnings
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice

from optuna.exceptions import ExperimentalWarning

from artm_engine.em.merging import one_thread
from artm_flows.sweeps.front import missing_default
from artm_flows.sweeps.proposals import Proposer
from artm_flows.sweeps.settings import SweepSettings
from artm_flows.sweeps.stopping import Stopping
from artm_flows.sweeps.study import Study
from artm_flows.sweeps.trainer import Trainer
from artm_flows.sweeps.trial import Trial


@contextmanager
def trial_threads(trainer: Trainer, n_trials: int) -> Iterator[Executor]:
    """On leaving, as after Ctrl-C, the trials under way end with their pass."""
    # The limit and the filters are the process's: a trial that lifted its own would lift the others' too.
    with one_thread(), warnings.catch_warnings(), ThreadPoolExecutor(n_trials, "artm-trial") as threads:
        warnings.simplefilter("ignore", ExperimentalWarning)
        try:
            yield threads
        except BaseException:
            trainer.cancelled.set()
            threads.shutdown(cancel_futures=True)
            raise


def search(
    study: Study, propose: Proposer, trainer: Trainer, threads: Executor, budget: SweepSettings
) -> Iterator[Trial]:
    """Add trials to the study in the order of their numbers, and yield each.

    Trial n knows the trials up to n − `parallel_trials`, however soon the others end. So the result depends
    neither on the number of cores nor on interruptions.
    """
    done, ahead = study.trials, budget.parallel_trials
    origin = time.monotonic() - (done[-1].searched_seconds if done else 0)

    def time_spent() -> float:
        return (time.monotonic() - origin) / 60 / budget.minutes if budget.minutes else 0

    def run(trial: Trial, known: list[Trial]) -> Trial | None:
        stopping = Stopping(propose.criteria, known if budget.early_stopping else [], trial.refining)
        return trainer.run(trial, stopping) if time_spent() < 1 or not trial.number else None

    def submitted() -> Iterator[Future[Trial | None]]:
        taken = [trial.point for trial in done]
        for number in range(len(done), budget.most_trials):
            known, spent = done[: max(0, number + 1 - ahead)], max(number / budget.most_trials, time_spent())
            if not (trial := propose(number, known, spent, taken)):
                return
            taken.append(trial.point)
            yield threads.submit(run, trial, known)

    def add(trial: Trial) -> None:
        trial.searched_seconds = time.monotonic() - origin
        study.add(trial)

    futures = submitted()
    waiting = deque(islice(futures, ahead))
    while waiting and (trial := waiting.popleft().result()):
        add(trial)
        waiting.extend(islice(futures, 1))
        yield trial
    # It has been fitted already. Without it, a short search could recommend something worse.
    if n_topics := missing_default(done, propose.criteria):
        default = Trial(number=len(done), params={}, settings=propose.space.default(n_topics))
        add(trainer.run(default, lambda *_: False))
        yield default
