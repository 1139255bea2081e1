"""What `ARTM` can tell of documents in several languages."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from artm_engine.errors import InputError, SettingsError

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.models.artm import ARTM


class LanguageMethods:
    """A base class of `ARTM`."""

    @property
    def languages_(self) -> dict[str, str]:
        """The modality of each language, the main one first. Empty for a model of one language."""
        return {each.name: modality for modality, each in cast("ARTM", self).encoder_.languages.items()}

    def language_words(self, n_words: int = 10) -> pl.DataFrame:
        """A row for each topic and language: `id`, `name`, `language`, `words`, and its `share` of that."""
        import polars as pl

        model, tables = self._multilingual(), []
        state, spans = model.fitted_.state, model.encoder_.vocabulary.modalities
        for language, modality in self.languages_.items():
            n_t = state.n_wt[spans[modality], : state.width].sum(axis=0, dtype=float)
            columns: dict[str, Any] = {
                "language": pl.lit(language),
                "words": "words",
                "share": pl.Series(n_t / (n_t.sum() or 1)),
            }
            tables.append(
                model.topics(n_words, modality).with_row_index().select("index", "id", "name", **columns)
            )
        return pl.concat(tables).sort("index", maintain_order=True).drop("index")

    def translations(
        self, word: str, topic: int | None = None, *, language: str | None = None
    ) -> pl.DataFrame:
        """A word's translations in the topics that use it most, or in one. `language` is the word's own.

        The columns are `language`, `word`, `topic`, the topic's `share` of the word's uses, the language
        `into` which it goes, `translation`, and its `probability` in that topic.
        """
        import numpy as np

        from artm_engine.corpus.languages.language import modality_of
        from artm_engine.models.languages.translations import Translations
        from artm_engine.text.documents import listing

        fitted = self._multilingual().fitted_
        encoder, modalities = fitted.encoder, list(fitted.encoder.languages)
        if language is not None:
            if (named := modality_of(language, encoder.languages)) is None:
                raise SettingsError(
                    f"there is no language {language!r:.40}; there are {listing(self.languages_)}"
                )
            modalities = [named]
        found = ((encoder.of_language(name).word_id(word.strip()), name) for name in modalities)
        words = [w + encoder.vocabulary.modalities[name].start for w, name in found if w is not None]
        if not words:
            raise InputError(
                f"{word!r:.60} is not in the vocabulary: it is too rare, too common or a function word"
            )
        return Translations(fitted).table(
            np.array(words), None if topic is None else fitted.roster.column(topic)
        )

    def unknown_pairs(self, path: str | Path | None = None) -> pl.DataFrame:
        """The unusable pairs of a dictionary, by default the model's: `word`, `translation`, `reason`."""
        from artm_engine.models.languages.dictionary import read_dictionary

        model = self._multilingual()
        if not (path := path or model.settings_.bilingual_dictionary):
            raise SettingsError("this model has no bilingual_dictionary: give the path of one")
        return read_dictionary(Path(path), model.encoder_).unknown

    def _multilingual(self) -> ARTM:
        if not self.languages_:
            raise SettingsError("this model has one language: train it with parallel or language_column")
        return cast("ARTM", self)
