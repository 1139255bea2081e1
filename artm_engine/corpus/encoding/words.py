"""What a model counts a written word as."""

from functools import cached_property

from artm_engine.corpus.phrases.phrasebook import Phrasebook
from artm_engine.text.normaliser import UNKNOWN, Verdict, normaliser
from artm_engine.text.phrase_keys import Keys, token_of
from artm_engine.text.settings import TextSettings
from artm_engine.text.spelling import fold


class Words:
    """`ids` are those of the main modality's tokens, which came `from_text` or ready-made."""

    def __init__(
        self, ids: dict[str, int], settings: TextSettings, book: Phrasebook, from_text: bool
    ) -> None:
        self.ids, self._settings, self._book, self._from_text = ids, settings, book, from_text
        self._normaliser = normaliser(settings)

    def judge(self, form: str) -> Verdict:
        if self._from_text:
            return self._normaliser.judge(form)
        # Ready-made tokens may be words as written, lemmas or stems.
        if form in self.ids:
            return form, form
        token = self._by_spelling.get(fold(form))
        if token is None and (word := self._normaliser(form)):
            token = self._by_spelling.get(word[0])
        return UNKNOWN if token is None else (token, token)

    def token(self, form: str) -> str | None:
        found = self.judge(form)
        return None if isinstance(found, str) else found[0]

    def id_of(self, word: str) -> int | None:
        if self._book.phrases and not word.isalpha():
            [gram] = self._keys.grams([word])
            if gram in self._book.phrases:
                return self.ids.get(token_of(gram))
        return self.ids.get(self.token(word) or word, self.ids.get(word))

    @cached_property
    def _keys(self) -> Keys:
        return Keys(self._settings)

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {fold(token): token for token in reversed(self.ids)}
