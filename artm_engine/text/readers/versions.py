"""A document's texts in several languages, and the tags that say which language each is in."""

import re
from collections.abc import Iterable

from artm_engine.text import languages

# A tag and a text. The tag is a parallel column's name, a cell of the language column, or `UNTAGGED`.
Version = tuple[str, str]

UNTAGGED = ""
# Stands between the versions wherever a document is kept or shown whole.
DIVIDER = "\n\n⁂\n\n"
_ALSO_WRITTEN = {"nb": "no", "nn": "no", "cn": "zh", "cz": "cs", "dk": "da", "gr": "el"}
_NO_LANGUAGE = {"-", "?", "n/a", "na", "nan", "none", "null", "auto", "und", "unknown"}


def whole_text(versions: Iterable[Version]) -> str:
    return DIVIDER.join(text for _, text in versions if text)


def column_and_rules(entry: str) -> tuple[str, str | None]:
    """An item of the setting `parallel`: `text_ru`, or `text_ru=russian`."""
    column, _, rules = entry.rpartition("=")
    return (column.strip(), languages.canonical(rules)) if column else (entry.strip(), None)


def language_name(tag: str) -> str:
    """`RU`, `ru-RU` and `Russian` as `russian`. A language that has no rules keeps its own name or code."""
    written = " ".join(tag.casefold().split())
    if written in _NO_LANGUAGE:
        return UNTAGGED
    bare = re.sub(r"^([a-z]{2,3})[-_]\w+(?:[-_]\w+)?$|\s*\(.*\)$", r"\1", written)
    try:
        return languages.canonical(_ALSO_WRITTEN.get(bare, bare))
    except ValueError:
        return bare
