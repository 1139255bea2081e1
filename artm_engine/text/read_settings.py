"""Where the documents are in the input."""

import codecs
from typing import Annotated, Any, Literal

from pydantic import Field, WithJsonSchema, field_validator

from artm_engine.schema import Settings
from artm_engine.text.settings import Names

Format = Literal[
    "csv", "tsv", "excel", "parquet", "json", "jsonl", "lines", "folder", "vw", "uci", "mm", "ldac", "bigartm"
]
JOINER = " + "


class ReadSettings(Settings):
    """Where the documents are in the input."""

    text: Annotated[str | None, WithJsonSchema({"type": "array", "items": {"type": "string"}})] = None
    """Column that holds the text (several are joined), or the main modality of a bag of words.

    Default: 'text', in any case, or else the one column of running text.
    """
    id: str | None = None
    """Column that holds document ids. Default: 'id', in any case, or else row numbers."""
    modalities: Names = ()
    """Columns whose values (authors, tags) become extra modalities."""
    format: Format | None = None
    """Format of the input. Default: told from its name."""
    sheet: str | None = Field(None, coerce_numbers_to_str=True)
    """Sheet of a workbook. Default: the first with the text column, or else the largest."""
    split_into: Literal["paragraphs"] | Annotated[int, Field(ge=1)] | None = None
    """Split each document into 'paragraphs', or into pieces of at most this many words."""
    encoding: str | None = None
    """Character encoding, such as utf-8 or cp1251. Default: detected."""
    separator: str | None = Field(None, pattern=r'^[^"\r\n]$')
    """Character between the cells of a CSV file, or 'tab'. Default: found from the header."""
    quotes: bool | None = None
    """Whether a cell that starts with a double quote is quoted; turn off for raw tab-separated text."""
    list_separator: str | None = Field(None, min_length=1)
    """Splits a modality's cell into several values, as ';' does in 'art; law'. Default: one value a cell."""

    @field_validator("text", mode="before")
    @classmethod
    def _joined_columns(cls, value: Any) -> Any:
        return (JOINER.join(map(str, value)) or None) if isinstance(value, list | tuple) else value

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
