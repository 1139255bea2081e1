"""Judging a trained model, with the results in the user's files."""

from pathlib import Path

import polars as pl

from artm_engine import Corpus
from artm_engine.errors import SettingsError, StorageError
from artm_engine.models.artm import ARTM
from artm_engine.models.exports.table_files import writer
from artm_engine.models.judging.concept_lists import concept_words, read_concepts
from artm_engine.models.judging.concepts import Alignment, label_sets, match_concepts, match_labels
from artm_engine.models.judging.intrusion_tasks import IntrusionTasks
from artm_engine.models.sheets import write_sheet
from artm_flows.experiment import Experiment
from artm_flows.outputs import Destination


def save_table(table: pl.DataFrame, out: Path) -> None:
    """In the format that the name gives. CSV is meant for a spreadsheet."""
    write = write_sheet if out.suffix.lower() == ".csv" else writer(out)
    destination = Destination.of_file(out)
    with destination.write() as draft:
        write(table, draft / destination.names[0])


def save_tasks(tasks: IntrusionTasks, sheet: Path, key: Path) -> None:
    """A key is never replaced by another: sheets that are still out could not be scored without it."""
    sheet_place, key_place = Destination.of_file(sheet), Destination.of_file(key)
    if sheet_place == key_place or {sheet.suffix.lower(), key.suffix.lower()} != {".csv"}:
        raise SettingsError("the sheet and the key must be two different .csv files")
    sheet_place.check()
    with key_place.write() as draft:
        old, new = (folder / key_place.names[0] for folder in (key_place.folder, draft))
        write_sheet(tasks.key, new)
        if old.exists() and old.read_bytes() != new.read_bytes():
            raise StorageError(f"{old} is the key to other tasks; move it or choose another --key")
    save_table(tasks.sheet, sheet)


def check_concepts(experiment: Experiment, corpus: Corpus) -> None:
    """Raise before training what `align` would raise after it."""
    if experiment.concepts:
        concept_words(read_concepts(experiment.concepts, []), corpus.encoder, [])
    if experiment.concept_labels:
        label_sets(corpus, experiment.concept_labels)


def align(experiment: Experiment, model: ARTM, corpus: Corpus) -> Alignment | None:
    """The topics against the run's concepts, if it has any."""
    if experiment.concepts:
        return match_concepts(model, experiment.concepts, experiment.concept_threshold)
    if experiment.concept_labels:
        return match_labels(model, corpus, experiment.concept_labels, experiment.concept_threshold)
    return None
