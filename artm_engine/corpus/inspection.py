"""What became of an input, before any training: what was kept, dropped and repeated."""

from collections import Counter
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.building.boilerplate import Boilerplate
from artm_engine.corpus.building.frequencies import document_frequencies
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.kernels import add_counts, merge_repeats
from artm_engine.corpus.split import fingerprints
from artm_engine.corpus.tokens import Terms, Tokens
from artm_engine.text.detection import most_used
from artm_engine.text.lexicon import EXAMPLES, Dropped

QUANTILES = {"min": 0, "p10": 0.1, "median": 0.5, "p90": 0.9, "max": 1}
TOP_WORDS = 20


class Passage(TypedDict):
    words: str
    documents: int


class Duplicates(TypedDict):
    """`documents` counts the copies after each group's first; `examples` has ids from the largest groups."""

    documents: int
    groups: int
    examples: list[list[str]]


@dataclass(frozen=True)
class Inspection:
    """Plain values, ready for JSON. Words, lengths and duplicates are those of the main modality."""

    documents: int
    empty_documents: int
    empty_ids: list[str]
    columns: list[str]
    language: str | None
    vocabulary: int
    modalities: dict[str, int]
    words: int
    lengths: dict[str, float]
    top_words: dict[str, int]
    dropped: dict[str, Dropped]
    boilerplate: list[Passage]
    duplicates: Duplicates
    notes: list[str]


def inspect_corpus(corpus: Corpus) -> Inspection:
    """What reading made of an input: its sizes, its commonest words, and what was dropped and why."""
    vocabulary, encoder, ids = corpus.vocabulary, corpus.encoder, corpus.documents["id"]
    main = vocabulary.modalities[vocabulary.main]
    in_main = np.arange(len(vocabulary)) < main.stop
    lengths = np.concatenate([np.zeros(0), *(_lengths(batch, in_main) for batch in corpus.batches)])
    counts = corpus.word_counts[main]
    tokens = corpus.unfiltered or Tokens(Terms.of(vocabulary), corpus.batches)
    is_main = np.array(tokens.terms.modality) == tokens.terms.names.index(tokens.terms.main)
    passages, repeated_words = _passages(encoder.boilerplate, tokens)
    dropped = dict(tokens.terms.dropped)
    if repeated_words:
        dropped["boilerplate"] = Dropped(count=repeated_words, examples=[])
    groups = _duplicates(tokens, is_main)
    some = lengths if len(lengths) else np.zeros(1)
    return Inspection(
        documents=len(corpus),
        empty_documents=int((lengths == 0).sum()),
        empty_ids=ids.gather(np.flatnonzero(lengths == 0)[:EXAMPLES]).to_list(),
        columns=corpus.documents.columns,
        language=tokens.terms.language,
        vocabulary=len(vocabulary),
        modalities={name: span.stop - span.start for name, span in vocabulary.modalities.items()},
        words=round(counts.sum()),
        lengths={name: float(np.quantile(some, q, method="nearest")) for name, q in QUANTILES.items()}
        | {"mean": round(float(some.mean()), 1)},
        top_words={vocabulary.labels[w]: round(counts[w]) for w in most_used(counts, TOP_WORDS).tolist()},
        dropped=dropped | _filtered(corpus, tokens, is_main),
        boilerplate=passages,
        duplicates=Duplicates(
            documents=sum(map(len, groups)) - len(groups),
            groups=len(groups),
            examples=[ids.gather(rows[:EXAMPLES]).to_list() for rows in groups[:EXAMPLES]],
        ),
        notes=corpus.notes,
    )


def _lengths(batch: Batch, wanted: NDArray[np.bool_]) -> NDArray[np.float64]:
    running = np.concatenate([[0], (batch.counts * wanted[batch.words]).cumsum(dtype=np.float64)])
    return np.diff(running[batch.indptr])


def _filtered(corpus: Corpus, tokens: Tokens, is_main: NDArray[np.bool_]) -> dict[str, Dropped]:
    """The words that were counted but left out of the vocabulary, by reason."""
    settings, known = corpus.encoder.text_settings, corpus.vocabulary.ids[corpus.vocabulary.main]
    tokens = corpus.encoder.boilerplate.remove(tokens, keep_order=False)
    frequency, n_documents = document_frequencies(tokens, is_main)
    uses = np.zeros(len(frequency))
    for batch in tokens.batches:
        add_counts(batch.words, batch.counts, uses)
    gone = is_main & (uses > 0) & ~np.fromiter(map(known.__contains__, tokens.terms.tokens), bool)
    rare, common = frequency < (settings.min_df or 0), frequency > (settings.max_df or 1) * n_documents
    found = {}
    for reason, members in {"min_df": rare, "max_df": common, "word lists": ~(rare | common)}.items():
        if len(terms := np.flatnonzero(gone & members)):
            examples = [tokens.terms.labels[w] for w in terms[most_used(uses[terms], EXAMPLES)]]
            found[reason] = Dropped(count=round(uses[terms].sum()), examples=examples)
    return found


def _passages(boilerplate: Boilerplate, tokens: Tokens) -> tuple[list[Passage], int]:
    """The commonest stretches of boilerplate, and the number of words in all."""
    if not boilerplate.runs:
        return [], 0
    covered, documents, total = boilerplate.finder(tokens.terms), Counter[tuple[int, ...]](), 0
    for order in (batch.order for batch in tokens.batches if batch.order):
        places = np.flatnonzero(covered(order))
        rows = order.indptr.searchsorted(places, "right")
        firsts = np.flatnonzero((np.diff(places, prepend=-2) > 1) | (np.diff(rows, prepend=-1) > 0))
        stretches = (tuple(words.tolist()) for words in np.split(order.words[places], firsts)[1:])
        documents.update(words for _, words in dict.fromkeys(zip(rows[firsts], stretches, strict=True)))
        total += len(places)
    labels = tokens.terms.labels
    passages: list[Passage] = []
    for words, n in documents.most_common(2 * EXAMPLES):
        text = " ".join(labels[w] for w in words)
        # A stretch that a text cuts short would look like a passage of its own.
        if not any(f" {text} " in f" {each['words']} " for each in passages):
            passages.append(Passage(words=text, documents=n))
    return passages, total


def _duplicates(tokens: Tokens, is_main: NDArray[np.bool_]) -> list[NDArray[np.int64]]:
    """The rows of each group of documents with the same words before filtering, largest group first."""
    parts = [np.zeros(0, np.uint64)]
    for batch in tokens.batches:
        words = np.where(is_main[batch.words], batch.words, np.int32(-1))
        parts.append(fingerprints(Batch(*merge_repeats(batch.indptr, words, batch.counts, len(is_main)))))
    prints = np.concatenate(parts)
    _, group, sizes = np.unique(prints, return_inverse=True, return_counts=True)
    rows = np.flatnonzero((sizes[group] > 1) & (prints != 0))
    rows = rows[np.argsort(group[rows], kind="stable")]
    groups = np.split(rows, np.flatnonzero(np.diff(group[rows], prepend=-1)))[1:]
    return sorted(groups, key=lambda members: (-len(members), members[0]))
