"""What a model may have besides words: labels, authors, time, levels. Any of them combine in one fit.

Each has a folder of `models/`. Its `settings.py` has the options and a `Declaration`, and is light to import.
Its `extension.py` has one subclass of `Extension`, and is imported only when the settings ask for it.
"""

from __future__ import annotations

import hashlib
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from artm_engine.models.settings import DECLARATIONS, ModelSettings

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.columns.base import ColumnModality
    from artm_engine.corpus.corpus import Corpus
    from artm_engine.em.inference import Inference
    from artm_engine.em.workers import Workers
    from artm_engine.models.artm import ARTM
    from artm_engine.models.fitted import Fitted, Scores

FILES = tuple(name for each in DECLARATIONS for name in each.files)


class Extension:
    """The methods come in the order of a fit. An extension has no state: what it learns goes in the fit.

    Documents other than the training ones may lack any column.
    """

    tables_need_documents = False
    """Whether `tables` must be left out when a model is edited without its documents."""
    stores_ids = False
    """Whether `tables` finds the documents in the model by the ids that they were learned with."""

    def __init__(self, settings: ModelSettings, earlier: ModelSettings | None = None) -> None:
        """`choose` and `regularizers` have the settings of the `earlier` fit, if one is being resumed."""
        self.settings, self.earlier = settings, earlier

    def columns(self, corpus: Corpus) -> dict[str, list[ColumnModality]]:
        """The modalities to add to the training corpus, by the setting that asks for them."""
        return {}

    def trained_on(self) -> list[str]:
        """The columns that shape the topics."""
        return []

    def never_held_out(self, corpus: Corpus) -> list[int]:
        """The rows of the documents that a fit needs from its start."""
        return []

    def fewest_topics(self) -> int:
        """The lowest number that auto and a sweep may try."""
        return 1

    def usual_topics(self, corpus: Corpus) -> int | None:
        """The number that it wants if the user gives none. The largest wish holds, from `choose` on."""
        return None

    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        """Change `asked`, the recipe under the user's `given` settings, before the rest is filled in."""

    def is_idle(self, corpus: Corpus) -> bool:
        """Whether it has nothing to do for these documents, so that the fit is the plain one."""
        return False

    def regularizers(self, corpus: Corpus) -> list[Any]:
        """Those to add. One is left out if the user gives one of its kind."""
        return []

    def weights(self, corpus: Corpus) -> dict[str, float]:
        """The default weights of its modalities."""
        return {}

    def hidden(self, corpus: Corpus) -> list[str]:
        """The modalities that only training may see."""
        return []

    def start_corpus(self, fitted: Fitted, corpus: Corpus) -> Corpus:
        """The same documents as the start should see them. The state is still blank."""
        return corpus

    def makes_start(self) -> bool:
        """Whether `start` fills a blank state, in place of the usual start."""
        return False

    def start(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        """Change the state before its first pass. `corpus` lacks any held-out documents."""

    def conclude(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        """Derive what predictions need from the documents learned so far. Training may go on, unaffected."""

    def scores(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
        """On documents that the fit has not seen. `scores.catalogue` lists which way each is better."""
        return {}

    def updated(self, fitted: Fitted, earlier: Fitted, corpus: Corpus, workers: Workers) -> None:
        """In place of `conclude`, after an update that has learned `corpus` on top of `earlier`."""

    def notes(self, fitted: Fitted) -> list[str]:
        return []

    def document_columns(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.Series]:
        """Columns to add to `documents.csv` and to what `artm transform` writes."""
        return {}

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        """Some of its declared `files`, for a run's results."""
        return {}

    def search_space(self, corpus: Corpus) -> dict[str, Any]:
        """Ranges that a sweep searches by default, by setting. None takes one of the usual settings out."""
        return {}

    def objective(self) -> str | None:
        """One of its `scores` that a sweep should improve first."""
        return None


def extensions_of(settings: ModelSettings, earlier: ModelSettings | None = None) -> list[Extension]:
    found = []
    for declaration in (each for each in DECLARATIONS if each.asked(settings)):
        module = import_module(f"{__package__}.{declaration.name}.extension")
        [own] = (each for each in Extension.__subclasses__() if each.__module__ == module.__name__)
        found.append(own(settings, earlier))
    return found


def fewest_topics(settings: ModelSettings) -> int:
    return max((each.fewest_topics() for each in extensions_of(settings)), default=1)


def never_held_out(settings: ModelSettings, corpus: Corpus) -> list[int]:
    return [row for each in extensions_of(settings) for row in each.never_held_out(corpus)]


def prepared(settings: ModelSettings, corpus: Corpus) -> Corpus:
    """The corpus with the modalities that the settings ask for. Doing it twice changes nothing."""
    asked = [each.columns(corpus) for each in extensions_of(settings)]
    columns = [(setting, column) for each in asked for setting, own in each.items() for column in own]
    if not columns:
        return corpus
    from artm_engine.corpus.columns.adding import with_columns

    return with_columns(corpus, columns)


def conclude(fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
    for extension in extensions_of(fitted.settings):
        extension.conclude(fitted, corpus, workers)


def extension_scores(fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
    each = (extension.scores(fitted, corpus, workers) for extension in extensions_of(fitted.settings))
    return {name: value for scores in each for name, value in scores.items()}


def side_digest(settings: ModelSettings, corpus: Corpus) -> str:
    """A hash of what decides a fit and is in neither the counts nor the settings: columns and side files."""
    from artm_engine.text.cells import find

    digest = hashlib.sha256()
    for name in (name for each in extensions_of(settings) for name in each.trained_on()):
        if (values := find(corpus.documents, name)) is not None:
            digest.update(values.to_frame().write_json().encode())
    for value in vars(settings).values():
        if isinstance(value, Path) and value.is_file():
            digest.update(value.read_bytes())
    return digest.hexdigest()
