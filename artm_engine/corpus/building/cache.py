"""Folders that are built once for each input, settings and release."""

import hashlib
import shutil
from collections.abc import Callable
from functools import cache as once
from importlib.metadata import version
from pathlib import Path
from typing import Any

from artm_engine.budget import MB, trim
from artm_engine.corpus.batch_files import BatchFiles
from artm_engine.errors import StorageError
from artm_engine.storage import FolderFormat

# Building a folder of this size leaves enough freed memory to be worth giving back.
LARGE = 50 * MB
LIBRARIES = ("chardet", "pymorphy3", "pymorphy3-dicts-ru", "pystemmer", "rjieba")


def cached(
    kind: FolderFormat,
    folder: Path,
    fill: Callable[[Path, dict[str, Any]], None],
    on_hit: Callable[[], object] | None,
) -> Path:
    from filelock import FileLock

    if not _is_whole(kind, folder):
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not _is_whole(kind, folder):
                    # The lock is ours, so any draft is what a killed build left behind.
                    for stale in (folder, *folder.parent.glob(f".{folder.name}.*")):
                        shutil.rmtree(stale, ignore_errors=True)
                    manifest: dict[str, Any] = {}
                    with kind.write(folder, manifest) as draft:
                        fill(draft, manifest)
                    if sum(path.stat().st_size for path in folder.iterdir()) > LARGE:
                        trim()
                    return folder
        except OSError as error:
            raise StorageError(
                f"cannot write to the cache {folder.parent}: {error.strerror or error}"
            ) from None
    if on_hit is not None:
        on_hit()
    return folder


def _is_whole(kind: FolderFormat, folder: Path) -> bool:
    try:
        BatchFiles(folder, kind.read(folder)["batches"])
    except StorageError:
        return False
    return True


def cache_key(*parts: object) -> str:
    return hashlib.sha256(ascii((_code_version(), parts)).encode()).hexdigest()[:32]


@once
def _code_version() -> str:
    """Changes with the preprocessing code and its libraries, so that no release uses another's results."""
    package = Path(__file__).parents[1]
    patterns = "text/**/*.py", "text/**/*.txt", "corpus/**/*.py"
    sources = sorted(path for pattern in patterns for path in package.glob(pattern))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    return " ".join([digest.hexdigest(), *map(version, LIBRARIES)])
