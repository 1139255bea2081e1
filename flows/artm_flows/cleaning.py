"""Freeing what the home can do without. Only names that we make are touched, whatever else is there."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from artm_engine.errors import SettingsError, StorageError
from artm_flows.home import WORKING, cleaning, home, sign_of_life, state_folder
from artm_flows.tracking.liveness import is_held

USUAL_DAYS = 7
_DRAFT = r"\.\w{8}\.(?:tmp|old)"
_CACHED = re.compile(rf"\.?[a-z-]+-[0-9a-f]{{32}}(?:{_DRAFT}|\.lock)?")
_CHECKPOINT = re.compile(rf"\.?([0-9a-f]{{32}})(?:{_DRAFT})?")
_DOWNLOADED = re.compile(r"[0-9a-f]{32}|\.\w{8}")
_RESULTS = re.compile(r"\d{4}-\d\d-\d\d-\d{6}-\w+|tmp\w{8}")


@dataclass(frozen=True)
class Freed:
    path: Path
    kind: str
    bytes: int


@dataclass
class Cleaning:
    """What was freed, or in a dry run would be. `artm clean --json` prints these fields."""

    dry_run: bool
    freed: list[Freed] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def clean(*, older_than: float = USUAL_DAYS, dry_run: bool = False) -> Cleaning:
    """Remove the caches and checkpoints that have not been used for so many days, and killed runs' drafts."""
    if not older_than >= 0:
        raise SettingsError(f"older_than={older_than}: give a number of days, 0 or more")
    done, before = Cleaning(dry_run), time.time() - older_than * 86_400
    if not home().is_dir():
        return done
    own = sign_of_life(WORKING)
    with cleaning():
        for folder in _named("checkpoints", _CHECKPOINT):
            lock = state_folder("locks") / f"{folder.name.lstrip('.')[:32]}.lock"
            with suppress(Timeout), FileLock(lock, blocking=False):
                _remove_if_old(done, folder, "checkpoint", before)
        others = [lock for lock in own.parent.glob(f"{WORKING}-*.lock") if lock != own]
        if busy := [lock.name.split("-")[1] for lock in others if is_held(lock)]:
            done.notes.append(f"The cache is left alone while it is in use, by process {', '.join(busy)}")
            return done
        for entry in _named("cache", _CACHED):
            if entry.is_dir():
                _remove_if_old(done, entry, "cache", before)
            else:
                others.append(entry)
        for copy in _named("indexes", _DOWNLOADED):
            if copy.name.startswith(".") or not _has_additions(copy):
                _remove_if_old(done, copy, "cache", before)
        kept = _sort_out_results(done)
        for lock in [] if dry_run else others:
            lock.unlink(missing_ok=True)
    if kept:
        done.notes.append(f"The results in {home() / 'runs'} are kept: {len(kept):,}, of {size(sum(kept))}")
    return done


def size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.1f} MB"


def _sort_out_results(done: Cleaning) -> list[int]:
    """Remove killed runs' scratch, and their folders if nothing was saved; size up the rest."""
    kept = []
    for folder in _named("runs", _RESULTS):
        is_scratch = folder.name.startswith("tmp")
        if is_scratch or all(each.match(".*.tmp") for each in folder.iterdir()):
            _remove(done, folder, "draft")
        else:
            kept.append(_bytes(folder))
    return kept


def _has_additions(copy: Path) -> bool:
    """What `artm index` has added to a run's index since it was downloaded is nowhere else."""
    from artm_engine.explore.search.store import INDEX, stored_documents
    from artm_flows.browsing.indexes import INDEX_FOLDER
    from artm_flows.model_folders import MODEL_FOLDER

    if not INDEX.holds(copy / INDEX_FOLDER):
        return False
    try:
        downloaded = min(file.stat().st_mtime for file in (copy / MODEL_FOLDER).iterdir())
        return bool((stored_documents(copy / INDEX_FOLDER).stacked("added") >= downloaded).any())
    except (StorageError, OSError, ValueError):
        return True


def _named(name: str, pattern: re.Pattern[str]) -> Iterator[Path]:
    for entry in sorted((home() / name).glob("*")):
        is_ours = entry.is_dir() or (name == "cache" and entry.suffix == ".lock")
        if pattern.fullmatch(entry.name) and is_ours and not entry.is_symlink():
            yield entry


def _remove_if_old(done: Cleaning, folder: Path, kind: str, before: float) -> None:
    if folder.name.startswith("."):
        _remove(done, folder, "draft")
        return
    # Every use reads the manifest. Where the system keeps no times of access, age counts from the making.
    stamps = [each.stat() for each in folder.rglob("*.json")]
    if max((max(each.st_atime, each.st_mtime) for each in stamps), default=0) <= before:
        _remove(done, folder, kind)


def _remove(done: Cleaning, folder: Path, kind: str) -> None:
    # The fit that owned a checkpoint may have finished and removed it since it was listed.
    if folder.exists():
        done.freed.append(Freed(folder, kind, _bytes(folder)))
        if not done.dry_run:
            shutil.rmtree(folder)


def _bytes(folder: Path) -> int:
    return sum(each.lstat().st_size for each in folder.rglob("*") if not each.is_dir())
