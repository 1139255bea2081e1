"""The words of a query, weighted as BM25 weights them."""

import re
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.glossary import Glossary, Weighted
from artm_engine.explore.search.kernels import Places
from artm_engine.explore.search.words import Analyser, keys_of

# BM25's k3: a word that a long query repeats counts up to this many times more.
QUERY_SATURATION = 8
UNKNOWN_SHOWN = 20
# Where a Chinese word ends is a guess, so a short query also finds 股票 in 股票市场, and the reverse.
FEW_WORDS, COMPOUND_WEIGHT = 10, 0.5
_UNSPACED = re.compile("[\u3400-\u9fff]{2,10}")


def query_words(text: str, analyser: Analyser, glossary: Glossary) -> tuple[Weighted, Places, list[str]]:
    """A text's words with their compounds and translations, those to require, and those found nowhere."""
    found, idf = analyser.find([text]), glossary.idf
    is_known, terms = glossary.find(found.keys)
    is_unknown = ~is_known & (found.keys != 0)
    required, counts = Weighted.summed(terms, found.uses[is_known])
    words = Weighted(required, idf[required] * _saturated(counts))
    if analyser.translates:
        written, places = np.unique(found.keys, return_inverse=True)
        sources, translations, probabilities = analyser.translations(written)
        met, theirs = glossary.find(translations)
        if len(sources := sources[met]):
            counts = np.bincount(places, found.uses).astype(np.float64)[sources]
            words = words.plus(Weighted.summed(theirs, idf[theirs] * probabilities[met] * _saturated(counts)))
            is_unknown &= ~np.isin(places, sources)
            # To require the query's own words would put every document in its language first.
            required = required[:0]
    for i, form in enumerate(found.forms if len(found.forms) <= FEW_WORDS else ()):
        if not (_UNSPACED.fullmatch(form) and found.keys[i]):
            continue
        pieces = keys_of(form[a:b] for a, b in combinations(range(len(form) + 1), 2) if 1 < b - a < len(form))
        for akin in filter(len, (glossary.compounds(form), glossary.find(pieces)[1])):
            # A rare one says no more than the commonest.
            words = words.plus(Weighted.summed(akin, np.full(len(akin), COMPOUND_WEIGHT * idf[akin].min())))
            is_unknown[i] = False
    return words, required, [found.forms[i] for i in is_unknown.nonzero()[0][:UNKNOWN_SHOWN].tolist()]


def _saturated(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    return counts * (QUERY_SATURATION + 1) / (counts + QUERY_SATURATION)
