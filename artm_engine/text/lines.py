"""Telling line breaks that end sentences, as in transcripts and lists, from those of wrapped prose."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.text.scanner import Scan

LINE_FEED, RETURN = b"\n\r"
# After encoding, "?" also stands for the stops of other scripts.
STOPS = np.frombuffer(b".!?", np.uint8)
# A wrapped line has such a width, and with the next word it would about reach its text's margin.
NARROWEST, WIDEST, FULL = 20, 160, 0.8
# Prose does not run for more lines than this, on average, without a stop.
LINES_A_SENTENCE = 6


def with_line_ends(texts: list[str], found: Scan) -> NDArray[np.int32]:
    """Each word's sentence, where every line also ends one unless its text is wrapped prose."""
    joined = " ".join([*texts, ""])
    if not len(found.starts) or ("\n" not in joined and "\r" not in joined):
        return found.sentences
    points, sizes = np.frombuffer(joined.encode("latin-1", "replace"), np.uint8), np.diff(found.indptr)
    offsets = np.cumsum([0, *map(len, texts)])[:-1] + np.arange(len(texts))
    breaks = np.flatnonzero(points <= RETURN)
    opens = np.zeros(len(found.starts) + 1, np.bool_)
    opens[(found.starts + offsets.repeat(sizes)).searchsorted(breaks[points[breaks] >= LINE_FEED])] = True
    opens[found.indptr] = True
    bounds = np.flatnonzero(opens)
    firsts, lasts = bounds[:-1], bounds[1:] - 1
    rows = found.indptr.searchsorted(firsts, "right") - 1

    goes_on = np.append(rows[1:] == rows[:-1], False)
    following = np.minimum(lasts + 1, len(found.starts) - 1)
    bare = goes_on & (found.sentences[following] == found.sentences[lasts])
    widths = found.ends[lasts] - found.starts[firsts]
    beside = np.maximum(np.roll(widths * goes_on, 1), np.roll(widths, -1))
    longer = widths + 1 + found.ends[following] - found.starts[following]
    stops = ~goes_on * (found.sentences[lasts] + np.isin(points[offsets[rows] + found.ends[lasts]], STOPS))

    def total(values: NDArray[Any]) -> NDArray[Any]:
        """For each line, the sum over its text."""
        return np.bincount(rows, values)[rows]

    # Lines weigh by their width, so that those of a header or a signature do not outvote the prose.
    weights = bare * widths.astype(float)
    margin = total(weights * widths) / np.maximum(total(weights), 1)
    full = bare & (longer >= np.maximum(NARROWEST, FULL * np.maximum(margin, beside)))
    full &= widths <= np.minimum(WIDEST, margin / FULL)
    n_full = total(full)
    wrapped = (2 * total(weights * full) > total(weights)) & (n_full <= LINES_A_SENTENCE * total(stops))
    # One long line among short ones is at the margin only because it sets it.
    wrapped &= (n_full > 1) | (n_full == total(bare))
    if not (ends := bare & ~wrapped).any():
        return found.sentences
    # In a text whose sentences open with capitals, a small letter goes on with the line before.
    forms, which = np.unique(found.form_ids[following], return_inverse=True)
    small = np.array([found.forms[form][0].islower() for form in forms.tolist()])[which]
    stopped = goes_on & ~bare
    ends &= ~(small & (total(stopped & ~small) > total(stopped & small)))
    earlier = ends.cumsum(dtype=np.int32) - ends
    added: NDArray[np.int32] = (earlier - earlier[rows.searchsorted(rows)]).repeat(np.diff(bounds))
    return found.sentences + added
