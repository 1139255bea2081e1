"""What a topic could be named by: its characteristic words and phrases, best first."""

from collections.abc import Callable
from functools import cache
from itertools import accumulate, combinations, product, starmap, takewhile
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from artm_engine.corpus.encoder import Encoder
from artm_engine.em.hooks import ratio
from artm_engine.models.fitted import Fitted
from artm_engine.models.languages.shown import shown_phi
from artm_engine.models.names.phrase_forms import is_ideographic, is_russian, tag_of
from artm_engine.models.names.roster import Collocation
from artm_engine.scores.topics import top_words
from artm_engine.text.normaliser import FUNCTION_WORD, Normaliser
from artm_engine.text.settings import TextSettings

CANDIDATES = 30
RELEVANCE = 0.6
"""LDAvis's λ: a term is worth φ_wt / p(w)^(1 − λ)."""
PHRASE_WORTH = 2.5
"""A phrase is rarer than its words and says more."""
WEAK_WORTH = 0.5
"""For a word that says little alone: one of very few letters, or a Russian one that is not a noun."""
FUNCTION_WORD_WORTH = 0.1
LEAST_PHRASE_SHARE = 0.2
"""The p(t|phrase) from which a phrase is a topic's."""


class Term(NamedTuple):
    text: str
    tokens: tuple[str, ...]
    worth: float
    labels: tuple[str, ...]
    """Its tokens, as they are shown."""

    @property
    def parts(self) -> tuple[str, ...]:
        """Its single words, in lower case."""
        return sum(map(_words, self.labels), ())

    @property
    def is_phrase(self) -> bool:
        return len(self.tokens) > 1 or " " in self.text

    def repeats(self, other: "Term") -> bool:
        return any(starmap(akin, product(self.parts, other.parts)))


def akin(first: str, second: str) -> bool:
    """Whether two words look like forms of one, as do Israel and Israeli, which stemming leaves apart."""
    if is_ideographic(first):
        return first in second or second in first
    if first[:3] != second[:3] or not (first.isalpha() and second.isalpha()):
        return first == second
    same = list(map(str.__eq__, first, second))
    shared, shorter = sum(takewhile(bool, same)), len(same)
    return shared >= shorter - 1 or (shared >= 4 and shared >= 0.6 * shorter)


def leading_tokens(fitted: Fitted) -> list[set[str]]:
    """The single words among each column's `topic_terms`, which are found far sooner than those."""
    ranked, tokens = (
        top_words(shown_phi(fitted), fitted.state.width, CANDIDATES),
        fitted.encoder.vocabulary.tokens,
    )
    return [{tokens[w] for w in words if w >= 0} for words in ranked.tolist()]


def topic_terms(fitted: Fitted) -> list[list[Term]]:
    """A list for each column. A background topic is described by its likeliest words, common as they are."""
    state, vocabulary = fitted.delivered, fitted.encoder.vocabulary
    phi, shares, weight = shown_phi(fitted), state.shares, _weights(fitted.encoder)
    ranked = top_words(phi, state.width, CANDIDATES)
    p_w = np.einsum("wt,t->w", phi[:, : state.width], shares.astype(np.float32)).clip(1e-30)
    exponents = np.where(np.arange(state.width) < state.n_topics, 1 - RELEVANCE, 0)
    worths = phi[ranked, np.arange(state.width)[:, None]] / p_w[ranked] ** exponents[:, None]
    usual_lifts = np.median(
        phi[ranked[:, :10], np.arange(state.width)[:, None]] / p_w[ranked[:, :10]], axis=1
    )

    def word(w: int, worth: float) -> Term:
        label = vocabulary.labels[w]
        return Term(label, (vocabulary.tokens[w],), worth * weight(label), (label,))

    terms = [
        [word(w, worth) for w, worth in zip(words, values, strict=True) if w >= 0]
        for words, values in zip(ranked.tolist(), worths.tolist(), strict=True)
    ]
    phrases, rows = _known_phrases(fitted)
    if phrases:
        starts = [*accumulate((len(phrase.tokens) for phrase, _ in phrases[:-1]), initial=0)]
        own, frequency = phi[rows, : state.width], np.array([[phrase.share] for phrase, _ in phrases])
        joint = shares * np.multiply.reduceat(own, starts, dtype=np.float64)
        p_t = joint / np.maximum(joint.sum(axis=1, keepdims=True), np.finfo(float).tiny)
        # "Last year" is frequent in a topic on sport, but neither of its words is particular to it.
        particular = np.maximum.reduceat(own / p_w[rows, None], starts)
        values = (
            PHRASE_WORTH
            * ratio(particular, usual_lifts).clip(max=1)
            * ratio(frequency * p_t, shares)
            / frequency**exponents
        )
        for i, t in np.argwhere(p_t >= LEAST_PHRASE_SHARE).tolist():
            phrase, labels = phrases[i]
            terms[t].append(Term(phrase.text, phrase.tokens, float(values[i, t]), labels))
    return [sorted(each, key=attrgetter("worth"), reverse=True) for each in terms]


def _known_phrases(fitted: Fitted) -> tuple[list[tuple[Collocation, tuple[str, ...]]], list[int]]:
    """The collocations that can name a topic, each with its words' labels; and those words, end to end."""
    vocabulary, phrases, rows = fitted.encoder.vocabulary, [], []
    for phrase in fitted.roster.collocations:
        ids = vocabulary.ids[vocabulary.main]
        words = [ids[token] for token in phrase.tokens if token in ids]
        labels = tuple(vocabulary.labels[w] for w in words)
        pairs = (pair for two in combinations(map(_words, labels), 2) for pair in product(*two))
        if len(words) == len(phrase.tokens) and not any(akin(later, first) for first, later in pairs):
            phrases.append((phrase, labels))
            rows += words
    return phrases, rows


def _words(label: str) -> tuple[str, ...]:
    """A phrase's linking words are too short to count as repeated."""
    if label.isalpha():
        return (label.casefold(),)
    parts = label.casefold().replace("_", " ").split()
    return tuple(part for part in parts if len(part) > 2) or (label.casefold(),)


def _weights(encoder: Encoder) -> Callable[[str], float]:
    """How much a word says when it stands alone. A bag of words may still hold its function words."""
    settings = encoder.text_settings
    unfiltered = not encoder.from_text or settings.drop_function_words is False
    judge = Normaliser(TextSettings(language=settings.language)).judge if unfiltered else None

    @cache
    def weight(label: str) -> float:
        if judge and label.isalpha() and judge(label) == FUNCTION_WORD:
            return FUNCTION_WORD_WORTH
        if label.isascii():
            return 1 if len(label) >= 3 else WEAK_WORTH
        if is_russian(label):
            return 1 if str(tag_of(label).POS) in ("NOUN", "None") else WEAK_WORTH
        return 1 if len(label) >= (2 if is_ideographic(label) else 3) else WEAK_WORTH

    return weight if encoder.vocabulary.named else lambda _: 1
