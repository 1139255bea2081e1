"""Which sentences open a segment, by each method."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.order import cut_kernels
from artm_engine.em.order.cut_kernels import BEAM
from artm_engine.em.order.needs import require_order
from artm_engine.em.order.places import Ints, Sentences, owners
from artm_engine.em.simd import Floats, pad, zeros
from artm_engine.em.state import State
from artm_engine.em.workers import Workers
from artm_engine.jit import read_only
from artm_engine.models.sequences.settings import SegmentSettings, method_of

WINDOW, ALWAYS_DEEP = 3, 0.75
# An optimal cut costs this times the logarithms of the topics and of the document's tokens.
PENALTY = 0.16
CELLS_AT_ONCE, SENTENCES_A_CHUNK = 2**25, 64
# Rounding makes dips in a level line.
LEAST_DEPTH = 1e-5

Marks = NDArray[np.bool_]


class Cut(NamedTuple):
    """Consecutive documents, from row `first`. All but `indptr` has an item for each sentence."""

    first: int
    indptr: Ints
    counts: Floats
    """Σ_w n_sw p(t|d,w), for the subject topics."""
    n_tokens: Ints
    starts: NDArray[np.int32]
    """Where its first known word starts."""
    ends: NDArray[np.int32]
    """Where its last known word ends."""
    opens: Marks


def cut_up(
    state: State, corpus: Corpus, theta: Floats, settings: SegmentSettings, workers: Workers
) -> Iterator[Cut]:
    wanted, first = pad((np.arange(state.width) < state.n_topics)[None]), 0
    n_topics = max(1, int(np.count_nonzero(state.n_t[: state.n_topics])))
    for batch in corpus.batches:
        whole = require_order(batch.order, "segmentation", sentences=True)
        for low, high in pairwise(_chunks(whole.indptr, max(1, CELLS_AT_ONCE // state.width)).tolist()):
            order = whole.take(slice(low, high))
            sentences = indptr, bounds = Sentences.of(order)
            counts, own = zeros(len(bounds) - 1, state.width), pad(theta[first + low : first + high])
            cut_kernels.sentence_topics(sentences, read_only(order.words)[0], state.phi, own, wanted, counts)
            opens = openings(counts, indptr, n_topics, settings, workers)
            starts, ends = (order.words if each is None else each for each in (order.starts, order.ends))
            places = starts[bounds[:-1]], ends[bounds[1:] - 1]
            yield Cut(first + low, indptr, counts[:, : state.n_topics], np.diff(bounds), *places, opens)
        first += batch.n_documents


def openings(
    counts: Floats, indptr: Ints, n_topics: int, settings: SegmentSettings, workers: Workers
) -> Marks:
    """With `n_segments`, a method's own cuts come first, and among equals the deepest valleys."""
    method, documents = method_of(settings), owners(indptr)
    cosines, depths = np.zeros((2, len(counts)), np.float32)
    cut_kernels.valleys(indptr, counts, settings.segment_window or WINDOW, cosines, depths)
    if method == "optimal":
        opens = _optimal(counts, indptr, n_topics, settings, workers)
    else:
        opens = _deep(depths, documents) if method == "tiling" else _changes(counts, documents)
    firsts = np.diff(documents, prepend=-1) > 0
    if not settings.n_segments:
        return opens | firsts
    ranked = np.lexsort((cosines, -depths, ~opens, ~firsts, documents))
    opens[ranked] = np.arange(len(ranked)) - indptr[documents] < settings.n_segments
    return opens


def _optimal(
    counts: Floats, indptr: Ints, n_topics: int, settings: SegmentSettings, workers: Workers
) -> Marks:
    lengths = np.bincount(owners(indptr), counts.sum(axis=1), len(indptr) - 1)
    penalties = (settings.segment_penalty or 1) * PENALTY * np.log(n_topics + 4) * np.log(lengths + 2)
    opens = np.zeros(len(counts), np.bool_)
    workers.run(
        cut_kernels.best_cuts,
        _chunks(indptr, SENTENCES_A_CHUNK),
        *(
            indptr,
            counts,
            n_topics,
            penalties,
            settings.n_segments or 0,
            np.zeros(len(counts), np.int64),
            opens,
        ),
        own=lambda: (zeros(BEAM, counts.shape[1]), np.zeros(BEAM, np.int64), np.zeros(BEAM)),
    )
    return opens


def _deep(depths: Floats, documents: Ints) -> Marks:
    """TopicTiling: the valleys at most half a deviation shallower than their document's mean."""
    found = depths > LEAST_DEPTH
    n = np.maximum(np.bincount(documents, found), 1)
    mean, square = (np.bincount(documents, found * depths.astype(float) ** k) / n for k in (1, 2))
    # Among a few valleys that are all deep, the plain rule would always drop some.
    least = np.minimum(mean - np.sqrt(np.maximum(square - mean**2, 0)) / 2, ALWAYS_DEEP * mean)
    return np.asarray(found & (depths >= least[documents]))


def _changes(counts: Floats, documents: Ints) -> Marks:
    """Where the dominant topic changes. A sentence of nothing but background words changes nothing."""
    opens, told = np.zeros(len(counts), np.bool_), np.flatnonzero(counts.any(axis=1))
    opens[told[1:]] = (np.diff(counts.argmax(axis=1)[told]) != 0) & (np.diff(documents[told]) == 0)
    return opens


def _chunks(indptr: Ints, size: int) -> Ints:
    """The bounds of runs of rows with about `size` entries."""
    return np.union1d(indptr.searchsorted(np.arange(0, indptr[-1], size)), [0, len(indptr) - 1])
