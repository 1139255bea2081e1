"""The passage of a document that shows best why it was found."""

import re

import numpy as np

from artm_engine.explore.search.words import Analyser, Weighted

LENGTH = 240
# Of a longer text only this much is read, from where its best word first comes.
READ = 20_000
LEAD = 50
_BLANKS = re.compile(r"\s+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def snippet(text: str, words: Weighted, best: str, analyser: Analyser) -> tuple[str, list[tuple[int, int]]]:
    """A passage on one line, and the places of the words in it. `best` is the weightiest one's label."""
    skipped = 0
    if len(text) > READ:
        # A label's ending may differ from the text's.
        met = re.search(re.escape(best[: max(4, len(best) - 2)]), text, re.IGNORECASE)
        skipped = max(0, met.start() - READ // 2) if met else 0
    part = text[skipped : skipped + READ]
    found = analyser.find(part)
    is_wanted = np.isin(found.keys, words.keys)[found.order]
    starts, ends = found.starts[is_wanted], found.ends[is_wanted]
    first = 0
    if len(starts):
        which = words.keys.searchsorted(found.keys[found.order[is_wanted]])
        anchor = int(starts[_densest(starts, which, words.weights[which])])
        earliest = min(anchor - LEAD, len(part) - LENGTH)
        first = int(found.starts[found.starts.searchsorted(earliest)]) if earliest > 0 else 0
    last = min(len(part), first + LENGTH)
    if last < len(part) and len(whole := found.ends[(found.ends <= last) & (found.ends > last - LEAD)]):
        last = int(whole[-1])

    passage, marks, done = "…" * bool(first or skipped), [], first
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        if done <= start and end <= last:
            passage = (passage + _BLANKS.sub(" ", part[done:start])).lstrip()
            marks.append((len(passage), len(passage) + end - start))
            passage, done = passage + part[start:end], end
    passage = (passage + _BLANKS.sub(" ", part[done:last])).strip()
    return printable(passage) + "…" * (skipped + last < len(text)), marks


def printable(text: str) -> str:
    """Without halves of surrogate pairs, which UTF-8 cannot hold."""
    return _SURROGATE.sub("\ufffd", text)


def _densest(starts: np.ndarray, which: np.ndarray, weights: np.ndarray) -> int:
    """The match that opens the passage with the most weight of different words."""
    order = np.argsort(which, kind="stable")
    previous = np.full(len(which), -1)
    previous[order[1:]] = np.where(np.diff(which[order]) == 0, order[:-1], -1)
    # A match counts for the passages that reach it and open after the same word's previous match.
    since = np.maximum(previous + 1, starts.searchsorted(starts - (LENGTH - 2 * LEAD)))
    changes = np.bincount(since, weights, len(which))
    changes[1:] -= weights[:-1]
    return int(changes.cumsum().round(9).argmax())
