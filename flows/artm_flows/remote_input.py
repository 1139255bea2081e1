"""An input in an object store, or anywhere else that fsspec reaches, as a copy in the cache."""

import hashlib
import json
import posixpath
import re
from pathlib import Path
from typing import Any

from filelock import FileLock

from artm_engine.errors import InputError, NoDocumentsError, SettingsError
from artm_flows.errors import one_line
from artm_flows.home import state_folder


def is_address(source: object) -> bool:
    return isinstance(source, str) and bool(re.match(r"[A-Za-z][\w+.-]+://", source))


def fetch(address: str) -> Path:
    """The copy of a file, a folder or a pattern's matches. Only what has changed is downloaded again."""
    from fsspec import url_to_fs

    if not is_address(address) or re.search(r"://[^/]*:[^/]*@|\?.*=|::", address):
        # The address is recorded with the run.
        raise SettingsError("give the input as protocol://path, with any credentials in the environment")
    folder = state_folder("cache") / f"input-{hashlib.sha256(address.encode()).hexdigest()[:32]}"
    try:
        store, path = url_to_fs(address)
        path = path.rstrip("/")
        root = posixpath.dirname(re.split(r"[*?\[]", path)[0])
        if has_pattern := bool(re.search(r"[*?\[]", path)):
            found = store.glob(path, detail=True)
        else:
            found = {path: store.info(path)} if store.isfile(path) else store.find(path, detail=True)
        files = {name: about for name, about in found.items() if about["type"] == "file" and name[-1] != "/"}
        if not files:
            raise (NoDocumentsError if has_pattern else InputError)(f"there is no file at {address}")
        copy = folder / "files" / (posixpath.basename(root) or "documents" if has_pattern else "")
        with FileLock(folder.with_suffix(".lock")):
            _mirror(store, files, root, copy, folder / "stamps.json")
    except InputError:
        raise
    except Exception as error:
        # Each store has errors of its own.
        raise InputError(f"cannot read {address}: {one_line(error):.300}") from None
    return Path(copy, path.removeprefix(root).lstrip("/"))


def _mirror(store: Any, files: dict[str, Any], root: str, copy: Path, record: Path) -> None:
    earlier = json.loads(record.read_bytes()) if record.exists() else {}
    # Without it, a download that is cut short would pass for whole.
    record.unlink(missing_ok=True)
    stamps, wanted = {name: _stamp(about) for name, about in files.items()}, set()
    for name, stamp in stamps.items():
        target = (copy / name.removeprefix(root).lstrip("/")).resolve()
        if not target.is_relative_to(copy.resolve()):
            raise InputError(f"the store's file {name!r:.100} has a name that leads out of its folder")
        wanted.add(target)
        if not (stamp and stamp == earlier.get(name) and target.exists()):
            target.parent.mkdir(parents=True, exist_ok=True)
            store.get_file(name, str(target))
    for stale in [each for each in copy.resolve().rglob("*") if each.is_file() and each not in wanted]:
        stale.unlink()
    record.write_text(json.dumps(stamps))


def _stamp(about: dict[str, Any]) -> str | None:
    """None if the store tells only a name and a size, which a changed file may keep."""
    signs = "etag", "mtime", "lastmodified", "last_modified", "updated", "created"
    told = {key: str(value) for key, value in about.items() if key.lower() in signs and value}
    return json.dumps([about.get("size"), told], sort_keys=True) if told else None
