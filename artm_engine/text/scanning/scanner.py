"""Finding the words in raw text, with their places and sentences."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import kernel
from artm_engine.text.scanning.characters import HAN, character_kinds
from artm_engine.text.scanning.codes import CodeTable, span_codes
from artm_engine.text.scanning.forms import Forms
from artm_engine.text.scanning.markup import SIGNS, blank_markup
from artm_engine.text.scanning.points import Points
from artm_engine.text.scanning.word_bounds import find_words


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


def scan(texts: list[str] | Points) -> Scan:
    """Split texts into words, leaving out markup, URLs and e-mail addresses."""
    points, markup = _without_markup(texts if isinstance(texts, Points) else Points(texts))
    values, kinds = points.values, character_kinds()
    indptr = np.zeros(len(points.bounds), np.int64)
    # Fresh memory is slow, so at first there is room only for words of a usual length.
    for room in (len(values) // 4 + 16, len(values)):
        sentences, starts, ends = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
        codes, tally = np.empty(room, np.uint64), np.zeros(2, np.int64)
        size = find_words(values, kinds, points.bounds, indptr, sentences, starts, ends, codes, tally)
        if size >= 0:
            break
    sentences, starts, ends, codes = sentences[:size], starts[:size], ends[:size], codes[:size]
    addresses, has_han = tally.tolist()
    if has_han:
        is_han = kinds[values[starts]] == HAN
        source, starts, ends = _segment(points.joined, is_han, starts, ends)
        indptr, sentences, codes, cut = (
            source.searchsorted(indptr),
            sentences[source],
            codes[source],
            is_han[source],
        )
        codes[cut] = span_codes(values, starts[cut].astype(np.int64), ends[cut].astype(np.int64))

    form_ids, firsts = CodeTable().number(codes)
    forms = Forms.copied(codes[firsts], values, starts[firsts], ends[firsts])
    uses = np.zeros(len(forms), np.int32)
    _finish(points.bounds, indptr, starts, ends, form_ids, uses)
    skipped = {"URLs and e-mail addresses": addresses, "markup": markup}
    return Scan(indptr, forms, form_ids, uses, sentences, starts, ends, skipped)


def _without_markup(points: Points) -> tuple[Points, int]:
    """With the number of pieces that were blanked."""
    if not any(map(points.joined.__contains__, SIGNS)):
        return points, 0
    texts, pieces = zip(*map(blank_markup, points.texts), strict=True)
    return Points(texts) if any(pieces) else points, sum(pieces)


def _segment(
    text: str, is_han: NDArray[np.bool_], starts: NDArray[np.int32], ends: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]:
    """Cut the stretches of Chinese into words. Gives each word's stretch, start and end."""
    import rjieba

    spans = zip(starts[is_han].tolist(), ends[is_han].tolist(), strict=True)
    cuts = [list(map(len, rjieba.cut(text[start:end]))) for start, end in spans]
    pieces = np.ones(len(starts), np.int64)
    pieces[is_han] = list(map(len, cuts))
    source = np.arange(len(starts)).repeat(pieces)
    lengths = (ends - starts)[source]
    lengths[is_han[source]] = [length for cut in cuts for length in cut]
    new_ends = lengths.cumsum(dtype=np.int32) + (ends - (ends - starts).cumsum(dtype=np.int32))[source]
    return source, new_ends - lengths, new_ends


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
