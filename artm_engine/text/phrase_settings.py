"""What a corpus holds besides single words: phrases, n-grams and named entities."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from artm_engine.schema import Settings

MAX_WORDS = 8
CHARACTER_MODALITY, ENTITY_MODALITY = "char_ngrams", "entities"


def phrase_modality(n_words: int) -> str:
    return f"phrases_{n_words}"


def ngram_modality(n_words: int) -> str:
    return f"ngrams_{n_words}"


class PhraseSettings(Settings):
    """The part of `TextSettings` that looks past single words. All of it is off by default."""

    phrases: bool = False
    """Find collocations such as 'United States' by TopMine, and count each as one word."""
    phrase_list: tuple[str, ...] = ()
    """Your own phrases, each counted as one word in any inflection."""
    phrase_file: Path | None = None
    """A UTF-8 file of your own phrases, one a line."""
    phrase_length: int = Field(4, ge=2, le=MAX_WORDS)
    """The most words in a collocation, not counting linking words such as 'of'."""
    phrase_significance: float = Field(4.0, ge=1, le=1000)
    """By how many standard deviations a collocation's count must exceed chance. Raise it for fewer."""
    phrase_strength: float = Field(0.35, ge=0, le=1)
    """The least normalised PMI between a collocation's parts: 0 is independent, 1 is never apart."""
    phrase_modalities: bool = False
    """Keep the words of phrases, and put the phrases in the modalities phrases_2, phrases_3, ..."""
    ngrams: Annotated[int, Field(ge=2, le=MAX_WORDS)] | None = None
    """Add frequent sequences of 2 to this many words, as the modalities ngrams_2, ngrams_3, ..."""
    char_ngrams: Annotated[int, Field(ge=2, le=10)] | None = None
    """Add the words' pieces of this many characters, as the modality char_ngrams."""
    entities: Annotated[str, Field(min_length=1)] | None = None
    """Add the modality entities: by 'natasha' for Russian, or by a spaCy pipeline's name or folder."""

    @field_validator("phrase_list", mode="before")
    @classmethod
    def _one_or_more(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str) else value

    @field_validator("entities", mode="before")
    @classmethod
    def _folder_as_text(cls, value: Any) -> Any:
        return str(value) if isinstance(value, Path) else value

    @model_validator(mode="after")
    def _modalities_need_phrases(self) -> Self:
        if self.phrase_modalities and not self.has_phrases:
            raise ValueError("phrase_modalities needs phrases, phrase_list or phrase_file")
        return self

    @property
    def has_phrases(self) -> bool:
        return bool(self.phrases or self.phrase_list or self.phrase_file)

    @property
    def needs_order(self) -> bool:
        return bool(self.has_phrases or self.ngrams)

    @property
    def modalities_asked(self) -> list[str]:
        """The modalities that these settings name outright."""
        others = {CHARACTER_MODALITY: self.char_ngrams, ENTITY_MODALITY: self.entities}
        return [*map(ngram_modality, range(2, (self.ngrams or 1) + 1)), *filter(others.get, others)]

    def adds_modality(self, name: str) -> bool:
        """Whether a modality of this name is made from the text, and so is not a column of the input."""
        number = name.rpartition("_")[2]
        is_phrases = self.phrase_modalities and number.isdecimal() and name == phrase_modality(int(number))
        return is_phrases or name in self.modalities_asked
