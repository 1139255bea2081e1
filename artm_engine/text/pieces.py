"""Splitting a long text into paragraphs, or into pieces of a number of words."""

import re
from itertools import pairwise
from typing import Literal

from artm_engine.text.documents import WORD

_LINE_END = r"(?:\r\n|\n|\r(?!\n))"
_BLANK_LINE = re.compile(rf"{_LINE_END}[^\S\r\n]*{_LINE_END}|[\u2029\f]")
_SENTENCE_AND_LINE_END = re.compile(r"(?<=[.!?…。！？\"”»)])[^\S\r\n]*[\r\n]")


def pieces(text: str, size: Literal["paragraphs"] | int) -> list[str]:
    """At least one piece. Together they hold all of the text but the blanks between them."""
    text = text.strip()
    if size == "paragraphs":
        found = (_BLANK_LINE if _BLANK_LINE.search(text) else _SENTENCE_AND_LINE_END).split(text)
    else:
        starts = [word.start() for word in WORD.finditer(text)]
        # Pieces are of equal length, so that the last is no scrap.
        number = -(-len(starts) // size)
        cuts = [0, *(starts[len(starts) * i // number] for i in range(1, number)), len(text)]
        found = [text[start:stop] for start, stop in pairwise(cuts)]
    return [piece for piece in map(str.strip, found) if piece] or [""]
