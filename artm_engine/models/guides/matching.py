"""A user's guides in the corpus's own terms: tokens, and documents known by their content."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.identity import CONTENT
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.guides.settings import SEPARATORS, Fragment, Guide
from artm_engine.models.judging.concept_lists import word_ids
from artm_engine.regularizers.guidance import Lists, ids_of
from artm_engine.text.documents import CHUNK_OF, listing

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
    rows, unknown = _rows(corpus, named)
    report("documents", unknown)
    wanted, barred = (
        {row for name in own for row in rows[name]} for own in (guide.documents, guide.not_documents)
    )
    if both := words & not_words or {corpus.documents["id"][row] for row in wanted & barred}:
        raise SettingsError(f"the guide {guide.name!r} both asks for {min(both)!r} and forbids it")

    def content(row: int) -> str:
        return str(corpus.identities[row, CONTENT])

    example, documents = _counts(corpus, guide.texts), defaultdict[str, float](float)
    for fragment in (each for each in guide.fragments if rows[each.document]):
        pieces = corpus.subset(rows[fragment.document])
        own = _fragment(pieces, fragment)
        matrix = pieces.matrix()
        best = int(matrix[:, ids_of(own, corpus)].sign().sum(axis=1).argmax())
        example += own
        documents[content(rows[fragment.document][best])] += own.total() / (matrix[[best]].sum() or 1)
    shares = {key: min(1.0, share) for key, share in documents.items() if share}
    shares |= {content(row): 1.0 for row in sorted(wanted)}
    if (guide.words or guide.texts or guide.documents or guide.fragments) and not (
        words or example or shares
    ):
        cause = "they may be too rare (min_df), too common (max_df), or stop words; keep_words keeps them"
        if corpus.encoder.languages:
            main = corpus.encoder.languages[corpus.vocabulary.main].name
            cause = f"seed words must be in the main language, {main}; or {cause}"
        raise InputError(
            f"the corpus has nothing that the guide {guide.name!r} asks for"
            + (f" ({listing(guide.words)}): {cause}" if guide.words else "")
            + (f"; no document has the id {listing(unknown)}" if unknown else "")
        )
    return Lists(
        name=guide.name,
        size=guide.topics,
        words=tuple(sorted(words)),
        not_words=tuple(sorted(not_words)),
        example=dict(example),
        documents=shares,
        not_documents=tuple(sorted(set(map(content, barred)))),
        notes=tuple(notes),
    )


def example_rows(guides: Sequence[Guide], corpus: Corpus) -> list[int]:
    """The documents that show what the guides mean."""
    named = {name for guide in guides for name in (*guide.documents, *(f.document for f in guide.fragments))}
    return [row for own in _rows(corpus, named)[0].values() for row in own]


def _rows(corpus: Corpus, entries: set[str]) -> tuple[dict[str, list[int]], list[str]]:
    """Each entry's rows, and the unknown ids. The id of a split document stands for all its pieces."""
    if not entries:
        return {}, []
    # An entry that is no id may list several. A column of numbers with gaps is saved as 22.0.
    parts = {
        entry: [each for part in re.split(SEPARATORS, entry) if (each := part.strip())] for entry in entries
    }
    names = entries | {
        name for own in parts.values() for part in own for name in (part, part.removesuffix(".0"))
    }
    found = defaultdict[str, list[int]](list)
    for column in (corpus.documents[name] for name in ("id", CHUNK_OF) if name in corpus.documents.columns):
        for row in column.is_in(list(names)).arg_true().to_list():
            found[column[row]].append(row)
    rows, unknown = {}, set()
    for entry, own in parts.items():
        each = {
            part: found[part] or found[part.removesuffix(".0")] for part in ([entry] if found[entry] else own)
        }
        rows[entry] = [row for some in each.values() for row in some]
        unknown |= {part for part, some in each.items() if not some}
    return rows, sorted(unknown)


def _counts(corpus: Corpus, texts: Iterable[str]) -> Counter[str]:
    if not (texts := list(texts)):
        return Counter()
    vocabulary = corpus.vocabulary
    counts = corpus.encoder.encode(texts).word_counts[vocabulary.modalities[vocabulary.main]]
    return Counter({vocabulary.tokens[w]: round(counts[w]) for w in np.flatnonzero(counts).tolist()})


def _fragment(document: Corpus, fragment: Fragment) -> Counter[str]:
    if fragment.text is not None:
        return _counts(document, [fragment.text])
    if CHUNK_OF in document.documents.columns and document.documents["id"][0] != fragment.document:
        raise InputError(f"the document {fragment.document!r} is split into pieces; give its fragment's text")
    order = document.batches[0].order
    if order is None or order.starts is None or order.ends is None:
        raise InputError(
            "a fragment's start and end need raw text, and this is a bag of words; give its text"
        )
    inside = (order.starts >= (fragment.start or 0)) & (order.ends <= (fragment.end or 0))
    return Counter(document.vocabulary.tokens[w] for w in order.words[inside].tolist())
