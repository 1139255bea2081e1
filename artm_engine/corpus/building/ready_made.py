"""Function words and ubiquitous words in a bag of words, which is used as given unless the user says so."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.tokens import Terms
from artm_engine.text import detection, languages
from artm_engine.text.documents import counted, listing
from artm_engine.text.settings import TextSettings
from artm_engine.text.spelling import fold
from artm_engine.text.stop_words import function_words

# Of the pairs of a document and a word in it.
NOTABLE_SHARE = 0.04
UBIQUITOUS, MIN_DOCUMENTS = 0.5, 20


def screen(
    terms: Terms,
    shares: NDArray[np.float64],
    n_documents: int,
    kept: NDArray[np.bool_],
    settings: TextSettings,
) -> tuple[NDArray[np.bool_], list[str]]:
    """Apply the word lists to the `kept` terms, and say if what is left will crowd the topics.

    `shares` is the share of the documents that hold each term of the main modality.
    """

    def among(words: tuple[str, ...]) -> NDArray[np.bool_]:
        return np.fromiter(map(set(words).__contains__, terms.tokens), bool)

    # For a note, the commonest words tell enough.
    examined = (
        np.arange(len(shares))
        if settings.drop_function_words
        else detection.most_used(shares, detection.COMMONEST)
    )
    is_function = np.zeros(len(shares), bool)
    is_function[examined] = _function_words(
        [terms.tokens[i] for i in examined.tolist()], shares[examined], settings.language
    )
    if settings.drop_function_words:
        kept = kept & ~is_function
    if settings.stop_words or settings.keep_words:
        kept = kept & ~among(settings.stop_words) | among(settings.keep_words)
    if n_documents < MIN_DOCUMENTS:
        return kept, []

    notes = []
    crowds = [
        (is_function & (settings.drop_function_words is None), "function word", "", "drop_function_words"),
        (
            (shares > UBIQUITOUS) & (settings.max_df is None),
            "word",
            " found in over half of the documents",
            f"max_df to {UBIQUITOUS}",
        ),
    ]
    for members, noun, where, setting in crowds:
        found = np.flatnonzero(members & kept & (shares > 0))
        if shares[found].sum() >= NOTABLE_SHARE * shares[kept].sum() > 0:
            examples = listing(terms.tokens[i] for i in found[np.argsort(-shares[found], kind="stable")[:5]])
            notes.append(
                f"The bag of words is used as given, with {counted(len(found), noun)}{where} ({examples}), "
                f"which will crowd the topics: set {setting} to drop them."
            )
    return kept, notes


def _function_words(tokens: list[str], shares: NDArray[np.float64], language: str) -> NDArray[np.bool_]:
    chosen = languages.by_script(language)
    if language == languages.AUTO:
        for script, evidence in detection.gather(tokens, shares).items():
            chosen[script] = [evidence.language() or chosen[script][0]]
    listed = frozenset[str]().union(*(function_words(name) for names in chosen.values() for name in names))
    return np.fromiter(map(listed.__contains__, map(fold, tokens)), bool)
