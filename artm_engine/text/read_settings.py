"""Where the documents are in the input."""

import codecs
from typing import Annotated, Any, Literal, Self

from pydantic import Field, WithJsonSchema, field_validator, model_validator

from artm_engine.schema import Settings
from artm_engine.text.readers.versions import column_and_rules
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
    parallel: Names = ()
    """Columns with the same text in other languages; any may be empty. COLUMN=LANGUAGE skips detection."""
    language_column: str | None = Field(None, min_length=1)
    """Column that names each document's language. Each language gets its own rules and modality."""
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

    @field_validator("parallel")
    @classmethod
    def _known_languages(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        if not all(column for column, _ in map(column_and_rules, entries)):
            raise ValueError("a column's name is empty")
        return entries

    @model_validator(mode="after")
    def _one_layout(self) -> Self:
        if self.parallel and self.language_column:
            raise ValueError("give parallel or language_column, not both")
        if self.parallel and self.split_into:
            raise ValueError("split_into cannot go with parallel: the translations' pieces would not match")
        return self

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
