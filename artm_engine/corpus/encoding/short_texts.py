"""Counting a few short texts, for which setting up a pass over an input would be most of the work."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from artm_engine.corpus.batch import Batch, TokenOrder
from artm_engine.corpus.building.boilerplate import RUN
from artm_engine.corpus.kernels import merge_repeats
from artm_engine.text.readers.columns import find_column
from artm_engine.text.scanning.lines import with_line_ends
from artm_engine.text.scanning.points import Points
from artm_engine.text.tokenizers import split

if TYPE_CHECKING:
    from artm_engine.corpus.encoder import Encoder

MOST_CHARACTERS, MOST_TEXTS = 20_000, 1000
FORMS_REMEMBERED = 100_000
# In place of a word's id. Boilerplate is made of the tokens that the rules keep, known or not.
UNKNOWN, DROPPED = -1, -2


class ShortTexts(dict[str, int]):
    """Remembers twice each written form's word id, plus one if its token is in a run of boilerplate."""

    def __init__(self, encoder: Encoder) -> None:
        settings, self._words = encoder.text_settings, encoder.words
        self._tokenizer, self._n_words = settings.tokenizer, len(encoder.vocabulary)
        self._in_runs = {token for run in encoder.boilerplate.runs for token in run}
        counts_ids = find_column(["id"], [column.column for column in encoder.columns])
        adds = settings.needs_order or settings.char_ngrams or settings.entities
        self._applies = encoder.vocabulary.named and not (adds or counts_ids or encoder.languages)

    def __missing__(self, form: str) -> int:
        if len(self) >= FORMS_REMEMBERED:
            self.clear()
        token = self._words.token(form)
        word = DROPPED if token is None else self._words.ids.get(token, UNKNOWN)
        self[form] = entry = 2 * word + (token in self._in_runs)
        return entry

    def batch(self, texts: list[str]) -> Batch | None:
        """What a whole pass would give; None if the texts are long, or more than single words may count."""
        if not self._applies or len(texts) > MOST_TEXTS or sum(map(len, texts)) > MOST_CHARACTERS:
            return None
        points = Points(texts)
        found = split(points, self._tokenizer)
        entries = np.fromiter(map(self.__getitem__, found.forms), np.int32, len(found.uses))
        if self._in_runs:
            tokens = entries.take(found.form_ids)
            if b"\1" * RUN in (tokens[tokens != 2 * DROPPED] & 1).astype(np.uint8).tobytes():
                return None
        places = with_line_ends(points, found), found.starts, found.ends
        order = TokenOrder(found.indptr, found.form_ids, *places).renumber(entries >> 1)
        ones = np.ones(len(order.words), np.float32)
        return Batch(*merge_repeats(order.indptr, order.words, ones, self._n_words), order)
