"""Counting a few short texts, for which setting up a pass over an input would be most of the work."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch, TokenOrder
from artm_engine.corpus.building.boilerplate import RUN
from artm_engine.corpus.kernels import merge_repeats
from artm_engine.text.readers.columns import find_column
from artm_engine.text.scanning.lines import with_line_ends
from artm_engine.text.scanning.points import Points
from artm_engine.text.scanning.scanner import Scan, locate_words
from artm_engine.text.tokenizers import split

if TYPE_CHECKING:
    from artm_engine.corpus.encoder import Encoder

MOST_CHARACTERS, MOST_TEXTS = 20_000, 1000
# In fewer characters than this, looking every word up is quicker than finding the distinct ones first.
FEW_CHARACTERS = 2000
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

    def batch(self, texts: list[str], found: Scan | None = None) -> Batch | None:
        """What a whole pass would give; None if the texts are long, or more than single words may count.

        `found` is what the encoder's tokenizer finds in them, if that is at hand.
        """
        if not self._applies or len(texts) > MOST_TEXTS or sum(map(len, texts)) > MOST_CHARACTERS:
            return None
        points = Points(texts)
        found = found or split(points, self._tokenizer)
        entries = np.fromiter(map(self.__getitem__, found.forms), np.int32, len(found.uses))
        if self._in_runs and _may_hold_a_run(entries.take(found.form_ids)):
            return None
        places = with_line_ends(points, found), found.starts, found.ends
        order = TokenOrder(found.indptr, found.form_ids, *places).renumber(entries >> 1)
        return self._counted(order.indptr, order.words, order)

    def counts(self, texts: list[str]) -> Batch | None:
        """`batch`, for whoever can do without the order of the words."""
        if not self._applies or self._tokenizer or sum(map(len, texts)) + len(texts) > FEW_CHARACTERS:
            return self.batch(texts)
        found = locate_words(Points(texts))
        text = str(found.values.data, "utf-32-le", "surrogatepass")
        spans = zip(found.starts.tolist(), found.ends.tolist(), strict=True)
        entries = np.fromiter(map(self.__getitem__, [text[a:b] for a, b in spans]), np.int32, len(found.ends))
        return (
            None if self._in_runs and _may_hold_a_run(entries) else self._counted(found.indptr, entries >> 1)
        )

    def _counted(
        self, indptr: NDArray[np.int64], words: NDArray[np.int32], order: TokenOrder | None = None
    ) -> Batch:
        ones = np.empty(len(words), np.float32)
        ones.fill(1)
        return Batch(*merge_repeats(indptr, words, ones, self._n_words), order)


def _may_hold_a_run(entries: NDArray[np.int32]) -> bool:
    return b"\1" * RUN in (entries[entries != 2 * DROPPED] & 1).astype(np.uint8).tobytes()
