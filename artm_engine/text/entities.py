"""Named entities as ready-made tokens."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from artm_engine.text.documents import Bags, Numbering
from artm_engine.text.headwords import headword
from artm_engine.text.normaliser import Normaliser
from artm_engine.text.phrase_settings import ENTITY_MODALITY
from artm_engine.text.recognisers import recogniser
from artm_engine.text.settings import TextSettings
from artm_engine.text.spelling import fold

# Recognisers take memory in proportion to a text, so a long one goes in pieces.
PIECE_CHARACTERS = 5000
MAX_NAME_CHARACTERS = 100
_AFFIXES = re.compile(r"^the | ?['’]s$").sub
_WORDS = re.compile(r"\w+(?:[-+#]+\w*)*").findall


class Entities:
    """Finds the entities in texts. All the inflections of a name are one token."""

    def __init__(self, name: str) -> None:
        self._recognise = recogniser(name)
        # Stemming would confuse names such as William and Williams, so only Russian words are reduced.
        self._lemma = Normaliser(TextSettings(language="russian", drop_function_words=False))
        self._uses = defaultdict[str, Counter[str]](Counter)

    def bags(self, texts: list[str]) -> Bags:
        pieces = [list(_pieces(text)) for text in texts]
        found = iter(self._recognise([piece for text in pieces for piece in text]))
        numbers = Numbering[str]()
        entries: list[int] = []
        indptr = [0]
        for text in pieces:
            tokens = (self._token(name) for names in islice(found, len(text)) for name in names)
            entries += [numbers[token] for token in tokens if token]
            indptr.append(len(entries))
        terms = [(ENTITY_MODALITY, token) for token in numbers]
        return Bags(
            np.array(indptr, np.int64), np.array(entries, np.int32), np.ones(len(entries), np.float32), terms
        )

    def label(self, token: str) -> str:
        return headword(self._uses[token])

    def _token(self, name: str) -> str:
        name = _AFFIXES("", " ".join(name.split()))
        if len(name) > MAX_NAME_CHARACTERS:
            return ""
        words = _WORDS(fold(name).removeprefix("the "))
        token = " ".join((self._lemma(word) or [word])[0] for word in words)
        self._uses[token][name] += 1
        return token


def _pieces(text: str) -> Iterator[str]:
    """Cut after a paragraph where possible, else after a sentence, else between words."""
    start = 0
    while len(text) - start > PIECE_CHARACTERS:
        limit = start + PIECE_CHARACTERS
        cuts = (
            text.rfind(mark, start + PIECE_CHARACTERS // 2, limit) + 1 for mark in ("\n\n", ". ", "。", " ")
        )
        end = next(filter(None, cuts), limit)
        yield text[start:end]
        start = end
    if text[start:].strip():
        yield text[start:]
