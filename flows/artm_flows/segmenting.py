"""Segments as files: those of a run, and those of `artm segment`."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import polars as pl

from artm_engine import ARTM, Corpus
from artm_engine.em.inference import Inference
from artm_engine.errors import InputError
from artm_engine.explore.collection import read
from artm_engine.models import tables
from artm_engine.models.sequences.settings import (
    SEGMENTS_FILE,
    SegmentSettings,
    segment_settings,
    wants_segments,
)
from artm_engine.models.sheets import write_sheet
from artm_engine.text.documents import counted
from artm_flows.experiment import Experiment
from artm_flows.outputs import Destination


def write(
    experiment: Experiment, model: ARTM, corpus: Corpus, inference: Inference, folder: Path
) -> list[str]:
    """Write the segments of `experiment.input`, if the model asks for them; return what to tell the user."""
    if not (wants_segments(model.settings_) and len(corpus)):
        return []
    from artm_engine.models.sequences.segments import segment_table

    options: dict[str, Any] = experiment.reading.model_dump(exclude_defaults=True)
    try:
        reading = read(model, corpus, texts=experiment.input, inference=inference, **options)
        table = segment_table(model, reading.corpus, inference.theta, model.settings_, reading.texts())
    except InputError as error:
        return [f"{SEGMENTS_FILE} is left out: {error}."]
    excerpts = experiment.exploring.excerpts
    write_sheet(table if excerpts else table.drop("text"), folder / SEGMENTS_FILE)
    return [f"{SEGMENTS_FILE} holds the documents' text; --no-excerpts leaves it out."] if excerpts else []


def segment(reference: str, source: Path, out: Path | None, **options: Any) -> tuple[pl.DataFrame, list[str]]:
    """The segments of the documents in `source`, also written to any `out`, and what to tell the user.

    `options` are `SegmentSettings`, `ReadSettings` and `entities`.
    """
    from artm_engine.models.sequences.segments import segment_table
    from artm_flows.inference import load_model

    if out:
        write_table, destination = tables.writer(out), Destination.of_file(out)
        destination.check()
    model = load_model(reference)
    if entities := options.pop("entities", None):
        model.encoder_.use_entities(entities)
    own = {field.name: options.pop(field.name, None) for field in fields(SegmentSettings)}
    settings = segment_settings(model.settings_, own)
    reading = read(model, source.expanduser(), **options)
    table = segment_table(model, reading.corpus, reading.inference.theta, settings, reading.texts())
    if out:
        with destination.write() as draft:
            write_table(table, draft / destination.names[0])
    found = f"{counted(len(table), 'segment')} of {counted(len(reading.corpus), 'document')}"
    return table, [*reading.corpus.notes, f"Wrote {found} to {out}" if out else f"Found {found}"]
