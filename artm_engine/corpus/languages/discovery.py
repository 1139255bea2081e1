"""Finding the languages of the training documents, in their parallel columns or their language column."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from artm_engine.corpus.building.chunk_work import Scanned, scan_chunks
from artm_engine.corpus.languages.counting import LanguageCounting
from artm_engine.corpus.languages.identification import Identifier
from artm_engine.corpus.languages.language import Language
from artm_engine.corpus.tokens import Terms
from artm_engine.errors import InputError, SettingsError
from artm_engine.text.documents import Chunk, LimitError, listing
from artm_engine.text.languages import AUTO, LANGUAGES, NONE
from artm_engine.text.lexicon import Lexicon
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.readers.columns import find_column
from artm_engine.text.readers.versions import UNTAGGED, column_and_rules, language_name
from artm_engine.text.settings import MAIN_MODALITY, TextSettings

MAX_LANGUAGES = 100


class NewLanguages(LanguageCounting):
    """The first chunk decides which language is the main one."""

    def __init__(self, read: ReadSettings, settings: TextSettings) -> None:
        super().__init__(Lexicon(settings), settings)
        self._read, self._settings = read, settings
        self._rules = dict(map(column_and_rules, read.parallel))
        self._languages: dict[str, Language] = {}
        self._by_key: dict[str, str] = {}

    def modalities_of(self, tags: Counter[str]) -> dict[str, str | None]:
        if self._read.parallel:
            keys = {tag: tag for tag in tags}
            first = [UNTAGGED] if UNTAGGED in tags else [*filter(tags.__contains__, self._rules)]
        else:
            keys, sizes = {tag: language_name(tag) for tag in tags}, Counter[str]()
            for tag, key in keys.items():
                sizes[key] += tags[tag] * bool(key)
            asked = [name for name in self._settings.language.split("+") if sizes[name]]
            first = [*asked, *(key for key, n in sizes.most_common() if n)]
            keys = {tag: key for tag, key in keys.items() if key}
            if not (first or self._languages):
                raise InputError(
                    f"the column '{self._read.language_column}' names no language in the first rows"
                )
        for key in (*(() if self._languages else first[:1]), *keys.values()):
            if key not in self._by_key:
                self._add(key)
        return {tag: self._by_key[keys[tag]] if tag in keys else None for tag in tags}

    def identifier(self) -> Identifier:
        settings = [each.settings(self._settings) for each in self._languages.values()]
        return Identifier(
            settings, [dict.fromkeys(each.tokens) for each in (self.lexicon, *self.others.values())]
        )

    def _scanned(self, chunks: Iterable[Chunk]) -> Iterator[tuple[Chunk, Scanned]]:
        # An untagged text is told by the words met so far, which must not depend on how far ahead we read.
        return scan_chunks(chunks, self._settings, in_turn=not self._read.parallel)

    def terms(self, main: str | None) -> Terms:
        terms = super().terms(main)
        languages = self._detected() if self.from_text else self._among_modalities(terms)
        if len(languages) < 2 and self._read.parallel:
            raise InputError("parallel needs a table with a text column for each of two or more languages")
        if len(languages) < 2:
            self.notes.append("The documents are all in one language.")
            return terms
        return replace(terms, languages={name: each.model_dump() for name, each in languages.items()})

    def _add(self, key: str) -> None:
        if len(self._languages) == MAX_LANGUAGES:
            raise LimitError(
                f"the documents have over the limit of {MAX_LANGUAGES} languages, "
                f"such as {listing(self._by_key, 5)}; is that the right column?"
            )
        name = key if self._languages else MAIN_MODALITY
        if name in self._languages or name in self._read.modalities or self._settings.adds_modality(name):
            raise SettingsError(f"'{name}' cannot be both a language and another modality")
        given = self._settings.language
        usual = given if given == NONE or (self._read.parallel and not self._languages) else AUTO
        if self._read.parallel:
            language = Language(name=key or name, rules=self._rules.get(key) or usual, column=key or None)
        elif key in LANGUAGES:
            language = Language(name=key, rules=NONE if given == NONE else key)
        elif len(key) == 2 and key.isascii() and key.isalpha():
            # A code says what the language is; detection would take Ukrainian for Russian.
            language = Language(name=key, rules=NONE)
            self.notes.append(f"There are no rules for {key!r}: list its function words in stop_words.")
        else:
            language = Language(name=key, rules=usual)
        if self._languages:
            self.others[name] = Lexicon(language.settings(self._settings))
        else:
            self.lexicon = Lexicon(self._settings.model_copy(update={"language": language.rules}))
        self._languages[name], self._by_key[key] = language, name

    def _detected(self) -> dict[str, Language]:
        lexicons = self._lexicons
        leading = {name: each.language.split("+")[0] for name, each in lexicons.items()}
        uses, found = Counter(leading.values()), {}
        for name, language in self._languages.items():
            own = leading[name]
            named = self._read.parallel and own in LANGUAGES and uses[own] == 1
            update = {"rules": lexicons[name].language, "name": own if named else language.name}
            found[name] = language.model_copy(update=update)
        for name, lexicon in self.others.items():
            # The other notes advise the setting `language`, which is the main language's.
            told = [note for note in lexicon.notes() if not note.startswith("Some of the text looks")]
            self.notes += [f"{name}: {note}" for note in told]
        return found

    def _among_modalities(self, terms: Terms) -> dict[str, Language]:
        """A bag of words has modalities in place of columns."""
        if self._read.language_column:
            raise InputError(
                "language_column needs raw text; for a bag of words, name its modalities in parallel"
            )
        found = {terms.main: Language(name=terms.main, rules=self._settings.language)}
        for wanted, rules in self._rules.items():
            if (name := find_column([wanted], terms.names)) is None:
                raise InputError(
                    f"parallel: there is no modality '{wanted}'; there are {listing(terms.names)}"
                )
            found.setdefault(name, Language(name=name, rules=rules or AUTO, column=name))
        return found
