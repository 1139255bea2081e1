"""A run's first steps, from the input to batches. They need no model, and so import none."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from threading import Event
from typing import ParamSpec, Protocol, TypeVar, cast

from artm_engine.budget import limited
from artm_engine.corpus import build
from artm_flows.experiment import Experiment
from artm_flows.home import state_folder

P = ParamSpec("P")
R = TypeVar("R")


class Orchestrator(Protocol):
    def __call__(self, step: Callable[P, R], /) -> Callable[P, R]:
        """Wrap a step, for instance in a Prefect task."""


def directly(step: Callable[P, R], /) -> Callable[P, R]:
    return step


def budgeted(step: Callable[P, R]) -> Callable[P, R]:
    """A step keeps to its experiment's budget. Its working files go in the home, as /tmp may be memory."""

    @wraps(step)
    def within(*arguments: P.args, **keywords: P.kwargs) -> R:
        experiment = cast(Experiment, arguments[0] if arguments else keywords["experiment"])
        with limited(experiment.model.memory_budget, state_folder("cache")):
            return step(*arguments, **keywords)

    return within


@budgeted
def preprocess(experiment: Experiment) -> Path:
    return build.preprocess(
        experiment.input, experiment.reading, experiment.preprocessing, state_folder("cache")
    )


@budgeted
def batch(experiment: Experiment, tokens: Path, on_reuse: Callable[[], None]) -> Path:
    return build.make_batches(tokens, experiment.preprocessing, state_folder("cache"), on_hit=on_reuse)


def prepare(experiment: Experiment, step: Orchestrator = directly) -> tuple[Path, bool]:
    """The input's batches, and whether an earlier run made them."""
    reused = Event()
    batches = step(batch)(experiment, step(preprocess)(experiment), reused.set)
    return batches, reused.is_set()
