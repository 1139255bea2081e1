"""Finding the index that goes with a model, wherever the model is kept, and adding to it."""

import os
import re
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from artm_engine.budget import limited
from artm_engine.errors import InputError, StorageError
from artm_engine.explore.search.index import Added, Index
from artm_engine.explore.search.store import INDEX, OtherModelError
from artm_engine.models.artm import ARTM
from artm_flows.home import state_folder
from artm_flows.model_folders import MODEL_FOLDER, saved_model
from artm_flows.outputs import Destination
from artm_flows.tracking.environment import client_environment

INDEX_FOLDER = "index"
Reference = str | os.PathLike[str]


@dataclass(frozen=True)
class Place:
    """A saved model, and where its index is or would be."""

    model: Path
    index: Path


def open_index(reference: Reference, *, entities: str | None = None) -> Index:
    """The index of a run's `out` folder, a saved model, an MLflow run or a name in the registry."""
    place = find(reference)
    command = f"`artm index {reference} INPUT`"
    if not INDEX.holds(place.index):
        raise StorageError(f"{reference} has no search index: make one from its documents with {command}")
    try:
        index = Index.open(place.index, place.model)
    except OtherModelError as error:
        raise OtherModelError(f"{error}: {command} indexes its documents again with this one") from None
    if entities:
        index.fitted.encoder.use_entities(entities)
    return index


def add_documents(
    reference: Reference,
    source: Path,
    *,
    excerpts: bool | None = None,
    entities: str | None = None,
    **reading: Any,
) -> tuple[Index, Added]:
    """Add an input to a model's index, which is made if there is none, and rebuilt if it is another model's.

    `excerpts` says whether a new index keeps the texts, and False takes them out of an earlier one.
    """
    place = find(reference)
    with Destination.in_folder(place.index.parent, [place.index.name]).amend(), ExitStack() as stack:
        model = ARTM.load(place.model)
        stack.enter_context(limited(model.memory_budget))
        if entities:
            model.encoder_.use_entities(entities)
        if not INDEX.holds(place.index):
            keep_texts = excerpts is not False
            return Index.start(
                model, source, place.index, keep_texts=keep_texts, added=time.time(), **reading
            )
        try:
            index = Index.open(place.index, model)
        except OtherModelError:
            index = Index.rebuild(place.index, model, place.index)
        if excerpts is False and index.keeps_texts:
            index = Index.rebuild(place.index, model, place.index, keep_texts=False)
        if excerpts and not index.keeps_texts:
            raise InputError(
                f"the index in {place.index} keeps no texts; delete it, and index all the documents"
            )
        return index, index.add(source, added=time.time(), **reading)


def find(reference: Reference) -> Place:
    if model := saved_model(reference):
        model = model.resolve()
        name = INDEX_FOLDER if model.name == MODEL_FOLDER else f"{model.name}-{INDEX_FOLDER}"
        return Place(model, model.with_name(name))
    copy = _copy_of_run(str(reference))
    return Place(copy / MODEL_FOLDER, copy / INDEX_FOLDER)


def _copy_of_run(reference: str) -> Path:
    """A run's model and index in the home. A run never changes, so they are downloaded once."""
    copies = state_folder("indexes")
    if re.fullmatch("[0-9a-f]{32}", reference) and (copies / reference).is_dir():
        return copies / reference
    with client_environment():
        from artm_flows.tracking import fetch

        run = fetch.source_run(reference)
        with FileLock(copies / f"{run}.lock"):
            if not (copies / run).is_dir():
                with tempfile.TemporaryDirectory(
                    prefix=".", dir=copies, ignore_cleanup_errors=True
                ) as scratch:
                    draft = Path(scratch, "draft")
                    draft.mkdir()
                    fetch.download_model(run, Path(scratch)).rename(draft / MODEL_FOLDER)
                    fetch.download_artifact(run, INDEX_FOLDER, draft)
                    draft.rename(copies / run)
    return copies / run
