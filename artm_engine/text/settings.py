"""How input is read, and how its text becomes words."""

import codecs
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from artm_engine.schema import Settings

Format = Literal["jsonl", "csv", "tsv", "folder", "vw", "uci"]
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
]

MAIN_MODALITY = "text"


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


class TextSettings(Settings):
    """Which words are kept, and in what form."""

    language: Literal["auto", "english", "russian", "none"] = "auto"
    """'auto' stems Latin-script words as English and lemmatises Cyrillic ones; 'none' only lower-cases."""
    min_df: int | None = Field(None, ge=1)
    """Drop words found in fewer documents than this. Default for text: 5, less under 200 documents."""
    max_df: float | None = Field(None, gt=0, le=1)
    """Drop words found in a larger share of documents than this. Default for text: 0.5, from 20 documents."""
    stop_words: Names = ()
    """Words to drop, in all their forms, besides the built-in function words."""
    keep_words: Names = ()
    """Words to keep whatever the stop lists and the frequency limits say."""

    @field_validator("language", mode="before")
    @classmethod
    def _language_code(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return {"en": "english", "ru": "russian"}.get(value.lower(), value.lower())
