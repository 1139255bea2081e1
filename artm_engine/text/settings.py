"""How text becomes words."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from artm_engine.schema import Settings

Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
]

MAIN_MODALITY = "text"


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
