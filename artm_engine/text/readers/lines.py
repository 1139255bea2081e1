"""Plain text with one document a line."""

from collections.abc import Iterator

from artm_engine.text.decoding import filled_lines
from artm_engine.text.files import File
from artm_engine.text.notes import tally
from artm_engine.text.readers.columns import Record


def records(file: File, encoding: str | None, notes: list[str]) -> Iterator[Record]:
    notes.append("Read each line as a document; set format if that is wrong.")
    number = filled = 0
    for number, line in filled_lines(file, encoding, notes):
        filled += 1
        yield number, len(line), {"id": str(number), "text": line.strip()}
    if number > filled:
        notes.append(tally("Skipped {}.", number - filled, "blank line"))
