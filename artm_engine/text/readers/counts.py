"""What the bag-of-words formats share: their counts, word lists and the names of their modalities."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.text.decoding import filled_lines
from artm_engine.text.documents import Bags
from artm_engine.text.files import File, malformed
from artm_engine.text.settings import MAIN_MODALITY

MAX_COUNT = float(np.finfo(np.float32).max)


def parse_count(typed: str) -> float:
    """A count, or a `ValueError` that says what is wrong with it."""
    try:
        count = float(typed)
    except ValueError:
        raise ValueError(f"the count {typed[:40]!r} is not a number") from None
    if not 0 <= count <= MAX_COUNT:
        raise ValueError(f"the count {typed[:40]} is {'negative' if count < 0 else 'not a finite number'}")
    return count


def modality_name(typed: str) -> str:
    """A modality as BigARTM's files write it, without the customary @."""
    name = typed.removeprefix("@")
    return MAIN_MODALITY if name in ("", "default_class") else name


def ordered_bags(
    indptr: NDArray[np.int64],
    entries: NDArray[np.int32],
    weights: NDArray[np.float32],
    terms: list[tuple[str, str]],
) -> Bags:
    """Entries are running text, except those of a term that ever comes with a count."""
    in_order = np.ones(len(terms), bool)
    in_order[entries[weights != 1]] = False
    return Bags(indptr, entries, weights, terms, in_order)


def word_list(file: File, encoding: str | None, notes: list[str]) -> list[tuple[str, str]]:
    """The terms of a file that has a word on each line, which is that word's number."""
    terms: list[tuple[str, str]] = []
    for number, line in filled_lines(file, encoding, notes):
        if number > len(terms) + 1:
            raise malformed(
                file, len(terms) + 1, "a blank line leaves the words' numbers in doubt; remove it"
            )
        terms.append((MAIN_MODALITY, line.strip()))
    return terms


def unnamed_words_note(file: File) -> str:
    return f"Words are shown as numbers; to name them, list them in vocab.txt beside {file.name}."
