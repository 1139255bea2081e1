"""Documents with known segments: Choi's, and others joined likewise from articles that no model saw."""

import json
import lzma
import re
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from experiments.benchmarks.corpora import FILES, SHARED

SEGMENTS, SHORTEST, LONGEST = 10, 3, 11
_SENTENCE_END = re.compile(r"(?<=[a-zа-я0-9)»\"][.!?]) (?=[A-ZА-Я«\"])|(?<=[.!?]\") (?=[A-ZА-Я«\"])")


class Joined(NamedTuple):
    """A sentence a line."""

    text: str
    lengths: list[int]

    def lengths_from(self, starts: list[int]) -> list[int]:
        """Segments in lines, from their first offsets. Each goes to the nearest start of a line."""
        lines = np.cumsum([0, *(len(line) + 1 for line in self.text.split("\n"))])[: sum(self.lengths) + 1]
        nearest = np.abs(lines[:, None] - np.array(starts, int)).argmin(axis=0)
        return list(map(int, np.diff(np.union1d(nearest, [0, len(lines) - 1]))))


@cache
def records(path: str) -> list[dict[str, Any]]:
    with lzma.open(SHARED / path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def choi(lengths: str) -> list[Joined]:
    return [
        Joined(r["text"], r["segment_lengths"])
        for r in records("choi/choi.jsonl.xz")
        if r["range"] == lengths
    ]


def articles(name: str) -> tuple[list[str], list[str], list[str]]:
    """A half to train on, and a quarter each to validate and to test on. No two open in the same way."""
    distinct = {text[:100]: text for r in records(FILES[name]) if (text := " ".join(r["text"].split()))}
    texts = list(distinct.values())
    texts = [texts[i] for i in np.random.default_rng(0).permutation(len(texts))]
    return texts[::2], texts[1::4], texts[3::4]


def join(
    texts: list[str], n_documents: int, shortest: int = SHORTEST, longest: int = LONGEST
) -> list[Joined]:
    """Each document has the first sentences of ten articles, and no article is used twice."""
    rng, pieces = np.random.default_rng(0), []
    for sentences in map(_SENTENCE_END.split, texts):
        if len(sentences) >= (wanted := rng.integers(shortest, longest + 1)):
            pieces.append(sentences[:wanted])
    groups = (pieces[i : i + SEGMENTS] for i in range(0, len(pieces) - SEGMENTS + 1, SEGMENTS))
    joined = [
        Joined("\n".join(line for piece in own for line in piece), list(map(len, own))) for own in groups
    ]
    return joined[:n_documents]
