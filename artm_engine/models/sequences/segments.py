"""Segments as a table, with their topics and their places in the text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.em.order.places import owners
from artm_engine.em.workers import Workers
from artm_engine.models.sequences.cutting import Cut, cut_up
from artm_engine.text.scanning.markup import blank_markup

if TYPE_CHECKING:
    from artm_engine.corpus.corpus import Corpus
    from artm_engine.em.simd import Floats
    from artm_engine.models.artm import ARTM
    from artm_engine.models.sequences.settings import SegmentSettings

# The dot after an initial ends no sentence.
_STOP = r"(?:[!?…؟।։。！？]|(?<!\b[^\W\d])\.)"
# Where the next segment starts, between two known words: after a blank line, a last line, a stop or any line.
_BREAKS = tuple(
    map(
        re.compile,
        (
            r"[\n\u2029][^\S\n\u2029]*[\n\u2029]\s*",
            rf"{_STOP}[^\w\n]{{0,20}}\n\s*",
            rf"{_STOP}[^\w\s]{{0,20}}\s+|[。！？]+[”’」』）]*",
            r"[\n-\r]\s*",
        ),
    )
)
_OPENING_TAGS, TAGS_REACH = re.compile(r"(?:<(?!br\b)[a-zA-Z][^<>]*+>\s*+)++$"), 500
_FOUND = {"row": pl.Int64, "after": pl.Int64, "start": pl.Int64, "end": pl.Int64}
_FOUND |= {"sentences": pl.Int64, "tokens": pl.Int64, "topic": pl.Int64}


def segment_table(
    model: ARTM, corpus: Corpus, theta: Floats, settings: SegmentSettings, texts: Iterable[list[str]] | None
) -> pl.DataFrame:
    """A row for each segment. `texts` come in chunks; without them, offsets are those of the known words."""
    state, topics = model.fitted_.delivered, model.topics()
    # A hidden topic still helps to find the cuts, but names no segment.
    ids = np.where(topics["hidden"], -1, topics["id"])[: state.n_topics]
    with Workers(model.n_jobs) as workers:
        pieces = [_described(cut, ids) for cut in cut_up(state, corpus, theta, settings, workers)]
    table = corpus.documents.select("id").with_row_index("row").cast({"row": pl.Int64})
    found = pl.concat([pl.DataFrame(schema=_FOUND | {"share": pl.Float64}), *pieces])
    table = table.join(found, on="row", how="left", maintain_order="left_right").with_columns(
        pl.col("after", "start", "end", "sentences", "tokens").fill_null(0),
        segment=pl.int_range(pl.len()) - pl.col("row").search_sorted(pl.col("row"), "left"),
        name=pl.col("topic").replace_strict(
            topics["id"], topics["name"], default=None, return_dtype=pl.String
        ),
    )
    columns = ["id", "segment", "start", "end", "topic", "name", "share", "sentences", "tokens"]
    return table.select(columns) if texts is None else _in_texts(table, texts).select(*columns, "text")


def _described(cut: Cut, ids: NDArray[Any]) -> pl.DataFrame:
    firsts = np.flatnonzero(cut.opens)
    sizes = np.diff(firsts, append=len(cut.opens))
    counts, tokens = np.add.reduceat(cut.counts, firsts) * (ids >= 0), np.add.reduceat(cut.n_tokens, firsts)
    places = cut.ends[firsts - 1], cut.starts[firsts], cut.ends[firsts + sizes - 1]
    values = cut.first + owners(cut.indptr)[firsts], *places, sizes, tokens, ids[counts.argmax(axis=1)]
    share = pl.Series((counts.max(axis=1) / tokens).round(4))
    table = pl.DataFrame(dict(zip(_FOUND, values, strict=True)), _FOUND).with_columns(share=share)
    return table.with_columns(pl.when(pl.Series(counts.max(axis=1)) > 0).then(pl.col("topic", "share")))


def _in_texts(table: pl.DataFrame, chunks: Iterable[list[str]]) -> pl.DataFrame:
    """A document's segments come to cover all of its text."""
    pieces, first = [pl.Series(dtype=pl.String)], 0
    starts: list[int] = []
    ends: list[int] = []
    for texts in chunks:
        low, high = table["row"].to_numpy().searchsorted([first, first + len(texts)]).tolist()
        rows, numbers, after, until = (
            table[name][low:high].to_list() for name in ("row", "segment", "after", "start")
        )
        own = [texts[row - first] for row in rows]
        found = [_break(*each) if n else 0 for n, *each in zip(numbers, own, after, until, strict=True)]
        stops = [stop or len(text) for text, stop in zip(own, [*found[1:], 0], strict=False)]
        # A lone surrogate has no place in a table; one character takes its place.
        parts = (text[a:b].encode(errors="replace") for text, a, b in zip(own, found, stops, strict=True))
        pieces.append(pl.Series(list(parts), dtype=pl.Binary).cast(pl.String))
        starts += found
        ends += stops
        first += len(texts)
    offsets = {"start": pl.Series(starts, dtype=pl.Int64), "end": pl.Series(ends, dtype=pl.Int64)}
    return table.with_columns(**offsets, text=pl.concat(pieces))


def _break(text: str, after: int, until: int) -> int:
    """The start of the sentence that has the word at `until`, with any tags that open it."""
    gap = blank_markup(text[after:until])[0]
    place = after + next((found.end() for each in _BREAKS if (found := each.search(gap))), len(gap))
    tags = _OPENING_TAGS.search(text, max(after, place - TAGS_REACH), place)
    return tags.start() if tags else place
