"""What is kept of each language of a collection."""

from collections.abc import Mapping

from artm_engine.schema import Settings, validate
from artm_engine.text.languages import AUTO
from artm_engine.text.readers.columns import find_column
from artm_engine.text.readers.versions import language_name
from artm_engine.text.settings import TextSettings

WORD_RULES = {"tokenizer", "stop_words", "keep_words", "drop_function_words"}
PHRASE_RULES = {
    "phrases",
    "phrase_list",
    "phrase_file",
    "phrase_length",
    "phrase_significance",
    "phrase_strength",
}


class Language(Settings):
    name: str
    """What users call it: its own name where that is known and unique, or else its column's."""
    rules: str = AUTO
    """Its value of the setting `language`."""
    column: str | None = None
    min_df: int | None = None
    max_df: float | None = None
    documents: int = 0
    """How many of those learned from have words in it. Its `max_df` is a share of these."""

    def settings(self, main: TextSettings) -> TextSettings:
        """What goes into a modality of its own, as n-grams do, is found in the main language alone."""
        shared = main.model_dump(include=WORD_RULES if main.phrase_modalities else WORD_RULES | PHRASE_RULES)
        own = {"language": self.rules, "min_df": self.min_df, "max_df": self.max_df}
        return validate(TextSettings, shared | own)


def modality_of(tag: str, languages: Mapping[str, Language]) -> str | None:
    """The language that a column, a modality, a name or a code stands for."""
    by_column = {each.column: name for name, each in languages.items() if each.column}
    by_name = {each.name: name for name, each in languages.items()}
    for known, wanted in (by_column, tag), (by_name, tag), (by_name, language_name(tag)):
        if found := find_column([wanted], list(known)):
            return known[found]
    return find_column([tag], list(languages))
