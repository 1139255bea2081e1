"""What each character does in a text."""

import sys
import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from artm_engine.text.spelling import APOSTROPHES, HYPHENS, INVISIBLE

# Kinds of character. Those from MARK up make words; MARK cannot start one.
OTHER, SPACE, NEWLINE, STOP, APOSTROPHE, HYPHEN, UNDERSCORE, ENCLOSER, HAN = range(9)
MARK, DIGIT, LETTER, CYRILLIC = range(9, 13)


@cache
def character_kinds() -> NDArray[np.uint8]:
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
