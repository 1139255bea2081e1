"""Files that are one document each, with their subfolders as metadata."""

from collections.abc import Iterator

from artm_engine.errors import InputError
from artm_engine.text.documents import LimitError, counted, listing
from artm_engine.text.formats import Part
from artm_engine.text.notes import FileNotes
from artm_engine.text.readers.columns import Record
from artm_engine.text.readers.extraction import extract


def records(
    parts: list[Part], encoding: str | None, by_file: FileNotes, notes: list[str]
) -> Iterator[Record]:
    """A file that cannot be read is skipped and named, unless most cannot."""
    depth = max(part.name.count("/") for part in parts)
    failed: dict[str, str] = {}
    for number, (name, file, _) in enumerate(parts, 1):
        try:
            with by_file.about(name) as file_notes:
                text = extract(file, encoding, file_notes)
        except LimitError:
            raise
        except InputError as error:
            failed[name] = str(error)
            if len(failed) > len(parts) / 2:
                raise
            continue
        values: dict[str, str | None] = {"id": name, "text": text}
        folders = name.split("/")[:-1]
        if depth:
            values["folder"] = "/".join(folders) or None
        if depth > 1:
            values |= {f"folder_{level}": each for level, each in enumerate(folders, 1)}
        yield number, len(text), values
    if failed:
        notes.append(
            f"Skipped {counted(len(failed), 'unreadable file')}: {listing(failed)}. "
            f"The first: {next(iter(failed.values()))}."
        )
