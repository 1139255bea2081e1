"""Names that come from the user: typed, or given by a namer of theirs."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.inference import Inference
from artm_engine.errors import SettingsError
from artm_engine.models.edits.settings import LONGEST_NAME
from artm_engine.models.fitted import Fitted
from artm_engine.models.names import namers
from artm_engine.models.names.namers import TopDocument, TopicToName
from artm_engine.models.names.naming import topic_names
from artm_engine.models.names.roster import Name
from artm_engine.models.names.terms import topic_terms
from artm_engine.scores.topics import top_words

TOP_DOCUMENTS = 10
WORDS_RESTED_ON = 6

Texts = Callable[[NDArray[np.int64]], list[str] | None]
"""From documents' rows to their texts, if there are any."""


def renamed(fitted: Fitted, names: Mapping[int, str]) -> Fitted:
    roster = fitted.roster
    for topic in names:
        roster.require(topic)
    tidy = {topic: " ".join(name.split()) for topic, name in names.items()}
    given = {topic: name for topic, name in (roster.names | tidy).items() if name}
    owners: dict[str, int] = {}
    for topic, name in given.items():
        if (other := owners.setdefault(name.casefold(), topic)) != topic:
            raise SettingsError(f"topics {other} and {topic} cannot both be called {name!r:.60}")
    # Naming a topic and then clearing the name is how a kept one is made anew.
    kept = {topic: name for topic, name in roster.kept_names.items() if topic not in names}
    return replace(fitted, roster=replace(roster, names=given, kept_names=kept))


def named_by(fitted: Fitted, namer: str, documents: Callable[[], list[list[TopDocument]]] | None) -> Fitted:
    """Ask the namer about each living topic that the user has not named. None leaves a name as it is."""
    roster, state, found = fitted.roster, fitted.state, documents and cache(documents)
    automatic = topic_names(replace(fitted, roster=replace(roster, kept_names={})))
    taken, kept = {name.casefold() for name in roster.names.values()}, dict(roster.kept_names)

    def documents_of(t: int) -> list[TopDocument]:
        return found()[t] if found else []

    for t, (topic, terms) in enumerate(zip(roster.ids, topic_terms(fitted), strict=True)):
        if topic in roster.names or not terms:
            continue
        words = [term for term in terms if len(term.tokens) == 1]
        shown = TopicToName(
            id=topic,
            name=automatic[t],
            words=[term.text for term in words],
            phrases=[term.text for term in terms if term.is_phrase],
            share=float(state.shares[t]),
            background=t >= state.n_topics,
            find_documents=partial(documents_of, t),
        )
        if text := _answer(namer, shown):
            text = f"{text} #{topic}" if text.casefold() in taken else text
            taken.add(text.casefold())
            kept[topic] = Name(text, tuple(term.tokens[0] for term in words[:WORDS_RESTED_ON]))
    return replace(fitted, roster=replace(roster, kept_names=kept))


def _answer(namer: str, topic: TopicToName) -> str:
    function, who = namers.find(namer), f"the namer {namer.partition('#')[0]!r}"
    try:
        name = function(topic)
    except Exception as error:
        raise SettingsError(f"{who} failed on topic {topic.id}: {error!r:.200}") from error
    if name is not None and (not isinstance(name, str) or len(name) > LONGEST_NAME):
        raise SettingsError(
            f"{who} gave topic {topic.id} {name!r:.60}, and not None or up to {LONGEST_NAME} characters"
        )
    return " ".join((name or "").encode(errors="replace").decode().split())


def top_documents(corpus: Corpus, inference: Inference, texts: Texts | None) -> list[list[TopDocument]]:
    """For each column. They are fetched together, since `texts` may read the whole input."""
    theta = inference.theta * ~inference.empty[:, None]
    tops = top_words(theta, theta.shape[1], TOP_DOCUMENTS)
    rows = np.setdiff1d(tops, [-1]).astype(np.int64)
    chosen = corpus.subset(rows)
    written = (texts and texts(rows)) or list(_words_of(chosen))
    found = dict(zip(rows.tolist(), zip(written, chosen.documents.to_dicts(), strict=True), strict=True))

    def document(row: int, t: int) -> TopDocument:
        text, metadata = found[row][0], dict(found[row][1])
        return TopDocument(metadata.pop("id"), float(theta[row, t]), text, metadata)

    return [[document(row, t) for row in top if row >= 0] for t, top in enumerate(tops.tolist())]


def _words_of(corpus: Corpus) -> Iterator[str]:
    vocabulary = corpus.vocabulary
    main = vocabulary.modalities[vocabulary.main]
    for batch in corpus.batches:
        source = batch.order or batch
        for words in np.split(source.words, source.indptr[1:-1]):
            yield " ".join(vocabulary.labels[w] for w in words.tolist() if w < main.stop)
