"""The likeliest tokens of a modality that a document lacks: p(w|d) = Σ_t φ_wt θ_td."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.corpus.answers import indicator, modality_named, places_of, values_of
from artm_engine.corpus.batch import Batch
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.simd import Floats
from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError
from artm_engine.models.fitted import Fitted, Scores
from artm_engine.models.supervision.classes import CELLS_AT_ONCE
from artm_engine.scores.topics import top_words
from artm_engine.text.documents import listing


def suggestible(corpus: Corpus, name: str) -> str:
    modality, others = modality_named(corpus, name), list(corpus.vocabulary.modalities)[1:]
    if modality is None or modality not in others:
        has = f"it has {listing(others)}" if others else "train it with that column as a modality"
        raise SettingsError(f"the model has no modality '{name}' to suggest beside its words; {has}")
    return modality


def suggestions(fitted: Fitted, corpus: Corpus, name: str, n: int, workers: Workers) -> pl.DataFrame:
    """`suggested` and `probabilities`, a list of each for every document, the likeliest first."""
    modality = suggestible(corpus, name)
    best, p = _likeliest(fitted, corpus, modality, n, workers)
    names = pl.Series(corpus.vocabulary.labels[corpus.vocabulary.modalities[modality]], dtype=pl.String)
    found = best >= 0
    flat = {"suggested": names.gather(best[found]), "probabilities": pl.Series(p[found])}
    return pl.DataFrame({key: as_lists(values, found.sum(axis=1)) for key, values in flat.items()})


def suggestion_scores(fitted: Fitted, corpus: Corpus, name: str, n: int, workers: Workers) -> Scores:
    """The share of the documents' own values that are among those suggested for them."""
    modality, pairs = suggestible(corpus, name), values_of(corpus, name)
    if pairs.is_empty():
        return {}
    tokens = list(corpus.vocabulary.tokens[corpus.vocabulary.modalities[modality]])
    rows, own = indicator(pairs, tokens, len(corpus)).nonzero()
    best, _ = _likeliest(fitted, corpus, modality, n, workers)
    # A modality of the input may hold a tag in several spellings.
    best = np.append(places_of(pl.Series(tokens, dtype=pl.String), tokens), -1)[best]
    return {"heldout_suggestion_recall": float((best[rows] == own[:, None]).any(axis=1).sum() / len(pairs))}


def as_lists(values: pl.Series, sizes: NDArray[np.integer]) -> pl.Series:
    """The first `sizes[0]` values as a list, then the next `sizes[1]`, and so on."""
    import pyarrow as pa

    return pl.Series(pa.LargeListArray.from_arrays(np.append(0, sizes.cumsum()), values.rechunk().to_arrow()))


def _likeliest(
    fitted: Fitted, corpus: Corpus, modality: str, n: int, workers: Workers
) -> tuple[NDArray[np.intp], Floats]:
    """Places in the modality, or −1, and their probabilities. A document's own tokens of it are not used."""
    own = corpus.vocabulary.modalities[modality]
    batches = []
    for batch in corpus.batches:
        kept = np.flatnonzero((batch.words < own.start) | (batch.words >= own.stop))
        batches.append(Batch(kept.searchsorted(batch.indptr), batch.words[kept], batch.counts[kept]))
    theta = fitted.infer(corpus.recoded(batches, corpus.encoder), workers).theta
    phi = fitted.delivered.phi[own, : theta.shape[1]]
    best, p = np.full((len(theta), n), -1), np.zeros((len(theta), n), np.float32)
    step = max(1, CELLS_AT_ONCE // len(phi))
    for rows in (slice(first, first + step) for first in range(0, len(theta), step)):
        every = phi @ theta[rows].T
        top = top_words(every, every.shape[1], n)
        best[rows, : top.shape[1]], p[rows, : top.shape[1]] = top, np.take_along_axis(every.T, top, axis=1)
    return best, p
