"""Finding the words in raw text, with their places and sentences."""

import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import kernel
from artm_engine.text.documents import Chunk

# Kinds of character. Those from MARK up make words; MARK cannot start one.
OTHER, SPACE, NEWLINE, STOP, APOSTROPHE, HYPHEN, UNDERSCORE, ENCLOSER, MARK, DIGIT, LETTER, CYRILLIC = range(
    12
)
INVISIBLE = "\u00ad\u200c\u200d\u2060"
APOSTROPHES = "'’ʼ"
HYPHENS = "-‐‑"

AT, BRACKET, COLON, DOT, ESCAPE, HASH, PLUS, SEMICOLON, SLASH, LOWER_W = b"@[:.\x1b#+;/w"
LOWER_CASE = 0x20
# Follows every text, so that looking a few characters ahead never reaches the next one.
PADDING = "   "


@dataclass(frozen=True)
class Scan:
    """Text d has the words `indptr[d]:indptr[d + 1]`; word i is written `forms[form_ids[i]]`."""

    indptr: NDArray[np.int64]
    forms: list[str]
    form_ids: NDArray[np.int32]
    sentences: NDArray[np.int32]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]


def scan(texts: list[str]) -> Scan:
    """Split texts into words, leaving out URLs and e-mail addresses."""
    joined = PADDING.join(texts) + PADDING
    points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    bounds = np.array([0, *accumulate(len(text) + len(PADDING) for text in texts)], np.int64)
    indptr = np.zeros(len(bounds), np.int64)
    sentences, starts, ends = np.empty((3, len(points) // 2), np.int32)
    size = _find_words(points, _kinds(), bounds, indptr, sentences, starts, ends)
    sentences, starts, ends = sentences[:size], starts[:size], ends[:size]

    form_ids, first_uses = np.empty((2, size), np.int32)
    slots = np.zeros(1 << (size + size // 4).bit_length(), np.int32)
    first_uses = first_uses[: _number_forms(points, starts, ends, slots, form_ids, first_uses)]
    spans = zip(starts[first_uses].tolist(), ends[first_uses].tolist(), strict=True)
    forms = [joined[start:end] for start, end in spans]

    text_starts = bounds[:-1].astype(np.int32).repeat(indptr[1:] - indptr[:-1])
    return Scan(indptr, forms, form_ids, sentences, starts - text_starts, ends - text_starts)


def scan_chunks(chunks: Iterable[Chunk]) -> Iterator[tuple[Chunk, Callable[[], Scan]]]:
    """Each chunk with a way to get its scan. From the second on, a thread scans one chunk ahead."""
    with ThreadPoolExecutor(1) as pool:
        waiting = None
        for chunk in chunks:
            job: Callable[[], Scan] = partial(scan, chunk.texts or [])
            if waiting is not None:
                if chunk.texts:
                    job = pool.submit(job).result
                yield waiting
            waiting = chunk, job
        if waiting is not None:
            yield waiting


@cache
def _kinds() -> NDArray[np.uint8]:
    """The kind of every code point."""
    kinds = np.zeros(sys.maxunicode + 1, np.uint8)
    characters = np.arange(len(kinds), dtype=np.uint32).view("U1")
    kinds[np.strings.isalpha(characters)] = LETTER
    kinds[0x400:0x530][kinds[0x400:0x530] == LETTER] = CYRILLIC
    kinds[np.strings.isdecimal(characters)] = DIGIT
    kinds[np.strings.isspace(characters)] = SPACE
    kinds[[point for point in range(0x300, 0xA000) if unicodedata.category(chr(point))[0] == "M"]] = MARK
    named = {
        NEWLINE: "\n\u2029",
        STOP: ".!?…。！？",
        APOSTROPHE: APOSTROPHES,
        HYPHEN: HYPHENS,
        UNDERSCORE: "_",
        ENCLOSER: '"<>«»“”，',
        MARK: INVISIBLE,
    }
    for kind, members in named.items():
        kinds[list(map(ord, members))] = kind
    return kinds


@kernel
def _find_words(
    points: NDArray[np.uint32],
    kinds: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    indptr: NDArray[np.int64],
    sentences: NDArray[np.int32],
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
) -> int:
    size = 0
    for d in range(len(bounds) - 1):
        i, end = bounds[d], bounds[d + 1]
        sentence = newlines = 0
        stopped = ended = False
        while i < end:
            kind = kinds[points[i]]
            if kind < DIGIT:
                if kind == STOP:
                    # The dot after an initial ends no sentence.
                    stopped = points[i] != DOT or size == 0 or ends[size - 1] != i or i - starts[size - 1] > 1
                    stopped |= kinds[points[i - 1]] == DIGIT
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

            start = i
            while True:
                while kinds[points[i]] >= MARK:
                    i += 1
                joiner, before, after = kinds[points[i]], kinds[points[i - 1]], kinds[points[i + 1]]
                if after < DIGIT or not APOSTROPHE <= joiner <= UNDERSCORE:
                    break
                # A hyphen joins in COVID-19, e-mail and из-за, but not in long-term or 5-year.
                if joiner == HYPHEN and not (
                    after == DIGIT or (before != DIGIT and (after == CYRILLIC or i - start == 1))
                ):
                    break
                i += 1

            mark = points[i]
            is_url = mark == COLON and points[i + 1] == SLASH and points[i + 2] == SLASH
            if mark == DOT and i - start == 3 and kinds[points[i + 1]] >= DIGIT:
                is_url = True
                for j in range(start, i):
                    is_url &= points[j] | LOWER_CASE == LOWER_W
            if is_url:
                while kinds[points[i]] == OTHER or ENCLOSER != kinds[points[i]] > NEWLINE:
                    i += 1
                stopped = kinds[points[i - 1]] == STOP
                continue
            if mark == AT and kinds[points[i + 1]] >= DIGIT:
                # An e-mail address: take back the words before the @, and pass over the domain.
                while size > indptr[d] and ends[size - 1] == start - 1:
                    link = points[start - 1]
                    if link != DOT and link != PLUS and kinds[link] != HYPHEN:
                        break
                    size -= 1
                    start = starts[size]
                i += 1
                while kinds[points[i]] >= MARK or (
                    (points[i] == DOT or kinds[points[i]] == HYPHEN) and kinds[points[i + 1]] >= DIGIT
                ):
                    i += 1
                stopped = False
                continue

            if mark == PLUS and points[i + 1] == PLUS:
                i += 2
            elif mark == HASH and i - start == 1 and kinds[points[i + 1]] < DIGIT:
                i += 1
            sentence += ended and size > indptr[d]
            sentences[size], starts[size], ends[size] = sentence, start, i
            size += 1
            stopped = ended = False
            newlines = 0
        indptr[d + 1] = size
    return size


@kernel
def _number_forms(
    points: NDArray[np.uint32],
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
    slots: NDArray[np.int32],
    form_ids: NDArray[np.int32],
    first_uses: NDArray[np.int32],
) -> int:
    """Number the distinct words. `slots` is an empty hash table, of a size that is a power of two."""
    n_forms = 0
    for i in range(len(starts)):
        start, length = starts[i], ends[i] - starts[i]
        code = 0
        for j in range(length):
            code = (code + points[start + j]) * 0x2545F4914F6CDD1D
        slot = (code >> 32) & (len(slots) - 1)
        while slots[slot]:
            other = first_uses[slots[slot] - 1]
            if ends[other] - starts[other] == length:
                j = 0
                while j < length and points[start + j] == points[starts[other] + j]:
                    j += 1
                if j == length:
                    break
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            first_uses[n_forms] = i
            n_forms += 1
            slots[slot] = n_forms
        form_ids[i] = slots[slot] - 1
    return n_forms
