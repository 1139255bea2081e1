"""An input in an object store, or anywhere else that fsspec reaches, as a copy in the cache."""

import hashlib
import json
import posixpath
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from filelock import FileLock

from artm_engine.errors import InputError, NoDocumentsError, SettingsError
from artm_flows.errors import one_line
from artm_flows.home import state_folder

WILDCARD = re.compile(r"[*?\[]")
# A small file's download is nearly all waiting.
DOWNLOADS = 16


def is_address(source: object) -> bool:
    return isinstance(source, str) and bool(re.match(r"[A-Za-z][\w+.-]+://", source))


def fetch(address: str) -> Path:
    """The copy of a file, a folder or a pattern's matches. Only what has changed is downloaded again."""
    from fsspec import url_to_fs

    if not is_address(address) or re.search(r"://[^/]*:[^/]*@|\?[\w%][^/]*=|::", address):
        # The address is recorded with the run.
        raise SettingsError("give the input as protocol://path, with any credentials in the environment")
    folder = state_folder("cache") / f"input-{hashlib.sha256(address.encode()).hexdigest()[:32]}"
    protocol, sign, rest = address.partition("://")
    try:
        store, path = url_to_fs(protocol.lower() + sign + rest)
        # A store keeps its listings for as long as the process lives.
        store.invalidate_cache()
        path = path.rstrip("/")
        is_pattern = bool(WILDCARD.search(path)) and not store.exists(path)
        root = posixpath.dirname(WILDCARD.split(path)[0] if is_pattern else path)
        if not (files := _matches(store, path, root) if is_pattern else _files_at(store, path)):
            raise (NoDocumentsError if is_pattern else InputError)(f"there is no file at {address}")
        copy = folder / "files" / (posixpath.basename(root) or "documents" if is_pattern else "")
        with FileLock(folder.with_suffix(".lock")):
            _mirror(store, files, root, copy, folder / "stamps.json")
    except InputError:
        raise
    except Exception as error:
        # Each store has errors of its own.
        raise InputError(f"cannot read {address}: {one_line(error):.300}") from None
    return Path(copy, path.removeprefix(root).lstrip("/"))


def _files_at(store: Any, path: str) -> dict[str, Any]:
    return _files({path: store.info(path)} if store.isfile(path) else store.find(path, detail=True))


def _matches(store: Any, pattern: str, root: str) -> dict[str, Any]:
    """With the content of the folders that match, as on a disk."""
    if not (found := store.glob(pattern, detail=True)):
        # A glob hides a missing bucket or a refusal, which must not pass for a day without news.
        store.find(root)
    files, listed = _files(found), set[str]()
    for name in sorted(found.keys() - files.keys()):
        if posixpath.dirname(name) not in listed:
            files |= _files(store.find(name, detail=True))
        listed.add(name)
    return files


def _files(found: dict[str, Any]) -> dict[str, Any]:
    return {name: about for name, about in found.items() if about["type"] == "file" and name[-1] != "/"}


def _mirror(store: Any, files: dict[str, Any], root: str, copy: Path, record: Path) -> None:
    copy, earlier = copy.resolve(), json.loads(record.read_bytes()) if record.exists() else {}
    targets = {name: (copy / name.removeprefix(root).lstrip("/")).resolve() for name in files}
    if outside := [name for name, target in targets.items() if not target.is_relative_to(copy)]:
        raise InputError(f"the store's file {outside[0]!r:.100} has a name that leads out of its folder")
    stamps = {name: _stamp(about) for name, about in files.items()}
    unchanged = (name for name, stamp in stamps.items() if stamp and stamp == earlier.get(name))
    whole = {name: stamps[name] for name in unchanged if targets[name].exists()}
    # Without it, a download that is cut short would pass for whole.
    record.unlink(missing_ok=True)
    _remove_others(copy, {targets[name] for name in whole})

    def download(name: str) -> None:
        targets[name].parent.mkdir(parents=True, exist_ok=True)
        try:
            targets[name].touch(exist_ok=False)
        except FileExistsError:
            raise InputError(f"the store's file {name!r:.100} and another have one name here") from None
        store.get_file(name, str(targets[name]))
        whole[name] = stamps[name]

    copy.mkdir(parents=True, exist_ok=True)
    try:
        # Only a store that is built on asyncio is known to be safe to share between threads.
        with ThreadPoolExecutor(DOWNLOADS if store.async_impl else 1) as pool:
            list(pool.map(download, sorted(files.keys() - whole.keys())))
    finally:
        record.write_text(json.dumps(whole.copy()))


def _remove_others(folder: Path, kept: set[Path]) -> None:
    for each in sorted(folder.rglob("*"), reverse=True):
        if each.is_file() and each not in kept:
            each.unlink()
        elif each.is_dir() and not any(each.iterdir()):
            each.rmdir()


def _stamp(about: dict[str, Any]) -> str | None:
    """None if the store tells only a name and a size, which a changed file may keep."""
    signs = "etag", "mtime", "lastmodified", "last_modified", "updated", "created"
    told = {key: str(value) for key, value in about.items() if key.lower() in signs and value}
    return json.dumps([about.get("size"), told], sort_keys=True) if told else None
