"""The results of a run that are for reading the collection."""

import html
import logging
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from artm_engine import Corpus
from artm_engine.em.inference import Inference
from artm_engine.errors import InputError
from artm_engine.explore.collection import Collection
from artm_engine.explore.page import explorer_html
from artm_engine.explore.search.index import Index
from artm_engine.explore.search.store import INDEX
from artm_engine.explore.settings import ExploreSettings
from artm_engine.models.artm import ARTM
from artm_engine.models.edits.bans import without_banned
from artm_flows.browsing import indexes
from artm_flows.browsing.indexes import INDEX_FOLDER, Reference
from artm_flows.experiment import Experiment

log = logging.getLogger(__name__)

PAGE = "explorer.html"
HEAD_CHARACTERS = 4096
RESULTS: tuple[str, ...] = (INDEX_FOLDER, PAGE)


def write(
    experiment: Experiment,
    model: ARTM,
    corpus: Corpus,
    inference: Inference,
    folder: Path,
    *,
    earlier: Reference | None = None,
) -> list[str]:
    """Write `RESULTS` into `folder`, and return what the user should be told.

    `corpus` is `experiment.input`. The documents in the index of the model `earlier` are kept as well.
    """
    log.info("Writing the explorer")
    if not len(corpus):
        wanted, title = experiment.exploring, experiment.project or experiment.dataset
        return carry(model, earlier, folder, title, wanted.excerpts) if earlier and wanted.index else []
    settings, notes = experiment.exploring, list[str]()
    index = None
    if earlier and settings.index and not (index := _carried(model, earlier, folder, settings.excerpts)):
        notes.append(
            "The earlier model has no index, so search covers only this input; `artm index` adds more."
        )
    if index and not index.keeps_texts:
        settings = settings.model_copy(update={"excerpts": False})

    def page(**texts: Any) -> Collection:
        if not settings.index:
            collection = Collection.of(model, corpus, inference=inference, **texts)
        elif index:
            index.add(corpus, inference=inference, **texts)
            collection = index.collection()
        else:
            options: dict[str, Any] = {"inference": inference, "keep_texts": settings.excerpts} | texts
            collection = Index.build(model, corpus, folder / INDEX_FOLDER, **options).collection()
            # The rows are the corpus's, which spares the page counting their texts again.
            collection = replace(
                collection, counted=without_banned(corpus, model.fitted_.roster.banned).subset
            )
        _write_page(collection, settings, experiment.project or experiment.dataset, folder)
        return collection

    if not settings.excerpts:
        return notes + _contents(page(), settings)
    try:
        collection = page(texts=experiment.input, **experiment.reading.model_dump(exclude_defaults=True))
    except InputError as error:
        notes.append(f"The texts are left out of search and the explorer, as the input has changed: {error}.")
        collection = page()
    return notes + _contents(collection, settings)


def table_texts(
    experiment: Experiment, model: ARTM, corpus: Corpus, inference: Inference, notes: list[str]
) -> list[str] | None:
    """The texts for documents.csv, if they are asked for."""
    if not (experiment.exploring.with_text and len(corpus)):
        return None
    reading = experiment.reading.model_dump(exclude_defaults=True)
    try:
        collection = Collection.of(model, corpus, inference=inference, texts=experiment.input, **reading)
        texts = collection.texts(range(len(corpus)))
    except InputError as error:
        notes.append(f"The texts are left out of documents.csv, as the input has changed: {error}.")
        return None
    notes.append("documents.csv holds the texts." if texts else "The input has no text for documents.csv.")
    return texts


def carry(
    model: ARTM, earlier: Reference, folder: Path, title: str | None = None, excerpts: bool = True
) -> list[str]:
    """Write `RESULTS` for an edited model from the index of the model `earlier` alone, if that has one."""
    index = _carried(model, earlier, folder, excerpts)
    if index is None:
        return []
    settings, collection = ExploreSettings(excerpts=index.keeps_texts), index.collection()
    _write_page(collection, settings, title, folder)
    return _contents(collection, settings)


def title_of(folder: Path) -> str | None:
    """That of the explorer among these results."""
    with suppress(OSError), (folder / PAGE).open(encoding="utf-8", errors="replace") as page:
        if found := re.search("<title>([^<]*)</title>", page.read(HEAD_CHARACTERS)):
            return html.unescape(found[1])
    return None


def _carried(model: ARTM, earlier: Reference, folder: Path, excerpts: bool) -> Index | None:
    source = indexes.find(earlier).index
    if not INDEX.holds(source):
        return None
    return Index.rebuild(source, model, folder / INDEX_FOLDER, keep_texts=excerpts)


def _write_page(collection: Collection, settings: ExploreSettings, title: str | None, folder: Path) -> None:
    (folder / PAGE).write_bytes(explorer_html(collection, settings, title=title).encode())


def _contents(collection: Collection, settings: ExploreSettings) -> list[str]:
    """What a user should know before sharing the files."""
    if not settings.excerpts:
        counts = f"{INDEX_FOLDER}/ holds no text, but has each document's words and metadata"
        return [f"{counts}; --no-index leaves it out."] if settings.index else []
    if not collection.written:
        return [f"{PAGE} lists some documents' words; --no-excerpts leaves them out."]
    index = f", and {INDEX_FOLDER}/ their whole text" if settings.index else ""
    return [f"{PAGE} holds excerpts of the documents{index}; --no-excerpts leaves the text out."]
