"""Keeping the tables that an update replaces. Its own are of its input alone, and the others may be gone."""

import shutil
from pathlib import Path

import polars as pl

from artm_engine.corpus.identity import CONTENT, ID, Hashes
from artm_engine.corpus.updates.memory import among
from artm_engine.errors import StorageError
from artm_engine.explore.search.store import INDEX
from artm_engine.models import saving
from artm_flows import steps
from artm_flows.browsing.indexes import INDEX_FOLDER
from artm_flows.edits.tables import PHI, THETA
from artm_flows.outputs import Destination

FOLDER = "earlier"


def keep(out: Path, results: Path, identities: Hashes) -> list[str]:
    """Copy the tables in `out` to a new folder there, unless the `results` have all their documents."""
    if not (out / THETA).exists() or _all_come_again(out, results, identities):
        return []
    numbers = (int(each.name) for each in (out / FOLDER).glob("*") if each.name.isdecimal())
    name = f"{max(numbers, default=0) + 1:04}"
    with Destination.in_folder(out / FOLDER, [name]).write() as draft:
        (draft / name).mkdir()
        # Φ is large, and says nothing of the documents.
        for table in steps.TABLES:
            if table != PHI and (out / table).exists():
                shutil.copyfile(out / table, draft / name / table)
    return [f"The tables are of this input alone; those that they replace are in {FOLDER}/{name}."]


def with_text(out: Path) -> list[str]:
    """For a run that writes no text, a note on any that the copies hold."""
    sheets = sorted((out / FOLDER).glob("*/*.csv"))
    if held := [each for each in sheets if "text" in pl.read_csv(each, n_rows=0, glob=False).columns]:
        return [f"{held[-1].relative_to(out).as_posix()} still holds text; delete {FOLDER}/ before sharing."]
    return []


def _all_come_again(out: Path, results: Path, identities: Hashes) -> bool:
    earlier, later = (_ids(folder) for folder in (out, results))
    if earlier.is_empty():
        return True
    try:
        memory = saving.load(out / steps.MODEL_FOLDER)[1].memory
    except StorageError:
        return False
    contents = identities[:, CONTENT]
    named = identities[contents > 0, ID].all()
    indexed = all(INDEX.holds(each / INDEX_FOLDER) for each in (out, results))
    # With no index to go by, the same row number may be another document's.
    if not (named or indexed or among(memory.documents[:, CONTENT], contents).all()):
        return False
    return earlier.is_in(later.filter(memory.knows(identities) | (contents == 0)).implode()).all()


def _ids(folder: Path) -> pl.Series:
    with (folder / THETA).open("rb") as file:
        return pl.read_parquet(file, columns=["id"]).to_series()
