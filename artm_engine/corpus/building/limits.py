"""Which terms the frequency limits and the word lists keep."""

import os
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.building.frequencies import Frequencies, usual_max_df, usual_min_df
from artm_engine.corpus.building.ready_made import screen
from artm_engine.corpus.phrases.enrichment import Enriched
from artm_engine.errors import InputError, SettingsError
from artm_engine.text.documents import counted, listing
from artm_engine.text.normaliser import Normaliser
from artm_engine.text.settings import TextSettings


class Limited(NamedTuple):
    """The terms to keep, and the limits with their defaults resolved."""

    kept: NDArray[np.bool_]
    min_df: int
    max_df: float


def _refuse_files(settings: TextSettings) -> None:
    for name in "stop_words", "keep_words":
        for entry in getattr(settings, name):
            # Unlike pathlib's, this test takes a name of any length.
            if entry.lower().endswith((".txt", ".csv")) and os.path.isfile(entry):  # noqa: PTH113
                raise SettingsError(f"{name} takes words, and {entry!r:.60} is a file; give its content")


def apply_limits(
    enriched: Enriched, found: Frequencies, settings: TextSettings, from_text: bool, notes: list[str]
) -> Limited:
    """To the main modality and what is made from the text; the rest stays whole."""
    _refuse_files(settings)
    terms, (modality, is_main, frequency, n_documents) = enriched.tokens.terms, found
    is_added = np.array(list(map(settings.adds_modality, terms.names)))[modality]
    text_min_df = settings.min_df or usual_min_df(n_documents)
    min_df, max_df = 1, 1.0
    if from_text:
        min_df = text_min_df
        max_df = settings.max_df or usual_max_df(enriched.tokens, is_main, frequency, n_documents)
    # Unless asked, a bag of words keeps even the words that it lists and never uses.
    rare = frequency < (settings.min_df or (min_df if from_text else 0))
    min_df, max_df = settings.min_df or min_df, settings.max_df or max_df
    common = frequency / n_documents > max_df
    rare[is_added] = frequency[is_added] < text_min_df
    if enriched.phrases:
        rare |= frequency == 0
    enriched.spare_phrases(rare, common)
    kept = ~(rare | common)
    if not from_text:
        kept, remarks = screen(
            terms, np.where(is_main, frequency / n_documents, 0), n_documents, kept, settings
        )
        notes += remarks
    elif settings.keep_words:
        wanted = Normaliser(settings).kept_tokens
        kept |= np.array([token in wanted for token in terms.tokens])
    if not frequency[kept & is_main].any():
        raise InputError(_nothing_left(rare[is_main], common[is_main], min_df, max_df))
    if from_text and len(gone := np.flatnonzero(common & is_main & ~kept)):
        examples = listing([terms.labels[i] for i in gone[np.argsort(-frequency[gone], kind="stable")]], 5)
        notes.append(
            f"Dropped {counted(len(gone), 'word')} in over {max_df:.0%} of the documents "
            f"(max_df): {examples}."
        )
    return Limited(kept | ~(is_main | is_added), min_df, max_df)


def _nothing_left(rare: NDArray[np.bool_], common: NDArray[np.bool_], min_df: int, max_df: float) -> str:
    causes = []
    if rare.any():
        causes.append(f"{counted(int(rare.sum()), 'word')} in fewer than {min_df} documents (lower min_df)")
    if common.any():
        causes.append(f"{counted(int(common.sum()), 'word')} in over {max_df:.0%} of them (raise max_df)")
    return f"no word is left in the vocabulary: dropped {' and '.join(causes) or 'all as stop_words'}"
