"""Where the documents are in the input."""

import codecs
from typing import Any, Literal

from pydantic import Field, field_validator

from artm_engine.schema import Settings
from artm_engine.text.settings import Names

Format = Literal["jsonl", "csv", "tsv", "folder", "vw", "uci"]


class ReadSettings(Settings):
    """Where the documents are in the input."""

    text: str | None = None
    """Column that holds the text, or the main modality of a bag of words. Default: 'text', in any case."""
    id: str | None = None
    """Column that holds document ids. Default: 'id', in any case, or else row numbers."""
    modalities: Names = ()
    """Columns whose values (authors, tags) become extra modalities."""
    format: Format | None = None
    """Format of the input. Default: told from its name."""
    encoding: str | None = None
    """Character encoding, such as utf-8 or cp1251. Default: detected."""
    separator: str | None = Field(None, pattern=r'^[^"\r\n]$')
    """Character between the cells of a CSV file, or 'tab'. Default: found from the header."""
    quotes: bool = True
    """Whether a cell that starts with a double quote is quoted; turn off for raw tab-separated text."""
    list_separator: str | None = Field(None, min_length=1)
    """Splits a modality's cell into several values, as ';' does in 'art; law'. Default: one value a cell."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            "a".encode(name)
        except (LookupError, ValueError):
            raise ValueError(f"'{name}' is not a character encoding") from None
        return codecs.lookup(name).name

    @field_validator("separator", mode="before")
    @classmethod
    def _spelled_tab(cls, value: Any) -> Any:
        return "\t" if value in ("tab", "\\t") else value
