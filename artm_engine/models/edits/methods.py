"""The methods by which a fitted `ARTM` is named and edited."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.workers import Workers
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.edits.bans import banned_rows, without_banned
from artm_engine.models.edits.columns import follow_columns
from artm_engine.models.edits.settings import EditSettings
from artm_engine.models.edits.topics import merged, split, with_hidden
from artm_engine.models.edits.words import with_bans
from artm_engine.models.fitted import Fitted
from artm_engine.models.fitting.scoring import fill_scores
from artm_engine.models.inputs import as_corpus
from artm_engine.models.names.namers import Namer
from artm_engine.models.names.naming import topic_names, with_kept_names
from artm_engine.models.names.own import Texts, named_by, renamed, top_documents
from artm_engine.schema import validate

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM

# Enough for the edited topics to settle. Longer training gains little, and moves the other topics further.
EDIT_PASSES = 10
# The sampler's Φ is an average over its sweeps, which starts again.
EDIT_SWEEPS = 100
LEAST_COVERED = 0.9
"""Training on fewer of the model's tokens than this would make it forget the rest."""


class Editing:
    """A base class of `ARTM`. Topics are given by id, and each method returns notes on what it did.

    With the training documents, `X`, the model trains on after a merge, a split or a ban. If anything fails,
    the model stays as it was.
    """

    def edit(self, X: Any = None, *, texts: Texts | None = None, **edits: Any) -> list[str]:
        """Make several edits at once. The keywords are the fields of `EditSettings`.

        A `Corpus` holds no texts, so `texts` may give a namer those of some rows.
        """
        model, asked = cast("ARTM", self), validate(EditSettings, edits)
        draft, encoder = copy(model), model.encoder_
        if not asked.given():
            return []
        if texts is None and isinstance(X, list | tuple) and all(isinstance(each, str) for each in X):
            texts = partial(_items, X)
        notes = _apply(draft, asked, None if X is None else as_corpus(X, encoder), texts)
        draft.fitted_.roster = replace(draft.fitted_.roster, notes=list(notes))
        vars(self).update(vars(draft))
        return notes

    def rename_topic(self, topic: int, name: str) -> list[str]:
        """An empty name brings the automatic one back."""
        return self.edit(rename={topic: name})

    def merge_topics(self, topics: Iterable[int], X: Any = None) -> list[str]:
        """The first keeps its id and takes in the others."""
        return self.edit(X, merge=[list(topics)])

    def split_topic(self, topic: int, X: Any, parts: int = 2) -> list[str]:
        """The topic retires; `edits_["heirs"][topic]` are its parts' ids."""
        return self.edit(X, split=topic, split_parts=parts)

    def hide_topics(self, *topics: int) -> list[str]:
        """Leave topics out of listings and of documents' top topics. They keep their columns of Θ."""
        return self.edit(hide=topics)

    def unhide_topics(self, *topics: int) -> list[str]:
        """Bring hidden topics back."""
        return self.edit(unhide=topics)

    def ban_words(self, words: str | Iterable[str], X: Any = None) -> list[str]:
        """In all their forms, and with the phrases that hold them."""
        return self.edit(X, ban=words)

    def unban_words(self, words: str | Iterable[str], X: Any = None) -> list[str]:
        """Let banned words back into the topics."""
        return self.edit(X, unban=words)

    def name_topics(self, namer: Namer | str, X: Any = None) -> list[str]:
        """Name the topics with your own function of a `TopicToName`. The model keeps only the names."""
        return self.edit(X, namer=namer)

    @property
    def edits_(self) -> dict[str, Any]:
        """The user's `names` by id, the `hidden` ids, the `banned` words, and each retired id's `heirs`."""
        fitted = cast("ARTM", self)._fitted
        roster, vocabulary = fitted.roster, fitted.encoder.vocabulary
        return {
            "names": dict(roster.names),
            "hidden": list(roster.hidden),
            "banned": [vocabulary.labels[w] for w in banned_rows(roster.banned, vocabulary).tolist()],
            "heirs": {topic: list(heirs) for topic, heirs in roster.heirs.items()},
        }


def _apply(model: ARTM, asked: EditSettings, corpus: Corpus | None, texts: Texts | None) -> list[str]:
    notes: list[str] = []
    if corpus is None and (asked.split or asked.edit_passes):
        raise SettingsError(f"{'split' if asked.split else 'edit_passes'} needs the training documents")
    start = with_kept_names(model.fitted_)
    fitted = with_bans(start, asked.ban, asked.unban, notes)
    corpus = None if corpus is None else without_banned(corpus, fitted.roster.banned)
    for group in asked.merge:
        fitted = merged(fitted, group)
    with Workers(model.n_jobs) as workers:
        for topic in dict.fromkeys(asked.split):
            fitted = split(fitted, topic, asked.split_parts, cast(Corpus, corpus), workers)
        reshaped = fitted is not start
        model.fitted_ = renamed(with_hidden(fitted, asked.hide, asked.unhide), asked.rename)
        follow_columns(model, start, fitted)
        if corpus is not None and (reshaped or asked.edit_passes):
            if passes := _passes(fitted, asked, corpus, notes):
                _train_on(model, corpus, passes, notes)
            else:
                fill_scores(model.fitted_, corpus, workers)
        elif reshaped:
            notes.append("Without the documents the model did not train on, and has only the scores of Φ.")
    if asked.namer:
        documents = None if corpus is None else lambda: top_documents(corpus, model.infer(corpus), texts)
        model.fitted_ = named_by(model.fitted_, asked.namer, documents)
    model.fitted_ = with_kept_names(model.fitted_)
    return [*_story(model.fitted_, asked), *notes]


def _passes(fitted: Fitted, asked: EditSettings, corpus: Corpus, notes: list[str]) -> int:
    learned = fitted.state.n_w.copy()
    learned[banned_rows(fitted.roster.banned, corpus.vocabulary)] = 0
    if not corpus.word_counts.any():
        raise InputError("no document has a word that the model knows")
    if asked.edit_passes is not None:
        return asked.edit_passes
    if (covered := np.minimum(learned, corpus.word_counts).sum() / (learned.sum() or 1)) >= LEAST_COVERED:
        return EDIT_SWEEPS if fitted.settings.algorithm == "gibbs" else EDIT_PASSES
    notes.append(
        f"Did not train on: these documents hold {covered:.0%} of the words that the model learned from, and "
        "it would forget the rest. Give all its documents, or set edit_passes."
    )
    return 0


def _train_on(model: ARTM, corpus: Corpus, passes: int, notes: list[str]) -> None:
    earlier = model.fitted_
    model.resume(corpus, passes)
    # A few passes after an edit are not meant to converge, and should not be reported as a fit cut short.
    progress = model.fitted_.progress
    model.fitted_.progress = replace(progress, converged=progress.converged or earlier.progress.converged)
    notes.append(
        f"Trained on for {model.n_passes_ - earlier.state.passes} passes over all the documents, "
        "so there are no held-out scores."
    )


def _story(fitted: Fitted, asked: EditSettings) -> list[str]:
    roster = fitted.roster
    names = roster.names | dict(zip(roster.ids, topic_names(fitted), strict=True))

    def shown(topics: Iterable[int]) -> str:
        *others, last = (f"{topic} ({names.get(topic, 'automatic name')})" for topic in topics)
        return f"{', '.join(others)} and {last}" if others else last

    lines = [
        f"Merged topics {', '.join(map(str, group))} into {shown(roster.heirs.get(group[0], group[:1]))}."
        for group in asked.merge
    ]
    lines += [
        f"Split topic {topic} into {shown(roster.heirs[topic])}." for topic in dict.fromkeys(asked.split)
    ]
    for verb, topics in ("Renamed", asked.rename), ("Hid", asked.hide), ("Brought back", asked.unhide):
        lines += [f"{verb} topic{'s' * (len(topics) > 1)} {shown(topics)}."] if topics else []
    return lines


def _items(texts: Sequence[str], rows: Iterable[int]) -> list[str]:
    return [texts[row] for row in rows]
