"""Telling a file's format from its name, and choosing the files of a collection that hold its documents."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from artm_engine.errors import InputError, NoDocumentsError
from artm_engine.text.documents import counted, listing
from artm_engine.text.files import File, plain_name
from artm_engine.text.inventory import Entry
from artm_engine.text.read_settings import Format

Kind = Format | Literal["archive"]

PLAIN_TEXT = "", ".txt", ".text"
SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "excel": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "parquet": (".parquet", ".pq", ".parq"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "vw": (".vw",),
    "mm": (".mtx", ".mm"),
    "ldac": (".ldac", ".lda-c"),
    "bigartm": (".batch",),
    "archive": (".zip", ".tar"),
    "folder": (".md", ".markdown", ".rst", ".html", ".htm", ".xhtml", ".pdf", ".docx"),
}
KINDS = {suffix: kind for kind, suffixes in SUFFIXES.items() for suffix in suffixes}
WITH_VOCABULARY = "uci", "mm", "ldac"
DOCWORD = "docword"
# Files that describe a collection.
_ABOUT = re.compile(r"readme|licen[cs]e|copying|changelog|_success")


class Part(NamedTuple):
    """A file to read, under its name in the input, with the file that lists its words if it needs one."""

    name: str
    file: File
    vocabulary: File | None = None


@dataclass(frozen=True)
class Choice:
    """The files to read, all of one kind, and the names of the rest."""

    kind: Kind
    parts: list[Part]
    skipped: list[str] = field(default_factory=list)

    def notes(self) -> list[str]:
        notes = []
        if self.kind not in ("folder", "archive"):
            names = listing((part.name for part in self.parts), 3)
            notes.append(f"Read {counted(len(self.parts), 'file')} as {self.kind}: {names}.")
        if self.skipped:
            notes.append(f"Skipped {counted(len(self.skipped), 'other file')}: {listing(self.skipped, 3)}.")
        return notes


def kind_of(file: File) -> Kind | None:
    """'folder' stands for a file that is one document."""
    name = plain_name(file)
    if name.suffix in KINDS:
        return KINDS[name.suffix]
    # As in a.parquet.gzip, where the compression is the format's own.
    if ".parquet" in name.suffixes and name.suffix in (".gzip", ".snappy", ".zstd"):
        return "parquet"
    if DOCWORD in name.name:
        return "uci"
    if "vw" in name.name.split("."):
        return "vw"
    return "folder" if is_plain_text(file) else None


def is_plain_text(file: File) -> bool:
    suffix = plain_name(file).suffix
    return suffix in PLAIN_TEXT or suffix[1:].isdigit()


def vocabulary_of(file: File, format: Kind, beside: Iterable[File]) -> File | None:
    """The file that lists the words of a bag of words. Only UCI cannot do without."""
    name = plain_name(file)
    wanted = [name.name.replace(DOCWORD, "vocab")] if DOCWORD in name.name else []
    for word in ("vocab", "tokens", "words", "terms"):
        wanted += [
            f"{name}.{word}",
            f"{name.stem}.{word}",
            f"{name.stem}.{word}.txt",
            f"{word}.{name.stem}.txt",
        ]
    wanted += ["vocab.txt", "vocab", "vocab.dat", "vocabulary.txt"]
    by_name = {plain_name(other).name: other for other in sorted(beside, key=str, reverse=True)}
    found = next((by_name[each] for each in wanted if each in by_name and by_name[each] != file), None)
    if found is None and format == "uci":
        usual = wanted[0] if DOCWORD in name.name else "vocab.txt"
        raise InputError(f"{file} needs its vocabulary beside it, in a file called {usual}")
    return found


def choose(where: object, entries: list[Entry], format: Format | None) -> Choice:
    """What a folder, a pattern or an archive stands for: documents, data files, or else archives."""
    groups: dict[Kind | None, list[Part]] = {}
    for name, file in entries:
        if file is not None:
            groups.setdefault(kind_of(file), []).append(Part(name, file))
    documents = [part for part in groups.get("folder", []) if not _is_about(part) and not _is_word_list(part)]
    kind = _usual_kind(where, groups, len(documents)) if format is None else format
    if kind not in groups or (kind == "folder" and not documents):
        kind = "archive" if "archive" in groups else kind
    # A format that was asked for is also how files without a telling name are read.
    unnamed = [part for part in documents if is_plain_text(part.file)]
    parts = groups.get(kind) or (format and (unnamed or groups.get(None) or _only_data(groups))) or []
    if not parts:
        only = f", only {listing((entry.name for entry in entries), 3)}" if entries else ""
        error = InputError if entries else NoDocumentsError
        raise error(f"{where} holds no {'text' if kind == 'folder' else kind} files{only}")
    if kind in WITH_VOCABULARY:
        parts = [_with_vocabulary(part, kind, entries) for part in parts]
    used = {file for part in parts for file in (part.file, part.vocabulary) if file}
    return Choice(kind, parts, [name for name, file in entries if file not in used])


def _usual_kind(where: object, groups: dict[Kind | None, list[Part]], n_documents: int) -> Kind:
    """Documents if they outnumber the data files, which are then taken to describe them."""
    data = {kind: parts for kind, parts in groups.items() if kind and kind not in ("folder", "archive")}
    if "uci" in data:
        return "uci"
    if not data or n_documents > sum(map(len, data.values())):
        return "folder"
    if len(data) > 1:
        names = listing((parts[0].name for parts in data.values()), 5)
        raise InputError(
            f"{where} holds data files of several formats, such as {names}; "
            f"name a file, or set format to {' or '.join(data)}"
        )
    return next(iter(data))


def _only_data(groups: dict[Kind | None, list[Part]]) -> list[Part]:
    data = [parts for kind, parts in groups.items() if kind != "folder"]
    return data[0] if len(data) == 1 and "folder" not in groups else []


def _is_about(part: Part) -> bool:
    return bool(_ABOUT.fullmatch(plain_name(part.file).stem))


def _is_word_list(part: Part) -> bool:
    return not {"vocab", "vocabulary"}.isdisjoint(plain_name(part.file).name.split("."))


def _with_vocabulary(part: Part, kind: Kind, entries: list[Entry]) -> Part:
    if isinstance(part.file, Path):
        beside: Iterable[File] = part.file.parent.iterdir()
    else:
        folder = posixpath.dirname(part.name)
        beside = (file for name, file in entries if file and posixpath.dirname(name) == folder)
    return part._replace(vocabulary=vocabulary_of(part.file, kind, beside))
