"""A sweep's trials as an Optuna study, from which it resumes and which optuna-dashboard shows."""

import hashlib
import json
import marshal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from importlib.metadata import version
from inspect import isfunction
from types import CodeType

import optuna
from filelock import FileLock, Timeout
from optuna.trial import TrialState
from sqlalchemy.exc import SQLAlchemyError

from artm_engine import Corpus
from artm_engine.errors import StorageError
from artm_engine.regularizers import Regularizer
from artm_engine.schema import validate
from artm_engine.scores import Score
from artm_flows import DISTRIBUTION
from artm_flows.errors import one_line
from artm_flows.experiment import Experiment
from artm_flows.home import state_folder
from artm_flows.plugins import plugin_code
from artm_flows.sweeps.criteria import Criteria
from artm_flows.sweeps.space import Space
from artm_flows.sweeps.storage import open_storage
from artm_flows.sweeps.trial import Trial

STATES = {"complete": TrialState.COMPLETE, "stopped": TrialState.PRUNED, "failed": TrialState.FAIL}
# A study can go on with other values of these, since they change the meaning of no recorded trial.
_BUDGET = {"trials", "minutes", "finalists", "finalist_seeds", "parallel_trials"}


class Study:
    """Only finished trials are stored, so a kill leaves none marked as running."""

    def __init__(self, stored: optuna.Study, space: Space, criteria: Criteria) -> None:
        self.stored, self._space, self._criteria = stored, space, criteria
        self.trials = [validate(Trial, each.system_attrs["artm"]) for each in stored.get_trials(False)]

    def add(self, trial: Trial) -> None:
        space, complete = self._space, trial.state == "complete"
        drawn = {name: value for name, value in trial.point.items() if name in space.ranges}
        scores = trial.last.scores if trial.standings else {}
        stored = optuna.trial.create_trial(
            state=STATES[trial.state],
            values=[scores[name] for name in self._criteria.signs] if complete else None,
            params={name: space.encoded(value) for name, value in drawn.items()},
            distributions={name: space.distributions[name] for name in drawn},
            constraints=self._criteria.excesses(trial.last) if complete else None,
            user_attrs={"passes": len(trial.curve), **({"error": trial.error} if trial.error else {})},
            system_attrs={"artm": asdict(trial)},
        )
        stored.datetime_start = datetime.fromtimestamp(trial.started)
        stored.datetime_complete = datetime.fromtimestamp(trial.started + trial.seconds)
        self.stored.add_trial(stored)
        self.trials.append(trial)


@contextmanager
def open_study(experiment: Experiment, corpus: Corpus, space: Space, criteria: Criteria) -> Iterator[Study]:
    """The study is named by a hash of all that decides its trials, so other data or ranges get a new one."""
    key = _key(experiment, corpus, space, criteria)
    lock, verbosity = FileLock(state_folder("locks") / f"{key}.lock"), optuna.logging.get_verbosity()
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise StorageError("the same sweep is running in another process; wait for it, or stop it") from None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        stored = optuna.create_study(
            storage=open_storage(),
            study_name=f"{experiment.dataset}-{key[:16]}",
            directions=["maximize" if sign > 0 else "minimize" for sign in criteria.signs.values()],
            load_if_exists=True,
        )
        yield Study(stored, space, criteria)
    except (SQLAlchemyError, optuna.exceptions.StorageInternalError) as error:
        cause = one_line(getattr(error.__cause__ or error, "orig", None) or error)
        raise StorageError(f"the studies in {state_folder('optuna')} cannot be used: {cause:.300}") from None
    finally:
        optuna.logging.set_verbosity(verbosity)
        lock.release()


def _key(experiment: Experiment, corpus: Corpus, space: Space, criteria: Criteria) -> str:
    references = [getattr(score, "reference", None) for score in criteria.scores]
    job = [
        version(DISTRIBUTION),
        corpus.key,
        [corpus.encoder.read(path).key for path in references if path],
        space.base | {"n_jobs": None, "memory_budget": None},
        space.searched,
        experiment.model_dump(mode="json", include={"holdout", "holdout_by", "holdout_latest"}),
        experiment.sweep.model_dump(mode="json", exclude=_BUDGET),
    ]
    code = plugin_code(experiment.plugins)
    text = json.dumps(job, sort_keys=True, default=str)
    return hashlib.sha256(text.encode() + code + _own_code(text.lower())).hexdigest()[:32]


def _own_code(job: str) -> bytes:
    """The methods of the user's classes that the job names. In a notebook they have no file to hash."""
    kinds = (*sorted(Regularizer.kinds.items()), *sorted(Score.kinds.items()))
    classes = (each for kind, each in kinds if kind in job)
    own = (base for each in classes for base in each.__mro__ if _is_users(base))
    codes = (method.__code__ for base in own for method in vars(base).values() if isfunction(method))
    return b"".join(map(_instructions, codes))


def _is_users(base: type) -> bool:
    return base.__module__.partition(".")[0] not in ("artm_engine", "pydantic", "builtins")


def _instructions(code: CodeType) -> bytes:
    """Without the file and the line, which change when a cell is run again."""
    # Later versions of the format depend on reference counts.
    constants = (_instructions(c) if isinstance(c, CodeType) else marshal.dumps(c, 2) for c in code.co_consts)
    return b"".join([code.co_code, " ".join(code.co_names).encode(), *constants])
