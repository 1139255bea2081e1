"""JSON Lines: one object a line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from artm_engine.text.files import malformed, read_lines
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.readers.records import Record

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class _Number(float):
    """A float that prints as it was typed, so that the id 1.10 does not become 1.1."""

    __slots__ = ("typed",)

    def __init__(self, typed: str) -> None:
        self.typed = typed

    def __str__(self) -> str:
        return self.typed


def records(path: Path, settings: ReadSettings, notes: list[str]) -> Iterator[Record]:
    # Python's own writer puts NaN for a missing value.
    decoder = json.JSONDecoder(
        parse_float=_Number, parse_constant=lambda name: None if name == "NaN" else float(name), strict=False
    )
    for number, line in enumerate(read_lines(path, settings.encoding, notes), 1):
        if not line or line.isspace():
            continue
        try:
            values = decoder.decode(line)
            if _SURROGATE_ESCAPE.search(line):
                values = _without_half_characters(values)
        except RecursionError:
            raise malformed(path, number, "the JSON is nested too deeply") from None
        except ValueError as error:
            raise malformed(path, number, f"not one JSON object a line ({_reason(error)})") from None
        if not isinstance(values, dict):
            raise malformed(path, number, f"expected one JSON object a line, found {line.strip()[:30]!r}")
        yield number, len(line), values


def _reason(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
    return str(error).partition(":")[0]


def _without_half_characters(value: Any) -> Any:
    """Half an emoji, left where a text was cut short, cannot be stored: it becomes U+FFFD."""
    if isinstance(value, dict):
        return {_without_half_characters(key): _without_half_characters(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_half_characters, value))
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value
