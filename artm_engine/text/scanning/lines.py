"""Telling line breaks that end sentences, as in transcripts and lists, from those of wrapped prose."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import inlined, kernel
from artm_engine.text.scanning.points import Points
from artm_engine.text.scanning.scanner import Scan

Column = NDArray[np.int32]

LINE_FEED, RETURN, DOT, EXCLAMATION, QUESTION = b"\n\r.!?"
# Any later character after a text's last word is taken for a stop of another script.
LAST_LATIN = 0xFF
# A wrapped line has such a width, and with the next word it would about reach its text's margin.
NARROWEST, WIDEST, FULL = 20, 160, 0.8
# Prose does not run for more lines than this, on average, without a stop.
LINES_A_SENTENCE = 6


def with_line_ends(texts: Points, found: Scan) -> Column:
    """Each word's sentence, where every line also ends one unless its text is wrapped prose."""
    if "\n" not in texts.joined and "\r" not in texts.joined:
        return found.sentences
    sentences, lines = found.sentences.copy(), np.empty(len(found.starts) + 2, np.int32)
    is_small = np.strings.islower(found.distinct.initials)
    words = found.indptr, found.starts, found.ends, found.form_ids
    _end_lines(texts.values, texts.bounds, *words, is_small, lines, sentences)
    return sentences


@kernel
def _end_lines(
    points: NDArray[np.uint32],
    bounds: NDArray[np.int64],
    indptr: NDArray[np.int64],
    starts: Column,
    ends: Column,
    form_ids: Column,
    is_small: NDArray[np.bool_],
    scratch: Column,
    sentences: Column,
) -> None:
    for d in range(len(indptr) - 1):
        text, first, stop = points[bounds[d] : bounds[d + 1]], indptr[d], indptr[d + 1]
        lines = scratch[: _find_lines(text, starts, first, stop, scratch)]
        if len(lines) < 3 or _is_wrapped(text, lines, starts, ends, sentences):
            continue
        # In a text whose sentences open with capitals, a small letter goes on with the line before.
        capitals = 0
        for i in lines[1:-1]:
            if sentences[i] != sentences[i - 1]:
                capitals += -1 if is_small[form_ids[i]] else 1
        added = 0
        for k in range(1, len(lines) - 1):
            i = lines[k]
            added += sentences[i] + added == sentences[i - 1] and not (capitals > 0 and is_small[form_ids[i]])
            for j in range(np.uint64(i), np.uint64(lines[k + 1])):
                sentences[j] += added


@inlined
def _find_lines(text: NDArray[np.uint32], starts: Column, first: int, stop: int, lines: Column) -> int:
    """Fill `lines` with each line's first word, and then `stop`. Gives how many numbers that is."""
    lines[0], size, word = first, 1, first
    for place in range(len(text)):
        if LINE_FEED <= text[place] <= RETURN:
            while word < stop and starts[np.uint64(word)] < place:
                word += 1
            if lines[size - 1] < word < stop:
                lines[size] = word
                size += 1
    lines[size] = stop
    return size + 1


@inlined
def _is_wrapped(
    text: NDArray[np.uint32], lines: Column, starts: Column, ends: Column, sentences: Column
) -> bool:
    """Judged by the bare lines: those whose sentence goes on in the next."""
    # Lines weigh by their width, so that those of a header or a signature do not outvote the prose.
    n_bare, weight, squares = 0, 0.0, 0.0
    for k in range(len(lines) - 2):
        if sentences[lines[k + 1]] == sentences[lines[k + 1] - 1]:
            width = _width(k, lines, starts, ends)
            n_bare, weight, squares = n_bare + 1, weight + width, squares + width * width
    margin, n_full, full_weight = squares / max(weight, 1.0), 0, 0.0
    for k in range(len(lines) - 2):
        following, width = lines[k + 1], _width(k, lines, starts, ends)
        beside = max(_width(k - 1, lines, starts, ends) if k else 0.0, _width(k + 1, lines, starts, ends))
        reaches = width + 1 + ends[following] - starts[following] >= max(
            NARROWEST, FULL * max(margin, beside)
        )
        if (
            sentences[following] == sentences[following - 1]
            and reaches
            and width <= min(WIDEST, margin / FULL)
        ):
            n_full, full_weight = n_full + 1, full_weight + width
    last = lines[-1] - 1
    mark = text[ends[last]]
    stops = sentences[last] + (mark == DOT or mark == EXCLAMATION or mark == QUESTION or mark > LAST_LATIN)  # noqa: SIM109
    # One long line among short ones is at the margin only because it sets it.
    return (
        2 * full_weight > weight and n_full <= LINES_A_SENTENCE * stops and (n_full > 1 or n_full == n_bare)
    )


@inlined
def _width(k: int, lines: Column, starts: Column, ends: Column) -> float:
    return float(ends[lines[k + 1] - 1] - starts[lines[k]])
