"""Putting results in the place of earlier ones, without losing what `artm index` added to those."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from artm_engine.corpus.identity import CONTENT
from artm_engine.explore.search import ids
from artm_engine.explore.search.index import Index
from artm_engine.explore.search.shelf import Shelf
from artm_engine.explore.search.store import INDEX, DamagedError, stored_documents
from artm_engine.models.artm import ARTM
from artm_engine.text.documents import counted
from artm_flows.browsing.indexes import INDEX_FOLDER, find
from artm_flows.model_folders import MODEL_FOLDER
from artm_flows.outputs import Destination

SetAside = Callable[[Path, Path], list[str]]
"""Given the results and the folder that they are about to go in, it saves what would be lost, and says so."""


def deliver(
    results: Path, destination: Destination, since: float, set_aside: SetAside | None = None
) -> list[str]:
    """Copy the results, and return what the user should be told.

    Where the input and an addition have the same id, the addition stays if it was made after `since`.
    """
    # `artm index` takes the same lock, so nothing can be added between this look and the move.
    with destination.write() as draft:
        shutil.copytree(results, draft, dirs_exist_ok=True)
        notes = []
        if INDEX.holds(folder := destination.folder / INDEX_FOLDER):
            try:
                notes = _keep(stored_documents(folder), draft, since)
            except DamagedError:
                notes = ["The earlier index could not be read, so repeat any `artm index` that added to it."]
        return notes + (set_aside(results, destination.folder) if set_aside else [])


def join(results: Path, model: ARTM, versions: Iterable[str]) -> None:
    """Index the documents that waited in these versions, now that the model has learned them."""
    if not INDEX.holds(folder := results / INDEX_FOLDER):
        return
    for version in versions:
        if INDEX.holds(source := find(version).index):
            index, theirs = Index.open(folder, model), stored_documents(source)
            contents = theirs.stacked("contents")
            learned = np.isin(contents, model.fitted_.memory.documents[:, CONTENT])
            index.take(theirs, np.flatnonzero(learned & ~np.isin(contents, index.shelf.stacked("contents"))))


def _keep(earlier: Shelf, draft: Path, since: float) -> list[str]:
    times, contents = earlier.stacked("added"), earlier.stacked("contents")
    if not times.any():
        return []
    added = counted(int(np.count_nonzero(times)), "document") + " that `artm index` had added"
    if not INDEX.holds(draft / INDEX_FOLDER):
        return [f"Removed the earlier index, with {added}."]
    present = stored_documents(draft / INDEX_FOLDER)
    if not np.isin(contents[contents != 0], present.stacked("contents")).any():
        return [f"The new index shares no document with the earlier one, so it leaves out {added}."]

    # An addition that was carried over has its time still.
    carried = [
        shelf.stacked("added").view(np.uint64) ^ shelf.stacked("contents") for shelf in (earlier, present)
    ]
    missing = (times > 0) & ~np.isin(*carried)
    names, numbered = ids.names(earlier.documents), np.concatenate([lot.numbered for lot in earlier.lots])
    theirs = ids.names(present.documents).filter(~np.concatenate([lot.numbered for lot in present.lots]))
    outdated = missing & (times < since) & ~numbered & names.is_in(theirs.implode()).to_numpy()
    notes = []
    if changed := int((outdated & ~np.isin(contents, present.stacked("contents"))).sum()):
        notes.append(f"The input replaces {counted(changed, 'document')} that `artm index` had added.")
    if len(rows := np.flatnonzero(missing & ~outdated)):
        index = Index.open(draft / INDEX_FOLDER, draft / MODEL_FOLDER)
        if kept := index.take(earlier, rows).documents:
            notes.append(f"The index keeps {counted(kept, 'document')} that `artm index` had added.")
    return notes
