"""A fitted model's translations of words: from its dictionary, and from its parallel documents."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.corpus.languages.pairs import Pairs, modality_numbers
from artm_engine.em.hooks import ratio
from artm_engine.em.translation.probabilities import DICTIONARY, Translator
from artm_engine.models.edits.bans import banned_rows
from artm_engine.models.fitted import Fitted
from artm_engine.models.languages.mining import MINED

LEAST_PROBABILITY, LEAST_SHARE, TOPICS_A_WORD = 0.05, 0.05, 5
# Of a language's tokens: with fewer translated, nothing holds its topics to the others'.
LEAST_TRANSLATED = 0.05


def known_pairs(fitted: Fitted) -> Pairs:
    learned, words = fitted.state.learned, fitted.encoder.vocabulary
    stored = [learned[name].values for name in (DICTIONARY, MINED) if name in learned]
    hashes = np.concatenate([np.zeros((0, 2), np.uint64), *stored])
    return Pairs.of(hashes, words, banned_rows(fitted.roster.banned, words))


def untied_languages(fitted: Fitted) -> list[str]:
    words, n_w = fitted.encoder.vocabulary, fitted.state.n_w
    translated = n_w * (np.bincount(known_pairs(fitted).w, minlength=len(n_w)) > 0)
    spans = {each.name: words.modalities[name] for name, each in list(fitted.encoder.languages.items())[1:]}
    return [name for name, own in spans.items() if translated[own].sum() < LEAST_TRANSLATED * n_w[own].sum()]


class Translations:
    def __init__(self, fitted: Fitted) -> None:
        self._fitted, self.pairs = fitted, known_pairs(fitted)
        self._translator = Translator(self.pairs, fitted.state.n_w)

    @cached_property
    def by_topic(self) -> NDArray[np.float32]:
        """Pairs × topics: π_uwt = p(u|w,t)."""
        return self._translator.estimated(self._fitted.state)

    def of(self, words: NDArray[np.intp]) -> NDArray[np.intp]:
        """The pairs that translate these words."""
        starts, stops = (self.pairs.u.searchsorted(words, side) for side in ("left", "right"))
        return self.pairs.reverse.take(np.concatenate([words[:0], *map(np.arange, starts, stops)]))

    def shares(self, words: NDArray[np.intp]) -> NDArray[np.float32]:
        """p(t|w)."""
        state = self._fitted.state
        n_wt = np.maximum(state.n_wt[words, : state.width], 0)
        n_wt *= ratio(1, n_wt.sum(axis=1, keepdims=True)).astype(np.float32)
        return n_wt

    def likely(self) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]:
        """Words w, their translations u, and p(u|w) = Σ_t p(t|w) π_uwt."""
        overall = np.einsum("jt,jt->j", self.shares(self.pairs.w), self.by_topic).astype(np.float64)
        kept = overall >= LEAST_PROBABILITY
        return self.pairs.w[kept], self.pairs.u[kept], overall[kept]

    def table(self, words: NDArray[np.intp] | None = None, column: int | None = None) -> pl.DataFrame:
        """For these words or all, the likely translations in one topic or in each word's main ones."""
        fitted, chosen = self._fitted, np.arange(len(self.pairs)) if words is None else self.of(words)
        distinct, owners = np.unique(self.pairs.w[chosen], return_inverse=True)
        ids, shares = np.array(fitted.roster.ids), self.shares(distinct)
        if column is None:
            shown = shares * ~np.isin(ids, fitted.roster.hidden)
            ranked = np.sort(shown, axis=1)[:, -TOPICS_A_WORD:]
            least = np.maximum(ranked[:, :1], np.minimum(LEAST_SHARE, ranked[:, -1:]))
            wanted = ((shown >= least) & (shown > 0))[owners]
        else:
            wanted = np.arange(len(ids)) == column
        rows, columns = np.nonzero(wanted & (self.by_topic >= LEAST_PROBABILITY)[chosen])
        pairs, share = chosen[rows], shares[owners[rows], columns].astype(np.float64)
        w, u, probability = self.pairs.w[pairs], self.pairs.u[pairs], self.by_topic[pairs, columns]
        vocabulary, languages = fitted.encoder.vocabulary, fitted.encoder.languages
        labels, place = pl.Series(vocabulary.labels), modality_numbers(vocabulary)
        names = pl.Series(
            [languages[name].name if name in languages else name for name in vocabulary.modalities]
        )
        table = {
            "language": names.gather(place[w]),
            "word": labels.gather(w),
            "topic": ids[columns],
            "share": share.round(4),
            "into": names.gather(place[u]),
            "translation": labels.gather(u),
            "probability": probability.astype(np.float64).round(4),
        }
        return pl.DataFrame(table)[np.lexsort((-probability, place[u], columns, -share, w))]
