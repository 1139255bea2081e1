"""What the bigram model has learned: the words that follow each other in each topic."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from artm_engine.em.order.pairs import PAIRS, Pairs
from artm_engine.errors import SettingsError
from artm_engine.models.edits.bans import banned_rows
from artm_engine.regularizers.word_order import BigramTopics
from artm_engine.scores.topics import top_words

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM


def has_pairs(model: ARTM) -> bool:
    return _options(model) is not None and PAIRS in model.fitted_.state.learned


def pair_table(model: ARTM, n_pairs: int) -> pl.DataFrame:
    vocabulary = model.encoder_.vocabulary
    fitted, options = model.fitted_, _options(model)
    if options is None:
        raise SettingsError("word pairs need a model that was fitted with bigram_model")
    if n_pairs < 1:
        raise SettingsError(f"n_pairs={n_pairs}: give at least 1")
    state = fitted.delivered
    pairs = Pairs.stored(state)
    (v, w), (kept, spare, totals) = pairs.words, pairs.smoothed(options.discount, options.backoff)
    kept[np.isin(pairs.words, banned_rows(fitted.roster.banned, vocabulary)).any(axis=0)] = 0
    top = top_words(kept, state.width, min(n_pairs, len(kept))) if len(kept) else np.zeros((0, 0), np.int64)
    t, places = np.nonzero(top >= 0)
    k = top[t, places]
    v, w, labels = v[k], w[k], pl.Series(list(vocabulary.labels), dtype=pl.String)
    table = {
        "topic": np.array(model.topic_ids_)[t],
        "first": labels.gather(v),
        "second": labels.gather(w),
        "count": pairs.n_vwt[k, t],
        "probability": (kept[k, t] + spare[v, t] * state.phi[w, t]) / totals[v, t],
    }
    return pl.DataFrame(table)


def _options(model: ARTM) -> BigramTopics | None:
    own = model.fitted_.regularizers(model.fitted_.training_only)
    return next((each for each in own if isinstance(each, BigramTopics)), None)
