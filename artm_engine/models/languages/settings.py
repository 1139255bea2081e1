"""The options of a multilingual model. Its languages come with the documents: see `ReadSettings`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from artm_engine.models.declaration import Declaration

WORDS_FILE, TRANSLATIONS_FILE, UNKNOWN_FILE = "language-words.csv", "translations.csv", "unknown-pairs.csv"
TRANSLATION_FIRST = "translation_first"
KINDS = "word_translations", "topic_translations"


@dataclass(kw_only=True, repr=False, eq=False)
class LanguageSettings:
    bilingual_dictionary: Annotated[
        Path | None,
        Field(
            description="A file of words and their translations, a column a language, that ties their topics."
        ),
    ] = None
    dictionary_weight: Annotated[
        float, Field(ge=0, le=1e6, description="How much a word's translations count beside its own uses.")
    ] = 0.25
    dictionary_by_topic: Annotated[
        bool, Field(description="Learn which of a word's translations belongs to which topic.")
    ] = False


# No setting of a model shows whether its documents are in several languages, so it is always asked.
DECLARATION = Declaration(
    "languages",
    lambda settings: True,
    files=(WORDS_FILE, TRANSLATIONS_FILE, UNKNOWN_FILE),
    fixed=("bilingual_dictionary",),
)
