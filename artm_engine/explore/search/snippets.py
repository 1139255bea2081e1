"""The passage of a document that shows best why it was found."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.glossary import among
from artm_engine.explore.search.kernels import Places
from artm_engine.explore.search.words import Analyser, Keys
from artm_engine.jit import kernel

LENGTH = 240
# Of a longer text only this much is read, around where its best word first comes.
READ = 20_000
LEAD = 50
# Any blanks but a lone space.
_BLANKS = re.compile(r"[^\S ]\s*| \s+")
_SURROGATE = re.compile("[\ud800-\udfff]")

Offsets = NDArray[np.int32]


class Snippet(NamedTuple):
    """A passage on one line, and the places of the wanted words in it."""

    text: str | None
    marks: list[tuple[int, int]]


def snippets(
    texts: Sequence[str],
    wanted: Sequence[tuple[Keys, NDArray[np.float64]]],
    choices: Sequence[int],
    labels: Sequence[str],
    analyser: Analyser,
) -> Iterator[Snippet]:
    """Each text has its choice of the `wanted` lists of keys and weights, and its weightiest word's label."""
    skips = list(map(_skipped, texts, labels))
    parts = [text[skip : skip + READ] for text, skip in zip(texts, skips, strict=True)]
    found = analyser.find(parts)
    places = {choice: _places(found.keys, wanted[choice][0]) for choice in set(choices)}
    bounds, matches = found.indptr.tolist(), np.empty(len(found.order), np.int64)
    for i, (part, choice) in enumerate(zip(parts, choices, strict=True)):
        own, weights = slice(bounds[i], bounds[i + 1]), wanted[choice][1]
        which, starts, ends = places[choice][found.order[own]], found.starts[own], found.ends[own]
        first, last, n = _passage(which, starts, ends, weights, len(part), np.zeros_like(weights), matches)
        spans = zip(starts[matches[:n]].tolist(), ends[matches[:n]].tolist(), strict=True)
        cut = bool(first or skips[i]), skips[i] + last < len(texts[i])
        yield _snippet(part, first, last, spans, *cut) if part else Snippet(None, [])


def printable(text: str) -> str:
    """Without halves of surrogate pairs, which UTF-8 cannot hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _skipped(text: str, label: str) -> int:
    # A label's ending may differ from the text's.
    met = len(text) > READ and re.search(re.escape(label[: max(4, len(label) - 2)]), text, re.IGNORECASE)
    return max(0, met.start() - READ // 2) if met else 0


def _places(keys: Keys, wanted: Keys) -> Places:
    """Where each key is among the wanted ones, or −1."""
    return np.where(among(keys, wanted), wanted.searchsorted(keys), -1)


def _snippet(
    text: str, first: int, last: int, spans: Iterable[tuple[int, int]], cut_before: bool, cut_after: bool
) -> Snippet:
    passage, marks, done = "…" * cut_before, [], first
    for start, end in spans:
        if done <= start:
            passage = (passage + _BLANKS.sub(" ", text[done:start])).lstrip()
            marks.append((len(passage), len(passage) + end - start))
            passage, done = passage + text[start:end], end
    passage = (passage + _BLANKS.sub(" ", text[done:last])).strip()
    return Snippet(printable(passage) + "…" * cut_after, marks)


@kernel
def _passage(
    which: Places,
    starts: Offsets,
    ends: Offsets,
    weights: NDArray[np.float64],
    length: int,
    uses: NDArray[np.float64],
    matches: Places,
) -> tuple[int, int, int]:
    """The start and end of the passage with the most weight of different words, and its number of `matches`.

    Word i of the text is the wanted word `which[i]`, or −1. `uses` is a zero for each wanted word.
    """
    anchor, most, weight, reached = 0, 0.0, 0.0, 0
    for i in range(len(which)):
        if which[i] < 0:
            continue
        while reached < len(which) and starts[reached] <= starts[i] + LENGTH - 2 * LEAD:
            word = which[reached]
            if word >= 0:
                weight += weights[word] * (uses[word] == 0)
                uses[word] += 1
            reached += 1
        if weight > most + 1e-9:
            anchor, most = starts[i], weight
        uses[which[i]] -= 1
        weight -= weights[which[i]] * (uses[which[i]] == 0)

    earliest, i, n = min(anchor - LEAD, length - LENGTH), 0, 0
    while earliest > 0 and starts[i] < earliest:
        i += 1
    first = starts[i] if earliest > 0 else 0
    last = bound = min(length, first + LENGTH)
    while i < len(which) and ends[i] <= bound:
        if bound < length and ends[i] > bound - LEAD:
            last = ends[i]
        matches[n] = i
        n += which[i] >= 0
        i += 1
    return first, last, n
