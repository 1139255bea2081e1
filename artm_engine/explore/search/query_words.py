"""The words of a query, weighted as BM25 weights them."""

import re
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.shelf import Shelf
from artm_engine.explore.search.words import Analyser, Keys, Weighted, keys_of

# BM25's k3: a word that a long query repeats counts up to this many times more.
QUERY_SATURATION = 8
UNKNOWN_SHOWN = 20
# Where a Chinese word ends is a guess, so a short query also finds 股票 in 股票市场, and the reverse.
FEW_WORDS, COMPOUND_WEIGHT = 10, 0.5
_UNSPACED = re.compile("[\u3400-\u9fff]{2,10}")


def query_words(text: str, analyser: Analyser, shelf: Shelf) -> tuple[Weighted, Keys, list[str]]:
    """A text's words with their compounds and translations, those to require, and those found nowhere."""
    found = analyser.find([text])
    is_known = shelf.frequencies(found.keys) > 0
    is_unknown = ~is_known & (found.keys != 0)
    keys, counts = Weighted.summed((found.keys[is_known], found.uses[is_known].astype(np.float64)))
    parts = [(keys, shelf.idf(keys) * _saturated(counts))]
    written = Weighted.summed((found.keys, found.uses.astype(np.float64)))
    sources, translations = analyser.translations(written.keys)
    if len(sources) and (met := shelf.frequencies(translations.keys) > 0).any():
        sources, (theirs, probabilities) = sources[met], translations.take(met)
        parts.append((theirs, shelf.idf(theirs) * probabilities * _saturated(written.weights[sources])))
        is_unknown &= ~np.isin(found.keys, written.keys[sources])
        # To require the query's own words would put every document in its language first.
        keys = keys[:0]
    for i, form in enumerate(found.forms if len(found.forms) <= FEW_WORDS else ()):
        if not (found.keys[i] and _UNSPACED.fullmatch(form)):
            continue
        pieces = keys_of(form[a:b] for a, b in combinations(range(len(form) + 1), 2) if 1 < b - a < len(form))
        for akin in filter(len, (shelf.compounds(form), pieces[shelf.frequencies(pieces) > 0])):
            # A rare one says no more than the commonest.
            parts.append((akin, np.full(len(akin), COMPOUND_WEIGHT * shelf.idf(akin).min())))
            is_unknown[i] = False
    unknown = [found.forms[i] for i in np.flatnonzero(is_unknown)[:UNKNOWN_SHOWN]]
    return Weighted.summed(*parts), keys, unknown


def _saturated(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    return counts * (QUERY_SATURATION + 1) / (counts + QUERY_SATURATION)
