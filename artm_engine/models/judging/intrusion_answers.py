"""Reading and scoring the word-intrusion sheets that people have filled in."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

import polars as pl

from artm_engine.errors import InputError
from artm_engine.models.sheets import read_sheet
from artm_engine.text.files import malformed
from artm_engine.text.normaliser import fold

OUTCOMES = "correct", "wrong", "blank", "unreadable"
# A spreadsheet may save 3 as 3.0 or 3,00.
_NUMBER = r"(?:word|no|#)?[ _.]*(\d{1,9})(?:[.,]0+)?"
_PUNCTUATION = " '\"‘’“”«».,;:!?()*-–—"

File = str | os.PathLike[str]


@dataclass(frozen=True)
class IntrusionScores:
    """Both tables count each of `OUTCOMES`, and have `precision`: correct / (correct + wrong)."""

    precision: float
    chance: float
    """The precision of guessing."""
    topics: pl.DataFrame
    sheets: pl.DataFrame
    notes: list[str]


@dataclass(frozen=True)
class _Task:
    topic: int
    name: str
    words: list[str]
    position: int


def score_intrusion(key: File, sheets: File | Iterable[File], encoding: str | None = None) -> IntrusionScores:
    """Score CSV sheets, one a person, against the key's file. `encoding` is that of the sheets.

    An answer is a word or its number. One that names no single word of its task is left out, with a note.
    """
    paths = [
        Path(each).expanduser() for each in ([sheets] if isinstance(sheets, str | os.PathLike) else sheets)
    ]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("a sheet is given twice, and its answers would count double")
    notes: list[str] = []
    tasks = _read_key(Path(key).expanduser(), notes)
    rows = [
        (str(path), task.topic, task.name, outcome)
        for path in paths
        for task, outcome in _outcomes(path, tasks, encoding, notes)
    ]
    answers = pl.DataFrame(rows, ["sheet", "topic", "name", "outcome"], orient="row")
    counts = {name: (pl.col("outcome") == name).sum() for name in OUTCOMES}
    precision = (counts["correct"] / (counts["correct"] + counts["wrong"])).fill_nan(None)
    if not rows or (overall := answers.select(precision).item()) is None:
        raise InputError(" ".join(["no sheet has a word or its number in the column 'answer'.", *notes[-1:]]))
    return IntrusionScores(
        overall,
        1 / len(next(iter(tasks.values())).words),
        answers.group_by("topic", "name").agg(**counts, precision=precision).sort("topic"),
        answers.group_by("sheet", maintain_order=True).agg(**counts, precision=precision),
        notes,
    )


def _read_key(path: Path, notes: list[str]) -> dict[int, _Task]:
    tasks = {}
    for line, cells in read_sheet(path, "task", "intruder", None, notes):
        number, topic, position = (_number(cells.get(name, "")) for name in ("task", "topic", "position"))
        words = _words(cells)
        if number is None or number in tasks or topic is None or not position or position > len(words):
            raise malformed(path, line, "this is not a row of an answer key")
        tasks[number] = _Task(topic, cells.get("name", ""), words, position)
    if not tasks:
        raise InputError(f"the key {path} holds no tasks")
    return tasks


def _outcomes(
    path: Path, tasks: dict[int, _Task], encoding: str | None, notes: list[str]
) -> Iterator[tuple[_Task, str]]:
    found: dict[int, str] = {}
    for line, cells in read_sheet(path, "task", "answer", encoding, notes):
        number, answer = _number(cells["task"]), cells["answer"]
        if number is None and not answer:
            continue
        if number is None or number not in tasks:
            raise malformed(path, line, f"the key has no task {cells['task']!r:.40}")
        if number in found:
            raise malformed(path, line, f"task {number} comes twice; give each person a file of their own")
        task, shown = tasks[number], _words(cells)
        # A spreadsheet turns the odd word into a date, so one or two may differ.
        if 2 * sum(a != b for a, b in zip(shown, task.words, strict=False)) > len(task.words):
            raise malformed(
                path, line, f"task {number} has other words in the key; use this sheet's key, or set encoding"
            )
        if not answer.strip(" -–—?"):
            found[number] = "blank"
        elif len(meant := _positions(answer, task.words)) == 1:
            found[number] = "correct" if meant == {task.position} else "wrong"
        else:
            found[number] = "unreadable"
            notes.append(f"{path}, line {line}: left out {answer!r:.60}, which is not one word of the task.")
    return ((task, found.get(number, "blank")) for number, task in tasks.items())


def _positions(answer: str, words: list[str]) -> set[int]:
    """Every word that the answer could mean. In '3 piano', each part has its say."""
    text = _spelling(answer)
    meant = {place for place, word in enumerate(words, 1) if word == text}
    if (number := _number(text)) is not None:
        return meant | ({number} if 1 <= number <= len(words) else set())
    if not meant and len(parts := text.split()) > 1:
        readings = [_positions(part, words) for part in parts if _spelling(part).strip(_PUNCTUATION)]
        return set().union(*readings) if all(readings) else set()
    return meant


def _words(cells: dict[str, str]) -> list[str]:
    columns = takewhile(cells.__contains__, (f"word_{place}" for place in count(1)))
    return [_spelling(cells[name]) for name in columns]


def _spelling(text: str) -> str:
    folded = " ".join(fold(unicodedata.normalize("NFKC", text)).split())
    # A minus sign before a digit is kept, so that -1 is not taken for the first word.
    return folded if re.match(r"'?-\d", folded) else folded.strip(_PUNCTUATION) or folded


def _number(text: str) -> int | None:
    found = re.fullmatch(_NUMBER, _spelling(text))
    return int(found[1]) if found else None
