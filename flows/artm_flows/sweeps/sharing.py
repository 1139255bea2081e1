"""The work that trials have in common, done once."""

import json
from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

from artm_engine.em.loop import WINDOW
from artm_engine.models.fitted import Fitted
from artm_engine.models.saving import describe
from artm_engine.models.settings import ModelSettings

T = TypeVar("T")

EVERY = 5
# Of checkpoints, and again of starts.
MOST_FORKS, MOST_BYTES = 256, 2**30
# These change when a fit ends or how it is read, and no pass before that.
_AFTERWARDS = (
    "distinctness",
    "max_passes",
    "tol",
    "inference_passes",
    "scores",
    "score_every",
    "n_jobs",
    "memory_budget",
)


class Once:
    """Computes each key's value one time. A thread that wants it meanwhile waits.

    A range of modality weights gives each trial its own start, so the arrays longest unused are dropped.
    """

    def __init__(self) -> None:
        self._locks: dict[Hashable, Lock] = {}
        self._values: dict[Hashable, Any] = {}
        self._bytes: OrderedDict[Hashable, int] = OrderedDict()
        self._dropping = Lock()

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._locks.setdefault(key, Lock()):
            value: T = self._values.get(key) or compute()
            with self._dropping:
                self._values[key] = value
                if isinstance(value, tuple):
                    self._bytes[key] = sum(getattr(part, "nbytes", 0) for part in value)
                    self._bytes.move_to_end(key)
                while len(self._bytes) > 1 and sum(self._bytes.values()) > MOST_BYTES:
                    del self._values[self._bytes.popitem(last=False)[0]]
            return value


class Forks:
    """Checkpoints of the passes before a fit's first late regularizer, for every fit that begins alike."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[str, int], Fitted] = OrderedDict()
        self._lock = Lock()

    def find(self, resolved: ModelSettings) -> Fitted | None:
        """The furthest one from which a fit with these settings can go on. It is not to be changed."""
        beginning, last = _beginning(resolved), fork_pass(resolved)
        with self._lock:
            if not (keys := [key for key in self._kept if key[0] == beginning and key[1] <= last]):
                return None
            self._kept.move_to_end(max(keys))
            return self._kept[max(keys)]

    def offer(self, fitted: Fitted, copy: Callable[[Fitted], Fitted]) -> None:
        """Keep a copy of a fit after a pass, if others may go on from there."""
        passes, last = fitted.state.passes, fork_pass(fitted.settings)
        if passes > last or (passes % EVERY and passes < last):
            return
        with self._lock:
            self._kept[_beginning(fitted.settings), passes] = copy(fitted)
            while len(self._kept) > MOST_FORKS or sum(map(_size, self._kept.values())) > MOST_BYTES:
                self._kept.popitem(last=False)


def fork_pass(resolved: ModelSettings) -> int:
    """The passes before the first late regularizer; with none, those before a fit can converge."""
    if resolved.levels:
        # The upper levels have had the late regularizers before the first pass.
        return 0
    starts = [each.start for each in resolved.regularizers or () if each.start]
    return int(min(min(starts, default=2 * WINDOW), (resolved.max_passes or 1) - 1))


def _beginning(resolved: ModelSettings) -> str:
    values: dict[str, Any] = describe(resolved) | dict.fromkeys(_AFTERWARDS)
    values["regularizers"] = [each for each in values["regularizers"] if not each["start"]]
    return json.dumps(values, sort_keys=True)


def _size(fitted: Fitted) -> int:
    return sum(matrix.nbytes for matrix in (fitted.state.phi, fitted.state.n_wt, *fitted.state.thetas))
