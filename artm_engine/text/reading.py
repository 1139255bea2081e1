"""Handing each file of an input to its format's reader."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from artm_engine.errors import InputError
from artm_engine.text.documents import Chunk
from artm_engine.text.formats import Part
from artm_engine.text.notes import FileNotes
from artm_engine.text.read_settings import Format, ReadSettings
from artm_engine.text.readers import (
    bigartm,
    delimited,
    excel,
    folder,
    frames,
    json_records,
    ldac,
    lines,
    matrix_market,
    uci,
    vowpal_wabbit,
)
from artm_engine.text.readers.chunking import Documents, as_chunks
from artm_engine.text.readers.columns import Columns, Record
from artm_engine.text.readers.records import as_documents

BAG_READERS = {
    "vw": vowpal_wabbit.read,
    "uci": uci.read,
    "mm": matrix_market.read,
    "ldac": ldac.read,
    "bigartm": bigartm.read,
}
FILE_COLUMN = "file"


def read_parts(
    path: Path,
    format: Format,
    parts: list[Part],
    settings: ReadSettings,
    usual: ReadSettings,
    notes: list[str],
) -> Iterator[Chunk]:
    """The documents of all the files, one file after another."""
    by_file = FileNotes(len(parts))
    if format in BAG_READERS:
        yield from _bags(format, parts, settings, by_file)
    elif format == "folder":
        records = folder.records(parts, settings.encoding, by_file, notes)
        yield from as_chunks(as_documents(records, Columns(path, settings, usual), notes), settings, notes)
    else:
        for chunk in as_chunks(_rows(format, parts, settings, usual, by_file), settings, notes):
            yield replace(chunk, numbered=True) if format == "lines" else chunk
    notes += by_file


def _bags(format: Format, parts: list[Part], settings: ReadSettings, by_file: FileNotes) -> Iterator[Chunk]:
    if settings.split_into:
        raise InputError(f"{parts[0].file} is a bag of words, which has no text for split_into to split")
    for part in parts:
        with by_file.about(part.name) as notes:
            for chunk in BAG_READERS[format](part, settings.encoding, notes):
                named = len(parts) > 1 and format != "bigartm"
                metadata = {FILE_COLUMN: [part.name] * chunk.size} if named else chunk.metadata
                yield replace(chunk, metadata=metadata, numbered=format in ("uci", "mm"))


def _rows(
    format: Format, parts: list[Part], settings: ReadSettings, usual: ReadSettings, by_file: FileNotes
) -> Iterator[Documents]:
    for part in parts:
        columns = Columns(part.file, settings, usual, "row" if format in ("excel", "parquet") else "line")
        with by_file.about(part.name) as notes:
            documents = as_documents(_records(format, part, columns, notes), columns, notes)
            yield from (
                (each.tagged(FILE_COLUMN, part.name) for each in documents) if len(parts) > 1 else documents
            )
        if columns.found_text:
            usual = usual.model_copy(update={"text": columns.found_text})


def _records(format: Format, part: Part, columns: Columns, notes: list[str]) -> Iterator[Record]:
    if format in ("csv", "tsv"):
        return delimited.records(part.file, columns, format == "tsv", notes)
    if format in ("json", "jsonl"):
        return json_records.records(part.file, columns, format == "jsonl", notes)
    if format == "excel":
        return excel.records(part.file, columns, notes)
    if format == "parquet":
        return frames.parquet_records(part)
    return lines.records(part.file, columns.settings.encoding, notes)
