"""Finding the words in raw text, with their places and sentences."""

import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from artm_engine.jit import kernel, read_only
from artm_engine.text.documents import Chunk
from artm_engine.text.markup import blank_markup
from artm_engine.text.pipeline import ahead
from artm_engine.text.spelling import APOSTROPHES, HYPHENS, INVISIBLE

# Kinds of character. Those from MARK up make words; MARK cannot start one.
OTHER, SPACE, NEWLINE, STOP, APOSTROPHE, HYPHEN, UNDERSCORE, ENCLOSER, HAN = range(9)
MARK, DIGIT, LETTER, CYRILLIC = range(9, 13)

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
# Follows every text, so that looking a few characters ahead never reaches the next one.
PADDING = "   "


@dataclass(frozen=True)
class Scan:
    """Text d has the words `indptr[d]:indptr[d + 1]`; word i is written `forms[form_ids[i]]`.

    `uses` counts each form.
    """

    indptr: NDArray[np.int64]
    forms: list[str]
    form_ids: NDArray[np.int32]
    uses: NDArray[np.int32]
    sentences: NDArray[np.int32]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    skipped: dict[str, int] = field(default_factory=dict)
    """How many pieces of each kind were passed over."""


def scan(texts: list[str]) -> Scan:
    """Split texts into words, leaving out markup, URLs and e-mail addresses."""
    blanked = list(map(blank_markup, texts))
    joined = PADDING.join([*(text for text, _ in blanked), ""])
    points = _code_points(joined)
    bounds = np.array([0, *accumulate(len(text) + len(PADDING) for text in texts)], np.int64)
    indptr = np.zeros(len(bounds), np.int64)
    sentences, starts, ends = (np.empty(len(points), np.int32) for _ in range(3))
    tally = np.zeros(2, np.int64)
    size = _find_words(points, _kinds(), bounds, indptr, sentences, starts, ends, tally)
    sentences, starts, ends = sentences[:size], starts[:size], ends[:size]
    addresses, has_han = tally.tolist()
    if has_han:
        source, starts, ends = _segment(joined, _kinds()[points[starts]] == HAN, starts, ends)
        indptr, sentences, size = source.searchsorted(indptr), sentences[source], len(source)

    form_ids, uses, spelt = _distinct(points, starts, ends)
    forms = spelt.tobytes().decode("utf-32-le").split()

    text_starts = bounds[:-1].astype(np.int32).repeat(indptr[1:] - indptr[:-1])
    skipped = {"URLs and e-mail addresses": addresses, "markup": sum(pieces for _, pieces in blanked)}
    starts -= text_starts
    ends -= text_starts
    return Scan(indptr, forms, form_ids, uses, sentences, starts, ends, skipped)


def scan_chunks(
    chunks: Iterable[Chunk], split: Callable[[list[str]], Scan] = scan
) -> Iterator[tuple[Chunk, Scan | None]]:
    """Each chunk with the scan of its texts, if it has any."""

    def scanned(chunk: Chunk) -> tuple[Chunk, Scan | None]:
        return chunk, split(chunk.texts) if chunk.texts else None

    # A user's tokenizer may not be safe to call from two threads.
    return ahead(partial(scanned, chunk) for chunk in chunks) if split is scan else map(scanned, chunks)


def _code_points(text: str) -> NDArray[np.uint32]:
    try:
        # A plain copy, and NumPy widens it without holding the GIL.
        points = np.frombuffer(text.encode("latin-1"), np.uint8).astype(np.uint32)
    except UnicodeEncodeError:
        return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    return read_only(points)[0]  # As the other is, so that the kernels compile once.


def _distinct(
    points: NDArray[np.uint32], starts: NDArray[np.int32], ends: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint32]]:
    """Each word's form, each form's uses, and the forms' characters with a space after each."""
    size = len(starts)
    form_ids, spelt = np.empty(size, np.int32), np.empty(len(points) + size, np.uint32)
    uses, places = np.empty(size, np.int32), np.zeros(size + 1, np.int32)
    # A table that fits the processor's cache is usually enough.
    bits, n_forms = min(size.bit_length() + 1, 18), -1
    while n_forms < 0:
        n_forms = _number_forms(
            points, starts, ends, np.zeros(1 << bits, np.int32), form_ids, uses, spelt, places
        )
        bits += 2
    return form_ids, uses[:n_forms], spelt[: places[n_forms]]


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
    for block in (kinds[0x3400:0xA000], kinds[0x20000:0x32400]):
        block[block == LETTER] = HAN
    named = {
        NEWLINE: "\n\u2029",
        STOP: ".!?…。！？؟।։",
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
    tally: NDArray[np.int64],
) -> int:
    """Gives the number of words. `tally` gets the numbers of addresses and of stretches of Chinese."""
    size = 0
    for d in range(len(bounds) - 1):
        i, end = bounds[d], bounds[d + 1]
        sentence = newlines = 0
        stopped = ended = False
        while i < end:
            kind = kinds[points[i]]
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

            start = i
            if kind == HAN:
                while kinds[points[i]] == HAN:
                    i += 1
                tally[1] += 1
            else:
                i = _word_end(points, kinds, start)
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
            sentences[size], starts[size], ends[size] = sentence, start, i
            size += 1
            stopped = ended = False
            newlines = 0
        indptr[d + 1] = size
    return size


@kernel
def _word_end(points: NDArray[np.uint32], kinds: NDArray[np.uint8], start: int) -> int:
    i = start
    while True:
        piece = i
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
        i += 1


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


@kernel
def _number_forms(
    points: NDArray[np.uint32],
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
    slots: NDArray[np.int32],
    form_ids: NDArray[np.int32],
    uses: NDArray[np.int32],
    spelt: NDArray[np.uint32],
    places: NDArray[np.int32],
) -> int:
    """Number the distinct words, or give -1 if they fill half of `slots`, a hash table of 2^k zeros."""
    n_forms, last = 0, np.uint64(len(slots) - 1)
    # Unsigned indices spare numba's test for negative ones.
    one = np.uint64(1)
    for i in range(len(starts)):
        start, length = np.uint64(starts[i]), np.uint64(ends[i] - starts[i])
        code = length
        for j in range(length):
            code = (code + points[start + j]) * np.uint64(0x2545F4914F6CDD1D)
        slot = (code >> np.uint64(32)) & last
        while slots[slot]:
            form = np.uint64(slots[slot]) - one
            place = np.uint64(places[form])
            if np.uint64(places[form + one]) == place + length + one:
                k = np.uint64(0)
                while k < length and points[start + k] == spelt[place + k]:
                    k += one
                if k == length:
                    break
            slot = (slot + one) & last
        if not slots[slot]:
            if 2 * n_forms >= len(slots):
                return -1
            place = np.uint64(places[n_forms])
            for j in range(length):
                spelt[place + j] = points[start + j]
            spelt[place + length] = BLANK
            uses[n_forms] = 0
            n_forms += 1
            slots[slot], places[n_forms] = n_forms, place + length + one
        form_ids[i] = slots[slot] - 1
        uses[np.uint64(form_ids[i])] += 1
    return n_forms
