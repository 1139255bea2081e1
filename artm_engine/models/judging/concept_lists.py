"""Known concepts as lists of words: their file, and their words in a model's vocabulary."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from artm_engine.corpus.encoder import Encoder
from artm_engine.errors import InputError
from artm_engine.models.guides.settings import SEPARATORS
from artm_engine.models.sheets import read_sheet
from artm_engine.text.documents import listing
from artm_engine.text.files import malformed

WordLists = Mapping[str, str | Iterable[str]]


def read_concepts(path: Path, notes: list[str], encoding: str | None = None) -> dict[str, list[str]]:
    """From a CSV file with the columns `concept` and `words`. A concept may take several rows."""
    concepts: dict[str, list[str]] = {}
    for line, cells in read_sheet(path.expanduser(), "concept", "words", encoding, notes):
        if not cells["concept"]:
            raise malformed(path, line, "the concept has no name")
        concepts.setdefault(cells["concept"], []).extend(re.split(SEPARATORS, cells["words"]))
    return concepts


def concept_words(concepts: WordLists, encoder: Encoder, notes: list[str]) -> dict[str, list[int]]:
    """Each concept's word ids. Words that the model lacks are left out, and named in the notes."""
    found = {}
    for name, given in concepts.items():
        entries = re.split(SEPARATORS, given) if isinstance(given, str) else list(given)
        if not all(isinstance(entry, str) for entry in entries):
            raise InputError(f"the words of the concept {name!r} must be strings")
        ids = word_ids(entries, encoder)
        if unknown := [word for word, known in ids.items() if not known]:
            notes.append(
                f"The model does not know these words of {name!r}: {listing(unknown, len(unknown))}."
            )
        found[str(name)] = sorted({w for known in ids.values() for w in known})
    if not any(found.values()):
        raise InputError("the model knows no word of any concept" if found else "there are no concepts")
    return found


def word_ids(entries: Iterable[str], encoder: Encoder) -> dict[str, list[int]]:
    """What each written word is counted as; nothing, if the vocabulary lacks it."""
    return {word: _ids(word, encoder) for entry in entries for word in _split(entry.strip(), encoder)}


def _split(entry: str, encoder: Encoder) -> list[str]:
    """A phrase or a ready-made token may hold a space."""
    return [entry] if " " in entry and encoder.word_id(entry) is not None else entry.split()


def _ids(word: str, encoder: Encoder) -> list[int]:
    if (w := encoder.word_id(word)) is not None:
        return [w]
    if not encoder.from_text:
        return []
    # As in a document, punctuation may surround a word or cut it in two.
    main = encoder.vocabulary.modalities[encoder.vocabulary.main]
    return [int(w) for w in encoder.encode([word]).word_counts[main].nonzero()[0]]
