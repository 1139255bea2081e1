"""The passage of a document that shows best why it was found."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.words import Analyser, Keys, Weighted

LENGTH = 240
# Of a longer text only this much is read, around where its best word first comes.
READ = 20_000
LEAD = 50
_BLANKS = re.compile(r"\s+")
_SURROGATE = re.compile("[\ud800-\udfff]")

Offsets = NDArray[np.int32]


class Snippet(NamedTuple):
    """A passage on one line, and the places of the wanted words in it."""

    text: str | None
    marks: list[tuple[int, int]]


def snippets(
    texts: Sequence[str], wanted: Sequence[Weighted], labels: Sequence[str], analyser: Analyser
) -> Iterator[Snippet]:
    """For each text, the words to show, and the weightiest one's label."""
    skips = list(map(_skipped, texts, labels))
    parts = [text[skip : skip + READ] for text, skip in zip(texts, skips, strict=True)]
    found = analyser.find(parts)
    keys = found.keys[found.order]
    for i, (low, high) in enumerate(pairwise(found.indptr.tolist())):
        words = keys[low:high], found.starts[low:high], found.ends[low:high]
        cut = skips[i] > 0, skips[i] + READ < len(texts[i])
        yield _snippet(parts[i], *words, wanted[i], *cut) if parts[i] else Snippet(None, [])


def printable(text: str) -> str:
    """Without halves of surrogate pairs, which UTF-8 cannot hold."""
    return _SURROGATE.sub("\ufffd", text)


def _skipped(text: str, label: str) -> int:
    # A label's ending may differ from the text's.
    met = len(text) > READ and re.search(re.escape(label[: max(4, len(label) - 2)]), text, re.IGNORECASE)
    return max(0, met.start() - READ // 2) if met else 0


def _snippet(
    text: str, keys: Keys, starts: Offsets, ends: Offsets, wanted: Weighted, cut_before: bool, cut_after: bool
) -> Snippet:
    which = wanted.keys.searchsorted(keys)
    matches = np.flatnonzero(wanted.keys.take(which, mode="clip") == keys) if len(wanted.keys) else which[:0]
    first = 0
    if len(matches) and len(text) > LENGTH:
        which = which[matches]
        anchor = int(starts[matches[_densest(starts[matches], which, wanted.weights[which])]])
        earliest = min(anchor - LEAD, len(text) - LENGTH)
        first = int(starts[starts.searchsorted(earliest)]) if earliest > 0 else 0
    last = min(len(text), first + LENGTH)
    if last < len(text) and len(whole := ends[(ends <= last) & (ends > last - LEAD)]):
        last = int(whole[-1])

    passage, marks, done = "…" * bool(first or cut_before), [], first
    for start, end in zip(starts[matches].tolist(), ends[matches].tolist(), strict=True):
        if done <= start and end <= last:
            passage = (passage + _BLANKS.sub(" ", text[done:start])).lstrip()
            marks.append((len(passage), len(passage) + end - start))
            passage, done = passage + text[start:end], end
    passage = (passage + _BLANKS.sub(" ", text[done:last])).strip()
    return Snippet(printable(passage) + "…" * (cut_after or last < len(text)), marks)


def _densest(starts: Offsets, which: NDArray[np.int64], weights: NDArray[np.float64]) -> int:
    """The match that opens the passage with the most weight of different words."""
    order = which.argsort(kind="stable")
    previous = np.full(len(which), -1)
    previous[order[1:]] = np.where(which[order[1:]] == which[order[:-1]], order[:-1], -1)
    # A match counts for the passages that reach it and open after the same word's previous match.
    since = np.maximum(previous + 1, starts.searchsorted(starts - (LENGTH - 2 * LEAD)))
    changes = np.bincount(since, weights, len(which)).astype(np.float64)
    changes[1:] -= weights[:-1]
    return int(changes.cumsum().round(9).argmax())
