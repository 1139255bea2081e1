"""Editing a model that is kept somewhere, and writing the results that go with it."""

import logging
import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from artm_engine.errors import SettingsError, StorageError
from artm_engine.models.artm import ARTM
from artm_engine.models.edits.settings import EditSettings
from artm_engine.models.saving import MODEL
from artm_engine.schema import validate
from artm_flows import steps
from artm_flows.browsing import additions, exploring
from artm_flows.edits import tables as edited_tables
from artm_flows.edits.step import apply_edits
from artm_flows.experiment import Experiment
from artm_flows.home import state_folder
from artm_flows.inference import open_model
from artm_flows.outputs import Destination
from artm_flows.plugins import import_plugins
from artm_flows.report import Report
from artm_flows.runner import tracked

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]


def edit(reference: PathLike, source: PathLike | None = None, /, *, out: PathLike, **settings: Any) -> Report:
    """Edit a model and write a results folder, which may be the one that it came from.

    `source` is the training documents, or an experiment file that names them and may hold the edits.
    Without it, the results that need documents are left out, unless the earlier ones still hold.
    """
    out = Path(out).expanduser().resolve()
    if MODEL.holds(out):
        raise StorageError(f"{out} is a saved model; --out is the folder of results that holds one")
    experiment = None if source is None else Experiment.load(source, out=out, **settings)
    asked = experiment.editing if experiment else _edits_alone(settings)
    destination = Destination.in_folder(out, steps.RESULTS)
    destination.check()
    before = [name for name in steps.RESULTS if (out / name).exists()]
    model = open_model(reference)
    model.n_jobs = experiment.model.n_jobs if experiment else None
    model.device = experiment.model.device if experiment else "cpu"
    with tempfile.TemporaryDirectory(dir=state_folder("runs"), ignore_cleanup_errors=True) as scratch:
        results = Path(scratch, "results")
        results.mkdir()
        if experiment:
            report = _with_documents(model, experiment, str(reference), results, Path(scratch, "batches"))
        else:
            report = _without_documents(model, asked, str(reference), results)
        # INPUT is what the model was trained on, so it is older than any addition.
        report.notes.extend(additions.deliver(results, destination, since=0))
    if gone := [name for name in before if not (out / name).exists()]:
        hint = "" if experiment else " To make them anew, give the documents as INPUT."
        report.notes.append(f"Removed what no longer fits the model: {', '.join(gone)}.{hint}")
    return replace(report, out=out)


def _edits_alone(settings: dict[str, Any]) -> EditSettings:
    import_plugins(settings.get("plugins", ()))
    edits = {name: value for name, value in settings.items() if name != "plugins"}
    if others := edits.keys() - EditSettings.model_fields.keys():
        raise SettingsError(f"{min(others)} is not an edit; it goes only with the documents, as INPUT")
    asked = validate(EditSettings, edits)
    if not asked.given():
        raise SettingsError("there is nothing to do: give an edit, such as --rename 3=Sport, or INPUT")
    return asked


def _results_of(reference: PathLike) -> Path | None:
    """The results folder that a model lies in."""
    folder = Path(reference).expanduser().resolve()
    folder = folder.parent if folder.name == steps.MODEL_FOLDER and MODEL.holds(folder) else folder
    return folder if MODEL.holds(folder / steps.MODEL_FOLDER) else None


def _with_documents(
    model: ARTM, experiment: Experiment, reference: str, results: Path, batches: Path
) -> Report:
    log.info(f"Reading {experiment.input}")
    if "split_into" not in experiment.reading.model_fields_set:
        pieces = experiment.reading.model_copy(update={"split_into": model.encoder_.read_settings.split_into})
        experiment = experiment.model_copy(update={"reading": pieces})
    reading = experiment.reading.model_dump(exclude_unset=True)
    corpus = model.encoder_.read(experiment.input, entities=experiment.preprocessing.entities, **reading)
    corpus.save(batches)
    earlier = _results_of(reference)
    apply_edits(experiment, model, corpus, earlier and earlier / steps.STABILITY, results / steps.STABILITY)
    model.save(saved := results / steps.MODEL_FOLDER)
    name = experiment.name or f"{experiment.dataset}, edited"
    experiment = experiment.model_copy(update={"model": model.settings_, "seeds": 1, "name": name})
    if not experiment.register_as:
        return steps.evaluate(experiment, batches, saved, reference)
    report: Report = tracked("artm_flows.edits.flow:edit_flow", experiment, batches, saved, reference)
    return report


def _without_documents(model: ARTM, asked: EditSettings, reference: str, results: Path) -> Report:
    fitted = model.fitted_
    model.edit(**asked.given())
    model.save(results / steps.MODEL_FOLDER)
    edited_tables.write_topic_tables(model, results)
    documents, empty, title = 0, 0, None
    if earlier := _results_of(reference):
        title = exploring.title_of(earlier)
        edited_tables.restate(model, fitted.roster, earlier / steps.STABILITY, results / steps.STABILITY)
        if model.fitted_.state is fitted.state and model.fitted_.roster.banned == fitted.roster.banned:
            documents, empty = edited_tables.carry_documents(model, earlier, results)
            if documents and model.fitted_.roster.hidden == fitted.roster.hidden:
                edited_tables.carry_others(model, earlier, results)
    return Report(
        documents=documents,
        vocabulary=len(model.encoder_.vocabulary),
        empty_documents=empty,
        wiped_documents=int(model.scores_.get("wiped_documents", 0)),
        scores=dict(model.scores_),
        topics=steps.reported_topics(model).to_dicts(),
        passes=model.n_passes_,
        converged=model.converged_,
        data_hash="",
        out=results,
        notes=[*model.notes_, *exploring.carry(model, reference, results, title)],
    )
