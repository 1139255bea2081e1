"""Turning new input into the word ids of an existing vocabulary."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json, to_json

from artm_engine.corpus.batch import Batch, recut
from artm_engine.corpus.boilerplate import Boilerplate
from artm_engine.corpus.columns.base import ColumnModality, beside
from artm_engine.corpus.counting import Counting
from artm_engine.corpus.enrichment import enrich
from artm_engine.corpus.languages.counting import KnownLanguages
from artm_engine.corpus.languages.identification import Identifier
from artm_engine.corpus.languages.language import Language
from artm_engine.corpus.languages.matching import by_language
from artm_engine.corpus.phrasebook import Phrasebook
from artm_engine.corpus.spill import spilled
from artm_engine.corpus.tokens import Terms, Tokens
from artm_engine.corpus.vocabulary import ColumnNumbers, Vocabulary
from artm_engine.errors import InputError, SettingsError, StorageError
from artm_engine.schema import validate
from artm_engine.text import recognisers
from artm_engine.text.cells import find
from artm_engine.text.documents import Chunk
from artm_engine.text.languages import AUTO
from artm_engine.text.lexicon import Lexicon
from artm_engine.text.normaliser import UNKNOWN, Normaliser, Verdict
from artm_engine.text.phrase_keys import Keys, token_of
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.readers.memory import read_texts
from artm_engine.text.settings import TextSettings
from artm_engine.text.source import locate
from artm_engine.text.spelling import fold

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.corpus import Corpus

FILE = "encoder.json"


class Matched(NamedTuple):
    """Documents as a model counts them, before the words that it lacks are dropped."""

    tokens: Tokens
    names: list[str]
    """What the model calls each modality of the terms."""
    ids: NDArray[np.int32]
    """Each term's word, or −1."""
    alike: bool
    """Whether the terms were normalised as the model's words were."""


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
        from artm_engine.corpus.corpus import Corpus

        if not isinstance(X, Corpus):
            return self._encode_chunks(read_texts(X))
        if X.vocabulary == self.vocabulary:
            return X
        read = self.read_vocabulary
        if not X.vocabulary.named and len(X.vocabulary) != len(read):
            raise InputError(
                f"X has {len(X.vocabulary)} features, but ARTM is expecting {len(read)} "
                "features as input: give the matrix the model's columns, or name its tokens"
            )
        if X.vocabulary.named and X.vocabulary != read:
            matched = self.match(X)
        elif self.columns:
            same = (
                Tokens(Terms.of(read), X.batches),
                list(read.modalities),
                np.arange(len(read), dtype=np.int32),
            )
            matched = self._with_columns(Matched(*same, True), lambda: X.documents)
        else:
            return X.recoded(X.batches, self)
        return X.recoded(self.renumbered(matched.tokens.batches, matched.ids), self)

    @cached_property
    def read_vocabulary(self) -> Vocabulary:
        """The vocabulary without the modalities of `columns`."""
        return self.vocabulary.without_last(len(self.columns)) if self.columns else self.vocabulary

    def match(self, X: Corpus) -> Matched:
        """Find the words of a corpus, from before its own frequency limits if they are still at hand."""
        self._require_words()
        tokens, theirs = X.unfiltered, X.encoder
        terms, batches = (tokens.terms, tokens.batches) if tokens else (Terms.of(X.vocabulary), X.batches)
        raw = terms.language is not None if tokens else theirs.from_text
        if raw:
            self._require_the_text(terms, theirs.text_settings)
        alike = raw == theirs.from_text == self.from_text
        alike &= theirs.text_settings.language == self.text_settings.language
        alike &= theirs.text_settings.tokenizer == self.text_settings.tokenizer
        return self._with_columns(self._match(batches, terms, raw, alike), lambda: X.documents)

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
        return Lexicon(self.text_settings, None if settled else self._judge)

    def token_for(self, word: str) -> str | None:
        """What a written word is counted as, whether or not the vocabulary has it; None if it is dropped."""
        found = self._judge(word)
        return None if isinstance(found, str) else found[0]

    def read(self, path: str | Path, *, entities: str | Path | None = None, **read_options: Any) -> Corpus:
        """Read a file or a folder over this vocabulary. The training columns are used where they exist."""
        if entities is not None:
            self.use_entities(entities)
        source = locate(Path(path), validate(ReadSettings, read_options), self._usual_columns())
        return self._encode_chunks(source.chunks())

    def use_entities(self, pipeline: str | Path) -> None:
        """Name the spaCy pipeline again, or say where it is now. Loading a model never loads one."""
        if not self.text_settings.entities:
            raise SettingsError(f"entities={str(pipeline)!r}: this model was trained without entities")
        recognisers.allow(str(pipeline))
        self.text_settings = self.text_settings.model_copy(update={"entities": str(pipeline)})

    def save(self, folder: str | Path) -> None:
        """Write `encoder.json` into an existing folder."""
        words = self.vocabulary
        state = {
            "read": self.read_settings.model_dump(mode="json"),
            "text": self.text_settings.model_dump(mode="json"),
            "from_text": self.from_text,
            "boilerplate": self.boilerplate.runs,
            "phrasebook": self.phrasebook.state(),
            "modalities": {name: [ids.start, ids.stop] for name, ids in words.modalities.items()},
            "columns": [column.model_dump(mode="json") for column in self.columns],
            "languages": {name: each.model_dump() for name, each in self.languages.items()},
            "size": len(self.read_vocabulary),
            "column_tokens": None if words.named else words.tokens[len(self.read_vocabulary) :],
            "tokens": list(words.tokens) if words.named else None,
            "labels": None if words.labels is words.tokens else list(words.labels),
        }
        (Path(folder) / FILE).write_bytes(to_json(state))

    @classmethod
    def load(cls, folder: str | Path) -> Encoder:
        path = Path(folder) / FILE
        try:
            state = from_json(path.read_bytes(), cache_strings=False)
            modalities = {name: slice(*ids) for name, ids in state["modalities"].items()}
            tokens = state["tokens"] or ColumnNumbers(state["size"], state.get("column_tokens") or ())
            return cls(
                Vocabulary(tokens, state["labels"], modalities),
                validate(ReadSettings, state["read"]),
                validate(TextSettings, state["text"]),
                from_text=state["from_text"],
                boilerplate=Boilerplate(state.get("boilerplate", ())),
                phrasebook=Phrasebook.from_state(state["phrasebook"]) if "phrasebook" in state else None,
                columns=[ColumnModality.load(each) for each in state.get("columns", ())],
                languages={name: validate(Language, own) for name, own in state.get("languages", {}).items()},
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise StorageError(f"{path} is missing or damaged: {error}") from None

    def word_id(self, word: str) -> int | None:
        """The id of a word or a phrase of the main modality, given in any of its forms."""
        found = self._judge(word)
        ids = self.vocabulary.ids[self.vocabulary.main]
        if self.phrasebook.phrases and not word.isalpha():
            [gram] = self._keys.grams([word])
            if gram in self.phrasebook.phrases:
                return ids.get(token_of(gram))
        return ids.get(word if isinstance(found, str) else found[0], ids.get(word))

    def _encode_chunks(self, chunks: Iterable[Chunk]) -> Corpus:
        from artm_engine.corpus.corpus import Corpus

        self._require_words()
        counting = KnownLanguages(self) if self.languages else Counting(self.lexicon(), self.text_settings)
        batches = spilled(counting.batches(chunks))
        terms = counting.terms(None)
        alike = counting.from_text or not self.from_text
        normalised = counting.from_text and self.from_text
        matched = self._match(batches, terms, counting.from_text, alike, normalised=normalised)
        matched = self._with_columns(matched, counting.table.frame)
        return Corpus(
            self.renumbered(matched.tokens.batches, matched.ids),
            self,
            counting.table.frame,
            notes=counting.notes,
            unfiltered=partial(Tokens, terms, batches),
            identities=partial(np.asarray, counting.identities()),
        )

    def _match(
        self, batches: Sequence[Batch], terms: Terms, raw: bool, alike: bool, *, normalised: bool = False
    ) -> Matched:
        """The batches are over `terms`, which came from `raw` text or were ready-made.

        Unless they were normalised `alike`, words are matched by label. `normalised` is as in `RunningText`.
        """
        boilerplate, book = self.boilerplate if raw else Boilerplate(), self.phrasebook
        tokens = enrich(
            Tokens(terms, batches), self.text_settings, boilerplate, lambda _: book, normalised=normalised
        ).tokens
        terms = tokens.terms
        words, names = self.vocabulary, list(terms.names)
        if raw or (words.main not in names and terms.main not in words.modalities):
            names[names.index(terms.main)] = words.main
        if self.languages:
            terms, names = by_language(self, terms, names)
            tokens = replace(tokens, terms=terms)
        known = [words.ids.get(name, {}) for name in names]
        ids = [known[m].get(token, -1) for m, token in zip(terms.modality, terms.tokens, strict=True)]
        if not alike:
            for term, (m, label) in enumerate(zip(terms.modality, terms.labels, strict=True)):
                if names[m] == words.main and (w := self.word_id(label)) is not None:
                    ids[term] = w
        return Matched(tokens, names, np.array(ids, np.int32), alike)

    def _with_columns(self, matched: Matched, documents: Callable[[], pl.DataFrame]) -> Matched:
        """A column that the documents have takes the place of any modality that was read under its name."""
        for column in self.columns:
            if (values := find(documents(), column.column)) is None:
                continue
            counted, terms, name = column.count(values), matched.tokens.terms, column.column
            known, kept = self.vocabulary.ids[name], np.array([each != name for each in matched.names])
            grown = replace(
                terms,
                names=[*terms.names, name],
                modality=terms.modality + [len(terms.names)] * len(counted.tokens),
                tokens=[*terms.tokens, *counted.tokens],
                labels=[*terms.labels, *counted.labels],
            )
            own = [known.get(token, -1) for token in counted.tokens]
            matched = Matched(
                Tokens(grown, spilled(beside(matched.tokens.batches, counted.batch, len(terms.tokens)))),
                [*("" if each == name else each for each in matched.names), name],
                np.append(np.where(kept[terms.modality], matched.ids, -1), own).astype(np.int32),
                matched.alike,
            )
        return matched

    def _usual_columns(self) -> ReadSettings:
        columns = filterfalse(self.text_settings.adds_modality, list(self.read_vocabulary.modalities)[1:])
        others = filterfalse(self.languages.__contains__, columns)
        return self.read_settings.model_copy(update={"modalities": tuple(others)})

    def _require_the_text(self, terms: Terms, theirs: TextSettings) -> None:
        """Another corpus of raw text may have kept too little of it."""
        ours = self.text_settings
        if (ours.needs_order and terms.forms is None) or ours.entities not in (None, theirs.entities):
            raise InputError(
                "this corpus was read without the model's phrases, ngrams or entities: "
                "give the texts themselves, or read them with model.encoder_.read(path)"
            )

    def _require_words(self) -> None:
        if not self.vocabulary.named:
            raise InputError(
                "the model was fitted on a matrix without tokens, so it takes only such a matrix; "
                "to give it words, fit it on Corpus.from_matrix(X, tokens)"
            )

    def _judge(self, form: str) -> Verdict:
        if self.from_text:
            return self._normaliser.judge(form)
        # Ready-made tokens may be words as written, lemmas or stems.
        if form in self.vocabulary.ids[self.vocabulary.main]:
            return form, form
        token = self._by_spelling.get(fold(form))
        if token is None and (word := self._normaliser(form)):
            token = self._by_spelling.get(word[0])
        return UNKNOWN if token is None else (token, token)

    @cached_property
    def _other_languages(self) -> dict[str, Encoder]:
        words, found = self.vocabulary, {}
        for name, language in list(self.languages.items())[1:]:
            own = Vocabulary(words.tokens[words.modalities[name]], words.labels[words.modalities[name]])
            found[name] = Encoder(own, None, language.settings(self.text_settings), from_text=self.from_text)
        return found

    @cached_property
    def _keys(self) -> Keys:
        return Keys(self.text_settings)

    @cached_property
    def _normaliser(self) -> Normaliser:
        return Normaliser(self.text_settings)

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {fold(token): token for token in reversed(self.vocabulary.ids[self.vocabulary.main])}
