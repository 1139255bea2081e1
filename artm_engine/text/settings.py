"""How text becomes words."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from artm_engine.schema import Settings
from artm_engine.text import MAIN_MODALITY as MAIN_MODALITY
from artm_engine.text import languages
from artm_engine.text.phrase_settings import PhraseSettings

Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
]


class WordSettings(Settings):
    """Which words are kept, and in what form."""

    language: str = languages.AUTO
    """A name or a code, or several as in russian+english; 'auto' detects them, 'none' only lower-cases."""
    tokenizer: str | None = None
    """Your own function from a text to its tokens, by the name that a plug-in registers it under."""
    min_df: int | None = Field(None, ge=1)
    """Drop words found in fewer documents than this. Default for text: 5, less under 200 documents."""
    max_df: float | None = Field(None, gt=0, le=1)
    """Drop words found in a larger share of documents than this. Default for text: 0.5, from 20 documents."""
    stop_words: Names = ()
    """Words to drop, in all their forms, besides the built-in function words."""
    keep_words: Names = ()
    """Words to keep whatever the stop lists and the frequency limits say."""
    drop_function_words: bool | None = None
    """Drop articles, pronouns, prepositions and the like. Default: from text, but not from a bag of words."""
    drop_boilerplate: bool = True
    """Drop passages that many otherwise different texts share, such as signatures and disclaimers."""

    @field_validator("language", mode="before")
    @classmethod
    def _language_names(cls, value: Any) -> Any:
        # YAML reads Norwegian's code, no, as false.
        names = value if isinstance(value, list | tuple) else [value]
        return languages.canonical("+".join("no" if name is False else str(name) for name in names))

    @field_validator("stop_words", "keep_words")
    @classmethod
    def _split_at_commas(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(word for entry in entries for word in map(str.strip, entry.split(",")) if word)

    @field_validator("tokenizer", mode="before")
    @classmethod
    def _tokenizer_name(cls, value: Any) -> Any:
        if not callable(value):
            return value
        from artm_engine.text.tokenizers import name_of

        return name_of(value)


class TextSettings(PhraseSettings, WordSettings):
    """How text becomes words, and what is counted besides them."""
