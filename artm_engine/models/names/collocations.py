"""Phrases for names, from a corpus that has none: the topics' top words that keep following each other."""

from collections.abc import Iterator

import numpy as np

from artm_engine.corpus.batch import TokenOrder
from artm_engine.corpus.corpus import Corpus
from artm_engine.models.fitted import Fitted
from artm_engine.models.names.phrase_forms import Sizes, written
from artm_engine.models.names.roster import Collocation
from artm_engine.scores.summary import main_phi
from artm_engine.scores.topics import top_words
from artm_engine.text.phrase_settings import MAX_WORDS, ngram_modality, phrase_modality

TOP_WORDS = 25
PER_TOPIC = 6
# The frequent phrases are as clear in a sample, and the search then costs the same on any corpus.
SAMPLE_TOKENS, SAMPLE_PIECES = 400_000, 50
LEAST_USES = 4
LEAST_STRENGTH = 0.1
"""The share of its rarest word's uses that a phrase must have."""
FRAGMENT = 0.6
"""A pair is only a piece of a longer phrase that has this share of its uses."""


def find_collocations(fitted: Fitted, corpus: Corpus) -> list[Collocation]:
    """Earlier ones stay while their words lead a topic, since an update may bring few documents."""
    vocabulary, state = corpus.vocabulary, fitted.delivered
    has_text = corpus.encoder.from_text or corpus.encoder.text_settings.needs_order
    if not (has_text or fitted.roster.collocations):
        return []
    lists = [
        set(row) - {-1} for row in top_words(main_phi(state, vocabulary), state.width, TOP_WORDS).tolist()
    ]
    homes: dict[int, set[int]] = {}
    for t, leading in enumerate(lists):
        for w in leading:
            homes.setdefault(w, set()).add(t)
    places = [PER_TOPIC] * state.width

    def topics_of(words: tuple[int, ...]) -> list[int]:
        return [t for t in set.intersection(*(homes.get(w, set()) for w in words)) if places[t]]

    def take(words: tuple[int, ...]) -> None:
        for t in topics_of(words):
            places[t] -= 1

    ids, found = vocabulary.ids[vocabulary.main], {}
    for each in (*fitted.roster.collocations, *_own_phrases(corpus)):
        words = tuple(ids.get(token, -1) for token in each.tokens)
        if words not in found and topics_of(words):
            found[words] = each
            take(words)
    if not corpus.encoder.text_settings.needs_order:
        places[:] = [PER_TOPIC] * state.width
        for words, share, *sizes in _runs(corpus, list(homes)):
            if topics_of(words) and (text := written(corpus.encoder, words, *sizes)):
                found[words] = Collocation(tuple(vocabulary.tokens[w] for w in words), text, share)
                take(words)
    return list(found.values())


def _own_phrases(corpus: Corpus) -> Iterator[Collocation]:
    """Those of the phrase and n-gram modalities, the most frequent first."""
    vocabulary, counts = corpus.vocabulary, corpus.word_counts
    names = {name(n) for name in (phrase_modality, ngram_modality) for n in range(2, MAX_WORDS + 1)}
    rows = [
        w for name, ids in vocabulary.modalities.items() if name in names for w in range(ids.start, ids.stop)
    ]
    known, total = vocabulary.ids[vocabulary.main], counts[vocabulary.modalities[vocabulary.main]].sum()
    for w in sorted(rows, key=lambda w: -counts[w]):
        tokens = tuple(token for token in vocabulary.tokens[w].split() if token in known)
        if len(tokens) > 1 and counts[w]:
            yield Collocation(tokens, vocabulary.labels[w], float(counts[w] / total))


def _runs(corpus: Corpus, leading: list[int]) -> Iterator[tuple[tuple[int, ...], float, Sizes, Sizes]]:
    """Frequent runs of two or three leading words: their ids, share, and each use's lengths and gaps."""
    pieces = [piece.columns for piece in _sample(corpus)]
    if not pieces or not leading:
        return
    words, sentences, starts, ends = map(np.concatenate, zip(*pieces, strict=True))
    n, number = len(leading), np.full(len(corpus.vocabulary), -1, np.int64)
    number[leading] = range(n)
    numbers, gaps = number[words], starts[1:] - ends[:-1]
    # A wider gap holds punctuation or a dropped word. Between documents it is negative.
    joined = (gaps >= 0) & (gaps <= 1) & (sentences[1:] == sentences[:-1])
    joined &= (numbers[1:] >= 0) & (numbers[:-1] >= 0)
    uses, runs = np.bincount(words), {}
    for length, firsts in (2, np.flatnonzero(joined)), (3, np.flatnonzero(joined[1:] & joined[:-1])):
        keys = np.ravel_multi_index([numbers[firsts + k] for k in range(length)], (n,) * length)
        order = np.argsort(keys, kind="stable")
        _, begins, counts = np.unique(keys[order], return_index=True, return_counts=True)
        grams = words[firsts[order[begins], None] + np.arange(length)]
        strong = counts >= np.maximum(LEAST_USES, LEAST_STRENGTH * uses[grams].min(axis=1))
        for gram, begin, count in zip(grams[strong].tolist(), begins[strong], counts[strong], strict=True):
            if len(set(gram)) == length:
                runs[tuple(gram)] = firsts[order[begin : begin + count]]
    for triple in [gram for gram in runs if len(gram) == 3]:
        for pair in triple[:2], triple[1:]:
            if len(runs[triple]) >= FRAGMENT * len(runs.get(pair, ())):
                runs.pop(pair, None)
    for gram, firsts in sorted(runs.items(), key=lambda run: -len(run[1])):
        at = firsts[:, None] + np.arange(len(gram))
        yield gram, len(firsts) / len(words), ends[at] - starts[at], gaps[at[:, :-1]]


def _sample(corpus: Corpus) -> Iterator[TokenOrder]:
    """Evenly spaced stretches of the text, since a file is often sorted by subject."""
    vocabulary = corpus.vocabulary
    share = SAMPLE_TOKENS / max(1, corpus.word_counts[vocabulary.modalities[vocabulary.main]].sum())
    for batch in corpus.batches:
        if batch.order is None or batch.order.starts is None:
            return
        size = len(batch.order.words)
        step = size // SAMPLE_PIECES + 1
        for first in range(0, size, step):
            part = slice(first, first + int(step * min(1, share)) + (share < 1))
            yield TokenOrder(batch.order.indptr[:0], *(column[part] for column in batch.order.columns))
