"""Trials on a cluster: each runs whole on one worker, so any model can be searched."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from artm_engine import Corpus
from artm_engine.corpus.batch import Batch
from artm_engine.em.remote.crew import Cluster, Crew
from artm_engine.em.remote.seats import Seats
from artm_flows.plugins import import_plugins
from artm_flows.sweeps.criteria import Criteria
from artm_flows.sweeps.space import Space
from artm_flows.sweeps.splits import Splits
from artm_flows.sweeps.trainer import Default, Hopeless, Trainer
from artm_flows.sweeps.trial import Trial
from artm_flows.sweeps.usual import Params

T = TypeVar("T")


class RemoteTrainer(Trainer):
    """Each default fit is still made once, and goes with the trials that are measured against it."""

    def __init__(
        self,
        space: Space,
        criteria: Criteria,
        splits: Splits,
        plugins: Sequence[str],
        cluster: Cluster,
        n_seats: int,
    ) -> None:
        super().__init__(space, criteria, splits, 1)
        self._cluster, self._plugins = cluster, plugins
        self._search = space, criteria, Splits(*map(_detached, vars(splits).values()))
        self._seats = Seats(self._hire, n_seats)

    def fit_default(self, settings: Params) -> Default:
        return self._seats.call(_Bench.fit_default, settings)

    def attempt(self, trial: Trial, default: Default, hopeless: Hopeless) -> Trial:
        return self._seats.call(_Bench.attempt, trial, default, hopeless)

    def _hire(self, seat: int) -> Crew:
        crew = self._cluster.crew(_Bench, [seat])
        crew.call(_Bench.import_plugins, {seat: (self._plugins,)})
        crew.call(_Bench.take, {seat: self._search})
        return crew


class _Bench:
    """What stays on a worker: the splits, and the starts and passes that its trials share."""

    def __init__(self, n_threads: int) -> None:
        self._n_threads = n_threads

    def import_plugins(self, plugins: Sequence[str]) -> None:
        import_plugins(plugins)

    def take(self, space: Space, criteria: Criteria, splits: Splits) -> None:
        self._trainer = Trainer(space, criteria, splits, self._n_threads)

    def fit_default(self, settings: Params) -> Default:
        return self._trainer.fit_default(settings)

    def attempt(self, trial: Trial, default: Default, hopeless: Hopeless) -> Trial:
        return self._trainer.attempt(trial, default, hopeless)


def _detached(corpus: Corpus) -> Corpus:
    """The same documents, with no tie to this machine's files."""
    batches: list[Batch] = list(corpus.batches)
    return Corpus(batches, corpus.encoder, partial(_same, corpus.documents), key=corpus.key)


def _same(value: T) -> T:
    return value
