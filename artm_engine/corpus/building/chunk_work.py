"""The work on a chunk that needs no other chunk, which threads and a cluster's workers do alike."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.identity import Hashes, identify
from artm_engine.text.documents import Chunk
from artm_engine.text.pipeline import anywhere
from artm_engine.text.scanning.joints import find_joints
from artm_engine.text.scanning.lines import with_line_ends
from artm_engine.text.scanning.points import Points
from artm_engine.text.scanning.scanner import Scan
from artm_engine.text.settings import TextSettings
from artm_engine.text.tokenizers import split


class Scanned(NamedTuple):
    """`scan` is None without raw text, and `joints` unless phrases are to be found."""

    identities: Hashes
    scan: Scan | None = None
    joints: NDArray[np.uint8] | None = None


def scan_chunk(chunk: Chunk, tokenizer: str | None, with_joints: bool) -> Scanned:
    if not chunk.texts:
        return Scanned(identify(chunk))
    texts = Points(chunk.texts)
    return Scanned(identify(chunk, texts), *scan_texts(texts, tokenizer, with_joints))


def scan_texts(
    texts: Points, tokenizer: str | None, with_joints: bool
) -> tuple[Scan, NDArray[np.uint8] | None]:
    found = split(texts, tokenizer)
    joints = find_joints(texts, found) if with_joints else None
    return replace(found, sentences=with_line_ends(texts, found)), joints


def scan_chunks(
    chunks: Iterable[Chunk], settings: TextSettings, *, in_turn: bool = False
) -> Iterator[tuple[Chunk, Scanned]]:
    """Each chunk with what is found in it. Unless `in_turn`, a few chunks are drawn ahead."""
    work = partial(scan_chunk, tokenizer=settings.tokenizer, with_joints=settings.needs_order)
    chunks, waiting = iter(chunks), deque[Chunk]()

    def jobs(first: Chunk) -> Iterator[Callable[[], Scanned]]:
        for chunk in chain([first], chunks):
            waiting.append(chunk)
            if chunk.size:
                yield partial(work, Chunk(chunk.size, chunk.ids, chunk.texts, numbered=chunk.numbered))

    for chunk in chunks:
        # A user's tokenizer is known only to this process, and may not be safe to call from two threads.
        if in_turn or settings.tokenizer is not None or not chunk.texts:
            yield chunk, work(chunk)
            continue
        for found in anywhere(jobs(chunk), several=chunk.is_full):
            while not (chunk := waiting.popleft()).size:
                yield chunk, work(chunk)
            yield chunk, found
    yield from ((chunk, work(chunk)) for chunk in waiting)
