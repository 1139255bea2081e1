"""Where words, sentences and addresses begin and end in a run of code points."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import inlined, kernel
from artm_engine.text.scanning.characters import (
    APOSTROPHE,
    CYRILLIC,
    DIGIT,
    ENCLOSER,
    HAN,
    HYPHEN,
    MARK,
    NEWLINE,
    OTHER,
    SPACE,
    STOP,
    UNDERSCORE,
)
from artm_engine.text.scanning.codes import EMPTY, Codes, extended, span_code

AT, BLANK, BRACKET, COLON, DOT, ESCAPE, HASH, MINUS, PLUS, SEMICOLON, SLASH = b"@ [:.\x1b#-+;/"
UPPER_A, UPPER_Z, LOWER_A, LOWER_Z = b"AZaz"
LOWER_CASE = 0x20
IDEOGRAPHIC = 0x3000
MAX_HOST = 100
WWW, MAILTO, JS = (int.from_bytes(name) for name in (b"www", b"mailto", b"js"))
# A name that ends in one of these is an address even without a scheme or a path.
DOMAINS = np.array(
    [int.from_bytes(name) for name in b"com org net edu gov mil info io ru uk de fr cn".split()]
)


@kernel
def find_words(
    points: NDArray[np.uint32],
    kinds: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    indptr: NDArray[np.int64],
    sentences: NDArray[np.int32],
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
    codes: Codes,
    tally: NDArray[np.int64],
) -> int:
    """Gives the number of words, or -1 if they do not fit. `tally` counts addresses and Chinese stretches."""
    size = 0
    for d in range(len(bounds) - 1):
        i, end = bounds[d], bounds[d + 1]
        sentence = newlines = 0
        stopped = ended = False
        while i < end:
            # Unsigned indices spare numba's test for negative ones.
            kind = kinds[points[np.uint64(i)]]
            if kind < DIGIT and kind != HAN:
                if kind == STOP:
                    # The dot after an initial ends no sentence.
                    stopped = points[i] != DOT or size == 0 or ends[size - 1] != i or i - starts[size - 1] > 1
                    stopped |= kinds[points[i - 1]] == DIGIT
                    ended |= points[i] > IDEOGRAPHIC
                elif kind == SPACE or kind == NEWLINE:  # noqa: SIM109
                    newlines += kind == NEWLINE
                    ended |= stopped or newlines > 1
                elif points[i] == ESCAPE and points[i + 1] == BRACKET:
                    # A terminal colour code: digits and semicolons, then a letter that is not the word's.
                    i += 2
                    while kinds[points[i]] == DIGIT or points[i] == SEMICOLON:
                        i += 1
                i += 1
                continue

            start, code = i, EMPTY
            while kinds[points[np.uint64(i)]] >= MARK:
                code = extended(code, points[np.uint64(i)])
                i += 1
            plain_end, point = i, points[np.uint64(i)]
            if kind == HAN:
                while kinds[points[i]] == HAN:
                    i += 1
                tally[1] += 1
            elif point != BLANK:
                i = _word_end(points, kinds, start, i)
                mark = points[i]
                after = i
                if mark == DOT or mark == COLON or mark == AT:  # noqa: SIM109
                    after = _address_end(points, kinds, start, i)
                if after > i:
                    # Take back the words that turn out to begin the address.
                    while mark != COLON and size > indptr[d] and ends[size - 1] == start - 1:
                        link = points[start - 1]
                        if link != MINUS and (mark != AT or (link != DOT and link != PLUS)):
                            break
                        size -= 1
                        start = starts[size]
                    i = after
                    stopped = kinds[points[i - 1]] == STOP
                    tally[0] += 1
                    continue
                if mark == PLUS and points[i + 1] == PLUS:
                    i += 2
                elif mark == HASH and i - start == 1 and kinds[points[i + 1]] < DIGIT:
                    i += 1
            sentence += ended and size > indptr[d]
            if size == len(codes):
                return -1
            at = np.uint64(size)
            sentences[at], starts[at], ends[at] = sentence, start, i
            codes[at] = code if i == plain_end else span_code(points, start, i)
            size += 1
            i += point == BLANK
            stopped = ended = False
            newlines = 0
        indptr[d + 1] = size
    return size


@inlined
def _word_end(points: NDArray[np.uint32], kinds: NDArray[np.uint8], start: int, i: int) -> int:
    """The end of the word at `start`, which is known to go on to `i`."""
    piece = start
    while True:
        while kinds[points[np.uint64(i)]] >= MARK:
            i += 1
        joiner, before, after = kinds[points[i]], kinds[points[i - 1]], kinds[points[i + 1]]
        if after < DIGIT:
            return i
        if points[i] == DOT:
            # A dot joins single capitals, as in U.S.
            capitals = UPPER_A <= points[piece] <= UPPER_Z and UPPER_A <= points[i + 1] <= UPPER_Z
            if not capitals or i - piece > 1 or kinds[points[i + 2]] >= MARK:
                return i
        elif joiner == HYPHEN:
            # A hyphen joins in COVID-19, e-mail and из-за, but not in long-term or 5-year.
            if after != DIGIT and (before == DIGIT or (after != CYRILLIC and i - start > 1)):
                return i
        elif joiner != APOSTROPHE and joiner != UNDERSCORE:
            return i
        piece = i = i + 1


@kernel
def _address_end(points: NDArray[np.uint32], kinds: NDArray[np.uint8], start: int, stop: int) -> int:
    """The end of the URL or e-mail address that the word `start:stop` begins, or else `stop`."""
    mark, i = points[stop], stop + 1
    if kinds[points[i]] < DIGIT and points[i] != SLASH:
        return stop
    name = 0
    for j in range(start, min(stop, start + 7)):
        name = name << 8 | min(points[j] | LOWER_CASE, 0xFF)
    if mark == COLON:
        if name != MAILTO and (points[i] != SLASH or points[i + 1] != SLASH):
            return stop
    elif points[i] == SLASH:
        return stop
    elif mark == AT or name != WWW:
        # The host. `name` becomes its last label, if that is in lower case.
        name = 0
        while i - stop < MAX_HOST:
            point = points[i]
            if (point == DOT or kinds[point] == HYPHEN) and kinds[points[i + 1]] >= DIGIT:
                name = 0 if point == DOT else -1
            elif kinds[point] >= MARK:
                name = name << 8 | point if 0 <= name < 1 << 32 and LOWER_A <= point <= LOWER_Z else -1
            else:
                break
            i += 1
        if mark == AT:
            return i
        has_path = points[i] == SLASH
        is_host = has_path and 1 << 8 < name < 1 << 24 and name != JS
        for j in range(len(DOMAINS)):
            is_host |= name == DOMAINS[j]
        if not is_host or points[i] == AT:
            return stop
        if not has_path:
            return i
    while kinds[points[i]] == OTHER or NEWLINE < kinds[points[i]] < ENCLOSER or kinds[points[i]] >= MARK:
        i += 1
    return i
