"""Finding the words in raw text, with their places and sentences."""

from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import kernel
from artm_engine.text.scanning.characters import HAN, character_kinds
from artm_engine.text.scanning.codes import Codes, CodeTable, span_codes
from artm_engine.text.scanning.forms import Forms
from artm_engine.text.scanning.markup import blank_markup
from artm_engine.text.scanning.markup_signs import with_signs
from artm_engine.text.scanning.points import Points
from artm_engine.text.scanning.word_bounds import find_words

Column = NDArray[np.int32]

# In all but a short text, a form is used this many times on average, or more.
USES_A_FORM = 8


@dataclass(frozen=True)
class Scan:
    """Text d has the words `indptr[d]:indptr[d + 1]`; word i is written `forms[form_ids[i]]`.

    `uses` counts each form.
    """

    indptr: NDArray[np.int64]
    distinct: Forms
    form_ids: NDArray[np.int32]
    uses: NDArray[np.int32]
    sentences: NDArray[np.int32]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    skipped: dict[str, int] = field(default_factory=dict)
    """How many pieces of each kind were passed over."""

    @property
    def forms(self) -> list[str]:
        return self.distinct.strings


class Spans(NamedTuple):
    """Word i is `values[starts[i]:ends[i]]`, of the texts' code points. Those `blanked` had markup."""

    values: NDArray[np.uint32]
    indptr: NDArray[np.int64]
    sentences: Column
    starts: Column
    ends: Column
    codes: Codes
    skipped: dict[str, int]
    blanked: list[int]


def scan(texts: list[str] | Points) -> Scan:
    """Split texts into words, leaving out markup, URLs and e-mail addresses."""
    points = texts if isinstance(texts, Points) else Points(texts)
    values, indptr, sentences, starts, ends, codes, skipped, blanked = locate_words(points)
    form_ids, firsts = CodeTable().number(codes, USES_A_FORM)
    forms = Forms.copied(codes[firsts], values, starts[firsts], ends[firsts])
    uses = np.zeros(len(forms), np.int32)
    _finish(points.bounds, indptr, starts, ends, form_ids, uses)
    for place in blanked:
        points.write(place, points.texts[place])
    return Scan(indptr, forms, form_ids, uses, sentences, starts, ends, skipped)


def locate_words(points: Points) -> Spans:
    """`scan`, short of telling which words are written alike. It blanks the markup in `points`."""
    pieces, values, kinds = _blank(points), points.values, character_kinds()
    indptr = np.zeros(len(points.bounds), np.int64)
    # Fresh memory is slow, so at first there is room only for words of a usual length.
    for room in (len(values) // 4 + 16, len(values)):
        sentences, starts, ends = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
        codes, tally = np.empty(room, np.uint64), np.zeros(2, np.int64)
        size = find_words(values, kinds, points.bounds, indptr, sentences, starts, ends, codes, tally)
        if size >= 0:
            break
    addresses, has_han = tally.tolist()
    skipped = {"URLs and e-mail addresses": addresses, "markup": sum(pieces.values())}
    found = Spans(
        values, indptr, sentences[:size], starts[:size], ends[:size], codes[:size], skipped, [*pieces]
    )
    return _segmented(found) if has_han else found


def _blank(points: Points) -> dict[int, int]:
    """In place, as a copy would cost as much as the search. Gives the number of pieces, by text."""
    found = {}
    for place in with_signs(points):
        text, pieces = blank_markup(points.texts[place])
        if pieces:
            points.write(place, text)
            found[place] = pieces
    return found


def _segmented(found: Spans) -> Spans:
    """With the stretches of Chinese cut into words."""
    import rjieba

    values, indptr, sentences, starts, ends, codes, _, _ = found
    han = np.flatnonzero(character_kinds().take(values.take(starts)) == HAN)
    cuts = list(map(rjieba.cut, Forms.copied(codes[han], values, starts[han], ends[han])))
    sizes = np.fromiter(map(len, cuts), np.int64)
    lengths = np.fromiter(map(len, chain.from_iterable(cuts)), np.int64)
    stops = lengths.cumsum() + (ends[han] - (ends[han] - starts[han]).cumsum()).repeat(sizes)
    added = han.repeat(sizes - 1)
    places = (han - np.arange(len(han))).repeat(sizes) + np.arange(len(lengths))
    sentences = np.insert(sentences, added, sentences[added])
    starts, ends, codes = np.insert(starts, added, 0), np.insert(ends, added, 0), np.insert(codes, added, 0)
    starts[places], ends[places] = stops - lengths, stops
    codes[places] = span_codes(values, stops - lengths, stops)
    indptr = indptr + added.searchsorted(indptr)
    return found._replace(indptr=indptr, sentences=sentences, starts=starts, ends=ends, codes=codes)


@kernel
def _finish(
    bounds: NDArray[np.int64],
    indptr: NDArray[np.int64],
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
    form_ids: NDArray[np.int32],
    uses: NDArray[np.int32],
) -> None:
    """Count the forms, and each word's place from the start of its own text."""
    for d in range(len(indptr) - 1):
        for i in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):
            starts[i] -= bounds[d]
            ends[i] -= bounds[d]
            uses[np.uint32(form_ids[i])] += 1
