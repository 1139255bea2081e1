"""The words of a query, weighted as BM25 weights them."""

import re
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.glossary import Glossary, Weighted
from artm_engine.explore.search.kernels import Places
from artm_engine.explore.search.words import Analyser, keys_of
from artm_engine.jit import kernel

# BM25's k3: a word that a long query repeats counts up to this many times more.
QUERY_SATURATION = 8
# Where a Chinese word ends is a guess, so a short query also finds 股票 in 股票市场, and the reverse.
FEW_WORDS, COMPOUND_WEIGHT = 10, 0.5
_UNSPACED = re.compile("[\u3400-\u9fff]{2,10}")


def query_words(text: str, analyser: Analyser, glossary: Glossary) -> tuple[Weighted, Places, Iterator[str]]:
    """A text's words with their compounds and translations, those to require, and those found nowhere."""
    found, idf = analyser.find([text]), glossary.idf
    terms = glossary.find(found.keys)
    words = Weighted.summed(terms, found.uses)
    _weigh(*words, idf)
    required, is_unknown = words.terms, terms < 0
    if analyser.translates:
        written, places = np.unique(found.keys, return_inverse=True)
        sources, translations, probabilities = analyser.translations(written)
        theirs = glossary.find(translations)
        if (met := theirs >= 0).any():
            weights = np.bincount(places, found.uses).astype(np.float64)[sources[met]]
            _weigh(theirs[met], weights, idf)
            words = words.plus(Weighted(theirs[met], weights * probabilities[met]))
            is_unknown &= ~np.isin(places, sources[met])
            # To require the query's own words would put every document in its language first.
            required = required[:0]
    for i, form in enumerate(found.forms if len(found.forms) <= FEW_WORDS else ()):
        if not (_UNSPACED.fullmatch(form) and found.keys[i]):
            continue
        pieces = keys_of(form[a:b] for a, b in combinations(range(len(form) + 1), 2) if 1 < b - a < len(form))
        parts = glossary.find(pieces)
        for akin in filter(len, (glossary.compounds(form), parts[parts >= 0])):
            # A rare one says no more than the commonest.
            words = words.plus(Weighted(akin, np.full(len(akin), COMPOUND_WEIGHT * idf[akin].min())))
            is_unknown[i] = False
    return words, required, (found.forms[i] for i in range(len(terms)) if is_unknown[i] and found.keys[i])


@kernel
def _weigh(terms: Places, counts: NDArray[np.float64], idf: NDArray[np.float64]) -> None:
    """Turn the terms' counts in the query into their weights."""
    for i in range(len(terms)):
        counts[i] *= idf[terms[i]] * (QUERY_SATURATION + 1) / (counts[i] + QUERY_SATURATION)
