"""Segments as files: those of a run, and those of `artm segment`."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import polars as pl

from artm_engine import Corpus
from artm_engine.em.inference import Inference
from artm_engine.errors import InputError
from artm_engine.explore.collection import Reading, read
from artm_engine.models.artm import ARTM
from artm_engine.models.exports.table_files import writer
from artm_engine.models.sequences.settings import (
    SEGMENTS_FILE,
    SegmentSettings,
    segment_settings,
    wants_segments,
)
from artm_engine.models.sheets import write_sheet
from artm_engine.schema import validate
from artm_engine.text.documents import CHUNK_OF, counted
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.source import locate
from artm_flows.experiment import Experiment
from artm_flows.outputs import Destination


def write(
    experiment: Experiment, model: ARTM, corpus: Corpus, inference: Inference, folder: Path
) -> list[str]:
    """Write the segments of `experiment.input`, if the model asks for them; return what to tell the user."""
    if not (wants_segments(model.settings_) and len(corpus)):
        return []
    options: dict[str, Any] = experiment.reading.model_dump(exclude_defaults=True)
    try:
        reading = read(model, corpus, texts=experiment.input, inference=inference, **options)
        table = _table(reading, model.settings_)
    except InputError as error:
        return [f"{SEGMENTS_FILE} is left out: {error}."]
    excerpts = experiment.exploring.excerpts
    write_sheet(table if excerpts else table.drop("text"), folder / SEGMENTS_FILE)
    return [f"{SEGMENTS_FILE} holds the documents' text; --no-excerpts leaves it out."] if excerpts else []


def segment(reference: str, source: Path, out: Path | None, **options: Any) -> tuple[pl.DataFrame, list[str]]:
    """The segments of the documents in `source`, also written to any `out`, and what to tell the user.

    `options` are `SegmentSettings`, `ReadSettings` and `entities`.
    """
    from artm_flows.inference import open_model

    if out:
        write_table, destination = writer(out), Destination.of_file(out)
        destination.check()
    model = open_model(reference)
    if entities := options.pop("entities", None):
        model.encoder_.use_entities(entities)
    own = {field.name: options.pop(field.name, None) for field in fields(SegmentSettings)}
    settings = segment_settings(model.settings_, own)
    # A lone text file is here a text to cut, not a collection of lines.
    if not options.get("format") and locate(source, validate(ReadSettings, options)).format == "lines":
        options["format"] = "folder"
    reading = read(model, source.expanduser(), **options)
    table = _table(reading, settings)
    if out:
        with destination.write() as draft:
            write_table(table, draft / destination.names[0])
    found = f"{counted(len(table), 'segment')} of {counted(len(reading.corpus), 'document')}"
    return table, [*reading.corpus.notes, f"Wrote {found} to {out}" if out else f"Found {found}"]


def _table(reading: Reading, settings: SegmentSettings) -> pl.DataFrame:
    """The segments of `split_into`'s pieces get their whole document's id, and their offsets in it."""
    from artm_engine.models.sequences.segments import segment_table

    table = segment_table(reading.model, reading.corpus, reading.inference.theta, settings, reading.texts())
    if not reading.chunks or (wholes := reading.corpus.documents.get_column(CHUNK_OF, default=None)) is None:
        return table
    rows = (table["segment"] == 0).cum_sum() - 1
    starts = pl.Series([start for chunk in reading.chunks() for start in chunk.starts or [0] * chunk.size])
    return table.with_columns(pl.col("start", "end") + starts[rows]).insert_column(1, wholes[rows])
