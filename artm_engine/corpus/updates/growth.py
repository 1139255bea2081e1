"""A vocabulary that grows: a word enters once all the documents so far make it frequent enough."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.building.frequencies import document_frequencies, usual_min_df
from artm_engine.corpus.building.ready_made import screen
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.encoding.matching import Matched
from artm_engine.corpus.identity import Hashes
from artm_engine.corpus.languages.language import Language
from artm_engine.corpus.tokens import Terms, Tokens
from artm_engine.corpus.updates.memory import Memory, hash_terms
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.text.normaliser import Normaliser


@dataclass(frozen=True)
class Growth:
    corpus: Corpus
    """The new documents over the grown vocabulary, in which each modality's new words come last."""
    memory: Memory
    old_rows: NDArray[np.intp]
    """Where each earlier word is now."""
    new_rows: NDArray[np.intp]
    arrears: NDArray[np.float64]
    """For each new word, its earlier documents for each one of these."""
    earlier_topics: NDArray[np.uint16]
    """For each new word, its row of `Memory.topics`."""
    sightings: tuple[NDArray[np.intp], Hashes]
    """Each use of a word that was outside the vocabulary: the document, and the word."""


class _Outsiders:
    """The distinct words of some documents that belong to a model's modalities, and not to its vocabulary."""

    def __init__(self, encoder: Encoder, matched: Matched) -> None:
        terms, words = matched.tokens.terms, encoder.vocabulary
        self.names = list(words.modalities)
        ours = np.array([self.names.index(name) if name in self.names else -1 for name in matched.names])
        modality = ours[np.array(terms.modality, np.intp)]
        frequency, _ = document_frequencies(matched.tokens, np.ones(len(modality), np.bool_))
        found = np.flatnonzero((matched.ids < 0) & (modality >= 0) & (frequency > 0)).tolist()
        tokens = terms.tokens
        if not matched.alike:
            keys = {i: encoder.token_for(terms.labels[i]) if modality[i] == 0 else tokens[i] for i in found}
            found, tokens = [i for i in found if keys[i]], [keys.get(i) or "" for i in range(len(tokens))]
        self.terms = np.array(found, np.intp)
        hashes = hash_terms(self.names, modality[self.terms], [tokens[i] for i in found])
        self.hashes, first, self.word_of_term = np.unique(hashes, return_index=True, return_inverse=True)
        self.frequency = np.bincount(self.word_of_term, frequency[self.terms], len(first)).astype(np.int64)
        self.modality = modality[self.terms[first]]
        self._first, self._tokens, self._labels = self.terms[first], tokens, terms.labels

    def spelled(self, words: NDArray[np.intp]) -> tuple[list[str], list[str]]:
        """Tokens and labels."""
        terms = self._first[words].tolist()
        return [self._tokens[i] for i in terms], [self._labels[i] for i in terms]

    def sightings(self, tokens: Tokens) -> tuple[NDArray[np.intp], Hashes]:
        hashes = np.zeros(len(tokens.terms.tokens), np.uint64)
        hashes[self.terms] = self.hashes[self.word_of_term]
        documents, words, first = [], [], 0
        for batch in tokens.batches:
            entries = np.flatnonzero(hashes.astype(np.bool_)[batch.words])
            documents.append(first + batch.indptr.searchsorted(entries, "right") - 1)
            words.append(hashes[batch.words[entries]])
            first += batch.n_documents
        return np.concatenate(documents), np.concatenate(words)


def remember(corpus: Corpus) -> Memory:
    """The memory of a model that is fitted to this corpus."""
    memory = Memory().with_documents(corpus.identities)
    if not (corpus.unfiltered and corpus.vocabulary.named):
        return memory
    outsiders = _Outsiders(corpus.encoder, corpus.encoder.match(corpus))
    return memory.with_words(outsiders.hashes, outsiders.frequency)


def grow(encoder: Encoder, memory: Memory, documents: Corpus) -> Growth:
    """Count documents that `memory` does not know, with the words that now pass the encoder's limits."""
    words, memory = encoder.vocabulary, memory.with_documents(documents.identities)
    if not (documents.vocabulary.named and words.named):
        none = np.arange(0)
        same = encoder.encode(documents), memory, np.arange(len(words))
        return Growth(*same, none, np.zeros(0), memory.topics[:0], (none, memory.waiting[:0]))
    matched = encoder.match(documents)
    outsiders = _Outsiders(encoder, matched)
    earlier, topics = memory.recall(outsiders.hashes)
    total = outsiders.frequency + earlier
    admitted = _admitted(encoder, outsiders, total, len(memory.documents))
    languages = {name: _counted_on(each, name, matched) for name, each in encoder.languages.items()}
    for name, language in languages.items():
        m = outsiders.names.index(name)
        own = _admitted(encoder.of_language(name), outsiders, total, language.documents, m)
        admitted = np.where(outsiders.modality == m, own, admitted)

    tokens: list[str] = []
    labels: list[str] = []
    spans, old_rows, row_of_word = {}, [], np.full(len(total), -1)
    for m, (name, span) in enumerate(words.modalities.items()):
        entering = np.flatnonzero(admitted & (outsiders.modality == m))
        first, stop = len(tokens), len(tokens) + span.stop - span.start
        old_rows.append(np.arange(first, stop))
        row_of_word[entering] = stop + np.arange(len(entering))
        new_tokens, new_labels = outsiders.spelled(entering)
        tokens += [*words.tokens[span], *new_tokens]
        labels += [*words.labels[span], *new_labels]
        spans[name] = slice(first, len(tokens))
    grown, moved = encoder.with_vocabulary(Vocabulary(tokens, labels, spans)), np.concatenate(old_rows)
    grown.languages = languages
    ids = np.where(matched.ids < 0, -1, moved[matched.ids]).astype(np.int32)
    ids[outsiders.terms] = row_of_word[outsiders.word_of_term]
    return Growth(
        documents.recoded(grown.renumbered(matched.tokens.batches, ids), grown),
        memory.with_words(outsiders.hashes, total * ~admitted),
        moved,
        row_of_word[admitted],
        (earlier / outsiders.frequency)[admitted],
        topics[admitted],
        outsiders.sightings(matched.tokens),
    )


def _counted_on(language: Language, modality: str, matched: Matched) -> Language:
    own = np.array([name == modality for name in matched.names])[matched.tokens.terms.modality]
    return language.model_copy(
        update={"documents": language.documents + document_frequencies(matched.tokens, own)[1]}
    )


def _admitted(
    encoder: Encoder, outsiders: _Outsiders, total: NDArray[np.int64], n_documents: int, language: int = 0
) -> NDArray[np.bool_]:
    """By the rules that chose the vocabulary. Those of a column, such as authors, have no limits.

    `language` is the place of the modality whose rules `encoder` has.
    """
    settings, is_main = encoder.text_settings, outsiders.modality == language
    is_added = np.array(list(map(settings.adds_modality, outsiders.names)))[outsiders.modality]
    usual = usual_min_df(n_documents)
    min_df = settings.min_df or 1
    rare = total < np.where(is_added & (not encoder.from_text), max(min_df, usual), min_df)
    admitted = ~(rare | (total > (settings.max_df or 1) * n_documents)) | ~(is_main | is_added)
    if encoder.from_text and not settings.keep_words:
        return np.asarray(admitted)
    main = np.flatnonzero(is_main)
    tokens, labels = outsiders.spelled(main)
    if encoder.from_text:
        admitted[main] |= np.fromiter(map(Normaliser(settings).kept_tokens.__contains__, tokens), np.bool_)
    elif tokens:
        terms = Terms(outsiders.names, outsiders.names[0], [0] * len(tokens), tokens, labels)
        admitted[main] = screen(terms, total[main] / n_documents, 0, admitted[main], settings)[0]
    return np.asarray(admitted)
