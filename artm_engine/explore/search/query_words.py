"""The words of a query, weighted as BM25 weights them."""

import re

import numpy as np

from artm_engine.explore.search.shelf import Shelf
from artm_engine.explore.search.words import Analyser, Keys, Weighted

# BM25's k3: a word that a long query repeats counts up to this many times more.
QUERY_SATURATION = 8
UNKNOWN_SHOWN = 20
# Where a Chinese word ends is a guess, so a short query also finds 股票 in 股票市场.
FEW_WORDS, COMPOUND_WEIGHT = 10, 0.5
_UNSPACED = re.compile("[\u3400-\u9fff]{2,}")


def query_words(text: str, analyser: Analyser, shelf: Shelf) -> tuple[Weighted, Keys, list[str]]:
    """A text's words with their compounds, those that some document has, and the others."""
    found = analyser.find([text])
    is_known = shelf.frequencies(found.keys) > 0
    is_unknown = ~is_known & (found.keys != 0)
    keys, counts = Weighted.summed((found.keys[is_known], found.uses[is_known].astype(np.float64)))
    parts = [(keys, shelf.idf(keys) * counts * (QUERY_SATURATION + 1) / (counts + QUERY_SATURATION))]
    for i, form in enumerate(found.forms if len(found.forms) <= FEW_WORDS else ()):
        if found.keys[i] and _UNSPACED.fullmatch(form) and len(longer := shelf.compounds(form)):
            # A rare compound says no more than the word itself.
            parts.append((longer, np.full(len(longer), COMPOUND_WEIGHT * shelf.idf(longer).min())))
            is_unknown[i] = False
    unknown = [found.forms[i] for i in np.flatnonzero(is_unknown)[:UNKNOWN_SHOWN]]
    return Weighted.summed(*parts), keys, unknown
