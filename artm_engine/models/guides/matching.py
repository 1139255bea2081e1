"""A user's guides in the corpus's own terms: tokens, and documents known by their content."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.identity import CONTENT
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.concept_lists import word_ids
from artm_engine.models.guides.settings import Fragment, Guide
from artm_engine.regularizers.guidance import Lists
from artm_engine.text.documents import listing

MOST_NAMED = 30


def match_guide(guide: Guide, corpus: Corpus) -> Lists:
    """What the corpus lacks is left out, and named in the notes."""
    tokens, notes = corpus.vocabulary.tokens, list[str]()

    def report(kind: str, unknown: list[str]) -> None:
        if unknown:
            notes.append(f"The corpus lacks these {kind} of {guide.name!r}: {listing(unknown, MOST_NAMED)}.")

    def known(words: Iterable[str]) -> set[str]:
        ids = word_ids(words, corpus.encoder)
        report("words", [word for word, own in ids.items() if not own])
        return {tokens[w] for own in ids.values() for w in own}

    words, not_words = known(guide.words), known(guide.not_words)
    named = {*guide.documents, *guide.not_documents, *(each.document for each in guide.fragments)}
    rows = _rows(corpus, named)
    report("documents", sorted(named - rows.keys()))
    if both := words & not_words or set(guide.documents) & set(guide.not_documents):
        raise SettingsError(f"the guide {guide.name!r} both asks for {min(both)!r} and forbids it")

    def content(row: int) -> str:
        return str(corpus.identities[row, CONTENT])

    example, documents = _counts(corpus, guide.texts), Counter[str]()
    for fragment in (each for each in guide.fragments if each.document in rows):
        document = corpus.subset([row := rows[fragment.document][0]])
        own = _fragment(document, fragment)
        example += own
        documents[content(row)] += own.total() / (document.word_counts.sum() or 1)
    shares = {key: min(1.0, share) for key, share in documents.items() if share}
    shares |= {content(row): 1.0 for name in guide.documents for row in rows.get(name, ())}
    excluded = sorted({content(row) for name in guide.not_documents for row in rows.get(name, ())})
    wanted = guide.words or guide.texts or guide.documents or guide.fragments
    if wanted and not (words or example or shares):
        cause = "they may be too rare (min_df), too common (max_df), or stop words; keep_words keeps them"
        raise InputError(
            f"the corpus has nothing that the guide {guide.name!r} asks for"
            + (f" ({listing(guide.words)}): {cause}" if guide.words else "")
        )
    return Lists(
        name=guide.name,
        size=guide.topics,
        words=tuple(sorted(words)),
        not_words=tuple(sorted(not_words)),
        example=dict(example),
        documents=shares,
        not_documents=tuple(excluded),
        notes=tuple(notes),
    )


def _rows(corpus: Corpus, ids: set[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    if ids:
        column = corpus.documents["id"]
        for row in column.is_in(list(ids)).arg_true().to_list():
            rows.setdefault(column[row], []).append(row)
    return rows


def _counts(corpus: Corpus, texts: Iterable[str]) -> Counter[str]:
    if not (texts := list(texts)):
        return Counter()
    vocabulary = corpus.vocabulary
    counts = corpus.encoder.encode(texts).word_counts[vocabulary.modalities[vocabulary.main]]
    return Counter({vocabulary.tokens[w]: round(counts[w]) for w in np.flatnonzero(counts).tolist()})


def _fragment(document: Corpus, fragment: Fragment) -> Counter[str]:
    if fragment.text is not None:
        return _counts(document, [fragment.text])
    order = document.batches[0].order
    if order is None or order.starts is None or order.ends is None:
        raise InputError(
            "a fragment's start and end need raw text, and this is a bag of words; give its text"
        )
    inside = (order.starts >= (fragment.start or 0)) & (order.ends <= (fragment.end or 0))
    return Counter(document.vocabulary.tokens[w] for w in order.words[inside].tolist())
