"""The libraries that find named entities. Both are optional extras."""

import hashlib
import importlib
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from artm_engine.errors import SettingsError

# For each text, the entities in it as they are written.
Recogniser = Callable[[list[str]], Iterable[list[str]]]

NATASHA = "natasha"
# What spaCy's pipelines mark besides names.
QUANTITIES = frozenset({"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"})
_CYRILLIC = re.compile("[а-яА-Я]").search

# The spaCy pipelines that the user has named in this process. A name read from a saved model is not one.
_named: set[str] = set()


def allow(name: str) -> None:
    """Record that the user, and not a file from elsewhere, has asked for this pipeline."""
    _named.add(name)


def recogniser(name: str) -> Recogniser:
    """Natasha, or a spaCy pipeline that was given to `allow`."""
    if name.lower() == NATASHA:
        return partial(_by_natasha, _natasha())
    if name not in _named:
        raise SettingsError(
            f"this model finds entities with the spaCy pipeline {name!r}, and loading one can run code: "
            "if you trust it, name it again, by --entities or model.encoder_.use_entities(...)"
        )
    return partial(_by_spacy, _spacy(name, fingerprint(name)))


def fingerprint(name: str) -> str:
    """Changes whenever the recogniser may."""
    packages = [NATASHA, "slovnet"] if name.lower() == NATASHA else ["spacy", name]
    digest = hashlib.sha256(ascii([name, *map(_version, packages)]).encode())
    folder = Path(name).expanduser()
    if (folder / "config.cfg").is_file():
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            status = path.stat()
            digest.update(ascii((str(path.resolve()), status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()


def _by_natasha(tagger: Any, texts: list[str]) -> Iterator[list[str]]:
    # It knows only Russian, and fails on a batch without a word.
    marked = iter(tagger.map(filter(_CYRILLIC, texts)))
    for text in texts:
        yield [text[span.start : span.stop] for span in next(marked).spans] if _CYRILLIC(text) else []


def _by_spacy(pipeline: Any, texts: list[str]) -> Iterator[list[str]]:
    for document in pipeline.pipe(texts, batch_size=32):
        yield [entity.text for entity in document.ents if entity.label_ not in QUANTITIES]


@cache
def _natasha() -> Any:
    natasha = require_extra(NATASHA)
    return natasha.NewsNERTagger(natasha.NewsEmbedding())


@cache
def _spacy(name: str, fingerprint: str) -> Any:
    spacy = require_extra("spacy")
    try:
        return spacy.load(Path(name).expanduser() if name.startswith("~") else name)
    except (OSError, ValueError, AttributeError, ImportError, TypeError) as error:
        reason = " ".join(str(error).split())[:200]
        raise SettingsError(
            f"entities={name!r} is neither 'natasha' nor a spaCy pipeline that loads "
            f"(a published one is installed by 'python -m spacy download NAME'): {reason}"
        ) from None


def require_extra(name: str) -> Any:
    """Import the library that the extra of this name installs."""
    try:
        return importlib.import_module(name)
    except ImportError:
        raise SettingsError(
            f"these entities need the extra '{name}': in the project's folder, "
            f"run 'uv sync --extra {name}' or 'pip install \".[{name}]\"'"
        ) from None


def _version(package: str) -> str | None:
    try:
        return version(package)
    except (PackageNotFoundError, ValueError):
        return None
