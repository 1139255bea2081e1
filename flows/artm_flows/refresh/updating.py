"""Updating a model that is kept somewhere, and writing the results that go with it."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from artm_engine.errors import NoDocumentsError, SettingsError
from artm_flows.experiment import Experiment
from artm_flows.home import state_folder
from artm_flows.report import Report
from artm_flows.runner import tracked

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]


def update(
    reference: PathLike | None, source: PathLike | Experiment, /, *, track: bool = True, **settings: Any
) -> Report:
    """Teach a model the new documents in a data file or folder, or in the input of an experiment file.

    `reference` is a folder, an MLflow run or a name in the registry, which then gets a new version.
    With None, the experiment's `from_model` or `register_as` names the model.
    """
    if reference is not None:
        folder = Path(reference).expanduser()
        settings["from_model"] = str(folder.resolve() if folder.exists() else reference)
    experiment = Experiment.load(source, **settings)
    check(experiment)
    if track:
        report: Report = tracked("artm_flows.refresh.flow:update_flow", experiment)
        return report
    experiment.require_unregistered()
    from artm_flows import job
    from artm_flows.inference import open_model

    model = open_model(str(experiment.refreshing.from_model))
    with scratch_folder() as batches:
        read(experiment, model, batches)
        learn(experiment, model, batches)
        return job.finish_update(experiment, model, batches, job.Tracker(), experiment.refreshing.from_model)


def check(experiment: Experiment) -> None:
    from artm_flows import job

    experiment.require_fixed()
    if not (experiment.refreshing.from_model or experiment.register_as):
        raise SettingsError("there is no model to update: give MODEL, or set from_model or register_as")
    job.check_destination(experiment)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=state_folder("runs"), ignore_cleanup_errors=True) as scratch:
        yield Path(scratch, "batches")


def read(experiment: Experiment, model: "ARTM", batches: Path) -> None:
    """As the model was trained. Its stored settings are never taken for the user's own, so run no code."""
    from artm_engine import Corpus
    from artm_engine.budget import limited
    from artm_engine.models.updates.row_numbers import without_row_numbers
    from artm_engine.text.metadata import DocumentTable

    log.info(f"Reading {experiment.input}")
    model.n_jobs, model.device = experiment.model.n_jobs, experiment.model.device
    model.memory_budget = experiment.model.memory_budget or model.memory_budget
    reading = experiment.reading.model_dump(exclude_defaults=True)
    reading.setdefault("split_into", model.encoder_.read_settings.split_into)
    with limited(model.memory_budget, state_folder("cache")):
        try:
            corpus = model.encoder_.read(
                experiment.input, entities=experiment.preprocessing.entities, **reading
            )
        except NoDocumentsError as error:
            corpus = Corpus([], model.encoder_, DocumentTable().frame)
            corpus.notes.append(f"Nothing was read: {error}.")
        # Here, so that the index too keeps the earlier documents of those numbers.
        without_row_numbers(corpus, model.fitted_.memory).save(batches)


def learn(experiment: Experiment, model: "ARTM", batches: Path) -> None:
    from artm_engine import Corpus
    from artm_flows import steps

    log.info("Training on the new documents")
    model.update(Corpus.open(batches), on_pass=steps.log_pass, **experiment.refreshing.of_update())
