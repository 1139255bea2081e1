"""The author-topic model's part in a fit."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import numpy as np
import polars as pl

from artm_engine.corpus.columns.classes import Classes
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.authors import tables
from artm_engine.models.authors.profiles import Profiles, modality_of
from artm_engine.models.authors.settings import DECLARATION
from artm_engine.models.extensions import Extension
from artm_engine.regularizers.authors import AuthorTopics
from artm_engine.text.cells import find

if TYPE_CHECKING:
    from artm_engine.corpus.columns.base import ColumnModality
    from artm_engine.corpus.corpus import Corpus
    from artm_engine.em.inference import Inference
    from artm_engine.em.workers import Workers
    from artm_engine.models.artm import ARTM
    from artm_engine.models.fitted import Fitted, Scores

STRENGTH = 5.0


class Authors(Extension):
    tables_need_documents = True

    @property
    def _column(self) -> str:
        if self.settings.authors is None:
            raise SettingsError("the author-topic model's options need `authors`, the column that names them")
        return self.settings.authors

    def columns(self, corpus: Corpus) -> dict[str, list[ColumnModality]]:
        column, separator = self._column, self.settings.author_separator
        if separator is None and (cells := find(corpus.documents, column)) is not None:
            # Never a comma, which also stands in "Smith, John".
            bars = cells.dtype == pl.String and cells.str.contains("|", literal=True).any()
            separator = "|" if bars and not cells.str.contains(";", literal=True).any() else ";"
        return {"authors": [Classes(column=column, separator=separator)]}

    def trained_on(self) -> list[str]:
        return [self._column]

    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        modality = modality_of(self._column, corpus.vocabulary)
        if modality == corpus.vocabulary.main:
            raise SettingsError(
                f"authors={self._column!r} names the documents' words; give the authors' column"
            )
        if asked["algorithm"] == "gibbs":
            raise SettingsError("authors does not combine with algorithm='gibbs'")
        if any(each.kind == "thetaless" for each in asked.get("regularizers", ())):
            raise SettingsError("authors does not combine with thetaless, whose θ comes from the words alone")
        # One that came with another fit's regularizers would override the settings.
        if "regularizers" in asked:
            asked["regularizers"] = [each for each in asked["regularizers"] if each.kind != AuthorTopics.kind]

    def regularizers(self, corpus: Corpus) -> list[Any]:
        settings, modality = self.settings, modality_of(self._column, corpus.vocabulary)
        if (exact := settings.exact_authors) is None:
            # Fewer authors than topics are too few mixtures to tell the topics apart.
            n_authors = np.count_nonzero(corpus.word_counts[corpus.vocabulary.modalities[modality]])
            exact = bool(n_authors >= cast(int, settings.n_topics))
        return [AuthorTopics(tau=settings.author_strength or STRENGTH, modality=modality, exact=exact)]

    def weights(self, corpus: Corpus) -> dict[str, float]:
        return {modality_of(self._column, corpus.vocabulary): 0.0}

    def start(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        modality = modality_of(self._column, corpus.vocabulary)
        if modality in fitted.state.weighting.hidden:
            raise SettingsError(
                f"the column '{modality}' cannot be both the authors, which inference sees, and a label"
            )
        if not corpus.word_counts[corpus.vocabulary.modalities[modality]].any():
            raise InputError(f"authors: no training document has one in '{modality}'")

    def scores(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
        return Profiles(fitted).scores(corpus)

    def notes(self, fitted: Fitted) -> list[str]:
        profiles, notes = Profiles(fitted), []
        n_authors = int(profiles.known.sum())
        if self.settings.exact_authors is None and not profiles.regularizer.exact:
            notes.append(
                "There are fewer authors than topics, so each document kept topics of its own in training, "
                "with its authors' as a prior (exact_authors)."
            )
        listed = [name for name in profiles.names if name.count(",") > 1 or " and " in name]
        if self.settings.author_separator is None and len(listed) > n_authors / 20:
            notes.append(
                f"{listed[0]!r:.80} was read as one author. If it is several, give author_separator."
            )
        return notes

    def document_columns(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.Series]:
        profiles = Profiles(model.fitted_)
        best, unsigned = np.full(len(corpus), -1), np.flatnonzero(~profiles.signed(corpus))
        best[unsigned] = profiles.likeliest(corpus.subset(unsigned), 1)[0][:, 0]
        return {"likely_author": tables.names_at(profiles, best)}

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        made = tables.summary(model), model.author_topics(), model.document_authors(corpus)
        return dict(zip(DECLARATION.files, made, strict=True))

    def search_space(self, corpus: Corpus) -> dict[str, Any]:
        space: dict[str, Any] = {"author_strength": {"choices": [STRENGTH, 1.0, 25.0]}}
        # A modality of the input would be searched as words are, and never at 0.
        read = corpus.encoder.read_vocabulary
        if (modality := modality_of(self._column, read)) in read.modalities:
            space["modality_weights"] = {modality: {"choices": [0, 1]}}
        return space
