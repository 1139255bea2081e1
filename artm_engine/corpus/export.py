"""Writing a corpus as a bag of words that BigARTM and other tools read."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.corpus import Corpus
from artm_engine.errors import SettingsError, StorageError

# Neither format can quote these.
_SEPARATORS = re.compile(r"[\s|:\x00-\x1f]")
_ID_SEPARATORS = re.compile(r"[\s|\x00-\x1f]")


def export(corpus: Corpus, path: str | Path) -> list[Path]:
    """Write `NAME.vw`, or `docword.NAME.txt` and its `vocab.NAME.txt`, and return the new files.

    Words are written as topics show them. No existing file is replaced.
    """
    paths = exported_files(Path(path))
    contents = [_vowpal_wabbit(corpus)] if len(paths) == 1 else [_docword(corpus), _vocab(corpus)]
    made: list[Path] = []
    try:
        for each, lines in zip(paths, contents, strict=True):
            with each.open("x", encoding="utf-8", errors="replace", newline="\n") as file:
                made.append(each)
                file.writelines(lines)
    except BaseException as error:
        for each in made:
            each.unlink()
        if isinstance(error, OSError):
            raise StorageError(f"cannot write {error.filename or path}: {error.strerror}") from None
        raise
    return paths


def exported_files(path: Path) -> list[Path]:
    """The files that an export to `path` is made of."""
    if path.suffix.lower() == ".vw":
        return [path]
    if path.name.startswith("docword") and path.suffix.lower() == ".txt":
        return [path, path.with_name(path.name.replace("docword", "vocab", 1))]
    raise SettingsError(f"cannot tell the format of {path}: name it NAME.vw or docword.NAME.txt")


def _vowpal_wabbit(corpus: Corpus) -> Iterator[str]:
    """Words in their order where that is known, and otherwise with counts."""
    words = np.array(_words(corpus), object)
    modalities = dict(
        zip(_writable(corpus.vocabulary.modalities), corpus.vocabulary.modalities.values(), strict=True)
    )
    ids = (_ID_SEPARATORS.sub("_", each) or "_" for each in corpus.documents["id"])
    for batch in corpus.batches:
        columns = []
        for name, span in modalities.items():
            if batch.order and not span.start:
                indptr, fields = batch.order.indptr, words[batch.order.words].tolist()
            else:
                kept = np.flatnonzero((batch.words >= span.start) & (batch.words < span.stop))
                indptr, pairs = (
                    kept.searchsorted(batch.indptr),
                    zip(words[batch.words[kept]], _counts(batch, kept), strict=True),
                )
                fields = [word if n == "1" else f"{word}:{n}" for word, n in pairs]
            # The main modality is always named, so that it comes first in the file.
            columns.append(
                [
                    f" |{name} {' '.join(fields[a:b])}".rstrip() if b > a or not span.start else ""
                    for a, b in pairwise(indptr.tolist())
                ]
            )
        for parts in zip(*columns, strict=True):
            yield f"{next(ids)}{''.join(parts)}\n"


def _docword(corpus: Corpus) -> Iterator[str]:
    yield f"{len(corpus)}\n{len(corpus.vocabulary)}\n{sum(len(batch.words) for batch in corpus.batches)}\n"
    first = 1
    for batch in corpus.batches:
        documents = np.repeat(np.arange(first, first + batch.n_documents), np.diff(batch.indptr))
        entries = zip(
            documents.tolist(), (batch.words + 1).tolist(), _counts(batch, slice(None)), strict=True
        )
        yield "".join(f"{d} {w} {n}\n" for d, w, n in entries)
        first += batch.n_documents


def _vocab(corpus: Corpus) -> Iterator[str]:
    words, modalities = _words(corpus), corpus.vocabulary.modalities
    for name, span in zip(_writable(modalities), modalities.values(), strict=True):
        yield from (f"{word} {name}\n" if len(modalities) > 1 else f"{word}\n" for word in words[span])


def _counts(batch: Batch, entries: np.ndarray | slice) -> list[str]:
    """Each in the fewest digits that read back as the same float32."""
    values, places = np.unique(batch.counts[entries], return_inverse=True)
    texts: list[str] = np.array([np.format_float_positional(x, trim="-") for x in values], object)[
        places
    ].tolist()
    return texts


def _words(corpus: Corpus) -> list[str]:
    vocabulary = corpus.vocabulary
    return [word for span in vocabulary.modalities.values() for word in _writable(vocabulary.labels[span])]


def _writable(names: Iterable[str]) -> list[str]:
    """The names with `_` for each separator, and another `_` after any that would then repeat one."""
    taken: dict[str, None] = {}
    for name in names:
        name = _SEPARATORS.sub("_", name) or "_"
        while name in taken:
            name += "_"
        taken[name] = None
    return list(taken)
