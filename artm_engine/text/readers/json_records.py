"""JSON and JSON Lines: records in an array or one after another, decoded one at a time."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from artm_engine.errors import InputError
from artm_engine.text.decoding import BLOCK_BYTES, read_blocks
from artm_engine.text.documents import MAX_DOCUMENT_CHARACTERS, too_long
from artm_engine.text.files import File, malformed
from artm_engine.text.readers.columns import Columns, Record

MAX_DEPTH = 100

_BLANKS = re.compile(r"[\s\x1a]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NESTED = frozenset({list, dict})

Value = tuple[int, int, Any]


class _Number(float):
    """A float that prints as it was typed, so that the id 1.10 does not become 1.1."""

    __slots__ = ("typed",)

    def __init__(self, typed: str) -> None:
        self.typed = typed

    def __str__(self) -> str:
        return self.typed


def records(file: File, columns: Columns, by_line: bool, notes: list[str]) -> Iterator[Record]:
    """Unless the file is `by_line`, a lone object may wrap the records."""
    stream = _Stream(file, read_blocks(file, columns.settings.encoding, notes))
    in_array = stream.peek() == "["
    values: Iterator[Value] = stream.items() if in_array else stream.values()
    head = list(islice(values, 2))
    if not (in_array or by_line) and len(head) == 1 and isinstance(whole := head[0][2], dict):
        inner = _unwrapped(whole, columns, notes)
        head = [(head[0][0], head[0][1] // len(inner), value) for value in inner]
    for line, size, value in chain(head, values):
        if isinstance(value, str) or (value is None and in_array):
            value = {"text": value}
        if not isinstance(value, dict):
            raise malformed(file, line, f"expected a JSON object or a string, found {json.dumps(value):.30}")
        yield line, size, value


def _unwrapped(whole: dict[str, Any], columns: Columns, notes: list[str]) -> list[Any]:
    """The records of a file that is one object, in the layouts that APIs and pandas write."""
    values = list(whole.values())
    text = columns.roles(list(whole)).text
    if not values or (text and not isinstance(whole[text[0]], list | dict)):
        return [whole]
    names, rows = whole.get("columns", []), whole.get("data", [])
    if _all(names, str) and _all(rows, list) and set(map(len, rows)) == {len(names)}:
        return [dict(zip(names, row, strict=True)) for row in rows]
    if lists := [name for name, value in whole.items() if _all(value, dict)]:
        name = max(lists, key=lambda name: len(whole[name]))
        if len(whole) > 1:
            notes.append(f"Read the records under {name!r}, and nothing else of the outer object.")
        return list(whole[name])
    if _all(values, list) and values[0] and len(set(map(len, values))) == 1:
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    if _all(values, dict) and values[0]:
        if text or all(key.isdecimal() for key in values[0]):
            keys = dict.fromkeys(chain(*values))
            return [{name: column.get(key) for name, column in whole.items()} for key in keys]
        return [{"id": key} | value for key, value in whole.items()]
    if _all(values, str) and len(values) > 1 and all(any(map(str.isdecimal, key)) for key in whole):
        return [{"id": key, "text": value} for key, value in whole.items()]
    return [whole]


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(value, kind) for value in values)


def _are_deep(level: list[Any]) -> bool:
    """Whether any of these objects may be past the limit. A level of all at once costs little."""
    for _ in range(MAX_DEPTH):
        items = chain.from_iterable([each.values() if type(each) is dict else each for each in level])
        if not (level := [item for item in items if type(item) in _NESTED]):
            return False
    return True


class _Stream:
    """A window on the file's text, which the standard decoder takes values from."""

    def __init__(self, file: File, blocks: Iterator[str]) -> None:
        self._file, self._blocks = file, blocks
        self._text, self._at, self._line = "", 0, 1
        self._line_end, self._has_surrogates = "", False
        # Python's own writer puts NaN for a missing value.
        self._decoder = json.JSONDecoder(
            parse_float=_Number,
            parse_constant=lambda name: None if name == "NaN" else float(name),
            strict=False,
        )

    def peek(self) -> str:
        """The next character that is not blank, or nothing at the end."""
        while True:
            self._move(_BLANKS.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._extend():
                return self._text[self._at : self._at + 1]

    def values(self) -> Iterator[Value]:
        while self.peek():
            # To decode a line that the window cuts would be wasted.
            if (
                self._line_end == "\n"
                and self._text.find("\n", self._at) < 0
                and len(self._text) - self._at < BLOCK_BYTES
            ):
                self._extend()
            yield self._value()
            self._skip(",")
            yield from self._whole_lines()

    def _whole_lines(self) -> list[Value]:
        """The usual case, quickly: the objects in the window that each fill the next line."""
        text, decode = self._text, self._decoder.scan_once  # type: ignore[attr-defined]
        start, line, found = self._at, self._line, []
        while self._line_end == "\n" and (line_end := text.find("\n", start)) > start and text[start] == "{":
            try:
                value, end = decode(text, start)
            except (ValueError, RecursionError, StopIteration):
                break
            if end != line_end and (end != line_end - 1 or text[end] != "\r"):
                break
            if self._has_surrogates:
                self._at, self._line = start, line
                value = self._checked(value, end)
            found.append((line, end - start, value))
            start, line = line_end + 1, line + 1
        if _are_deep([value for _, _, value in found]):
            for self._line, _, value in found:
                self._storable(value, 0)
        self._at, self._line = start, line
        return found

    def items(self) -> Iterator[Value]:
        """The items of an array, or of several in a row."""
        while self._skip("["):
            while not self._skip("]"):
                yield self._value()
                if not self._skip(",") and self.peek() != "]":
                    raise self._invalid("expected a comma or the array's end")
        if self.peek():
            raise self._invalid("there is more after the array's end")

    def _value(self) -> Value:
        self.peek()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
                break
            except RecursionError:
                raise self._too_deep() from None
            except json.JSONDecodeError as error:
                # A fault near the window's end may be only where the window cuts the value.
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 20
                if is_cut and len(self._text) - self._at > MAX_DOCUMENT_CHARACTERS:
                    raise too_long(f"{self._file}, line {self._line}: a JSON value") from None
                if not (is_cut and self._extend()):
                    line = self._line + self._text.count(self._line_end or "\n", self._at, error.pos)
                    reason = error.msg.removesuffix(" at").removesuffix(" starting")
                    raise self._invalid(f"{reason} on line {line}" if line > self._line else reason) from None
            except ValueError as error:
                raise self._invalid(str(error).partition(":")[0]) from None
        found = self._line, end - self._at, self._checked(value, end)
        self._move(end)
        return found

    def _checked(self, value: Any, end: int) -> Any:
        brackets = self._text.count("[", self._at, end) + self._text.count("{", self._at, end)
        if brackets > MAX_DEPTH or (
            self._has_surrogates and _SURROGATE_ESCAPE.search(self._text, self._at, end)
        ):
            return self._storable(value, 0)
        return value

    def _storable(self, value: Any, depth: int) -> Any:
        """Half an emoji, left where a text was cut short, cannot be stored: it becomes U+FFFD."""
        if depth > MAX_DEPTH:
            raise self._too_deep()
        if isinstance(value, dict):
            return {self._storable(key, 0): self._storable(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self._storable(item, depth + 1) for item in value]
        return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value

    def _skip(self, sign: str) -> bool:
        found = self.peek() == sign
        self._at += found
        return found

    def _move(self, to: int) -> None:
        self._line += self._text.count(self._line_end or "\n", self._at, to)
        self._at = to

    def _extend(self) -> bool:
        """At least double the window, so that a long value is decoded only a few times."""
        blocks, wanted = [self._text[self._at :]], len(self._text) - self._at
        for block in filter(None, self._blocks):
            blocks.append(block)
            self._line_end = self._line_end or next((end for end in "\n\r" if end in block), "")
            if (wanted := wanted - len(block)) < 0:
                break
        if len(blocks) > 1:
            self._text, self._at = "".join(blocks), 0
            self._has_surrogates = "\\" in self._text and bool(_SURROGATE_ESCAPE.search(self._text))
        return len(blocks) > 1

    def _invalid(self, reason: str) -> InputError:
        return malformed(self._file, self._line, f"not valid JSON ({reason})")

    def _too_deep(self) -> InputError:
        return malformed(self._file, self._line, f"the JSON is nested too deeply, past {MAX_DEPTH} levels")
