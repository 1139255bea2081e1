"""Turning new input into the word ids of an existing vocabulary."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch, recut
from artm_engine.corpus.building.boilerplate import Boilerplate
from artm_engine.corpus.columns.base import ColumnModality
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoding.documents import encode_chunks, recode
from artm_engine.corpus.encoding.matching import Matched, match
from artm_engine.corpus.encoding.short_texts import ShortTexts
from artm_engine.corpus.encoding.words import Words
from artm_engine.corpus.languages.identification import Identifier
from artm_engine.corpus.languages.language import Language
from artm_engine.corpus.phrases.phrasebook import Phrasebook
from artm_engine.corpus.spill import spilled
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.errors import InputError, SettingsError
from artm_engine.schema import validate
from artm_engine.text import recognisers
from artm_engine.text.languages import AUTO
from artm_engine.text.lexicon import Lexicon
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.readers.memory import read_texts
from artm_engine.text.settings import TextSettings
from artm_engine.text.source import locate


class Encoder:
    """A vocabulary with the settings that made it.

    `from_text` is false when the tokens came ready-made, from a bag-of-words file or a matrix.
    The vocabulary's last modalities are those of `columns`, which are counted from the documents' table.
    `languages` has the modalities that are languages, the main one first, or is empty if there is one.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        read_settings: ReadSettings | None = None,
        text_settings: TextSettings | None = None,
        *,
        from_text: bool = False,
        boilerplate: Boilerplate | None = None,
        phrasebook: Phrasebook | None = None,
        columns: Sequence[ColumnModality] = (),
        languages: Mapping[str, Language] | None = None,
    ) -> None:
        self.columns, self.languages = tuple(columns), dict(languages or {})
        self.vocabulary = vocabulary
        self.read_settings = read_settings or ReadSettings()
        self.text_settings = text_settings or TextSettings()
        self.from_text = from_text
        self.boilerplate = boilerplate or Boilerplate()
        self.phrasebook = phrasebook or Phrasebook()

    def encode(self, X: Iterable[str | None] | Corpus) -> Corpus:
        """Count strings, or another corpus, over this vocabulary. Unknown words are left out."""
        return recode(self, X) if isinstance(X, Corpus) else encode_chunks(self, read_texts(X))

    @cached_property
    def read_vocabulary(self) -> Vocabulary:
        """The vocabulary without the modalities of `columns`."""
        return self.vocabulary.without_last(len(self.columns)) if self.columns else self.vocabulary

    def match(self, X: Corpus) -> Matched:
        """Find the words of a corpus, from before its own frequency limits if they are still at hand."""
        return match(self, X)

    def renumbered(self, batches: Iterable[Batch], ids: NDArray[np.int32]) -> list[Batch]:
        """Over this vocabulary, in which term i is the word `ids[i]`."""
        words = self.vocabulary
        main = words.modalities[words.main]
        return spilled(recut(batch.renumber(ids, main, len(words)) for batch in batches))

    def with_vocabulary(self, vocabulary: Vocabulary) -> Encoder:
        return Encoder(
            vocabulary,
            self.read_settings,
            self.text_settings,
            from_text=self.from_text,
            boilerplate=self.boilerplate,
            phrasebook=self.phrasebook,
            columns=self.columns,
            languages=self.languages,
        )

    def of_language(self, modality: str) -> Encoder:
        """One language's words and rules, as an encoder of their own. The main language's is this one."""
        return self._other_languages.get(modality, self)

    @cached_property
    def identifier(self) -> Identifier:
        """Tells apart `languages`."""
        settings = [self.of_language(name).text_settings for name in self.languages]
        return Identifier(settings, [self.vocabulary.ids[name] for name in self.languages])

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        """Which of the vocabulary's tokens are the text's own words, in any language."""
        marks = np.zeros(len(self.vocabulary), np.bool_)
        for name in self.languages or [self.vocabulary.main]:
            marks[self.vocabulary.modalities[name]] = True
        return marks

    def lexicon(self) -> Lexicon:
        """For one pass over new texts in the main language."""
        # Without a judge the lexicon is faster, but would detect a language that was left open.
        settled = self.from_text and self.text_settings.language != AUTO
        return Lexicon(self.text_settings, None if settled else self.words.judge)

    def token_for(self, word: str) -> str | None:
        """What a written word is counted as, whether or not the vocabulary has it; None if it is dropped."""
        return self.words.token(word)

    def read(self, path: str | Path, *, entities: str | Path | None = None, **read_options: Any) -> Corpus:
        """Read a file or a folder over this vocabulary. The training columns are used where they exist."""
        if entities is not None:
            self.use_entities(entities)
        source = locate(Path(path), validate(ReadSettings, read_options), self.usual_columns())
        return encode_chunks(self, source.chunks())

    def use_entities(self, pipeline: str | Path) -> None:
        """Name the spaCy pipeline again, or say where it is now. Loading a model never loads one."""
        if not self.text_settings.entities:
            raise SettingsError(f"entities={str(pipeline)!r}: this model was trained without entities")
        recognisers.allow(str(pipeline))
        self.text_settings = self.text_settings.model_copy(update={"entities": str(pipeline)})

    def save(self, folder: str | Path) -> None:
        """Write `encoder.json` into an existing folder."""
        from artm_engine.corpus.encoding.stored import write_encoder

        write_encoder(self, folder)

    @staticmethod
    def load(folder: str | Path) -> Encoder:
        from artm_engine.corpus.encoding.stored import read_encoder

        return read_encoder(folder)

    def word_id(self, word: str) -> int | None:
        """The id of a word or a phrase of the main modality, given in any of its forms."""
        return self.words.id_of(word)

    def usual_columns(self) -> ReadSettings:
        """The columns that training read, to be used in new input that has them."""
        columns = filterfalse(self.text_settings.adds_modality, list(self.read_vocabulary.modalities)[1:])
        others = filterfalse(self.languages.__contains__, columns)
        return self.read_settings.model_copy(update={"modalities": tuple(others)})

    def require_words(self) -> None:
        if not self.vocabulary.named:
            raise InputError(
                "the model was fitted on a matrix without tokens, so it takes only such a matrix; "
                "to give it words, fit it on Corpus.from_matrix(X, tokens)"
            )

    @cached_property
    def words(self) -> Words:
        ids = self.vocabulary.ids[self.vocabulary.main]
        return Words(ids, self.text_settings, self.phrasebook, self.from_text)

    @cached_property
    def short_texts(self) -> ShortTexts:
        return ShortTexts(self)

    @cached_property
    def _other_languages(self) -> dict[str, Encoder]:
        words, found = self.vocabulary, {}
        for name, language in list(self.languages.items())[1:]:
            own = Vocabulary(words.tokens[words.modalities[name]], words.labels[words.modalities[name]])
            settings, book = language.settings(self.text_settings), self.phrasebook.of_language(language.name)
            found[name] = Encoder(own, None, settings, from_text=self.from_text, phrasebook=book)
        return found
