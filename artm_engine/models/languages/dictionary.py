"""A side file of words and their translations, read by each language's own rules."""

import hashlib
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.identity import Hashes
from artm_engine.corpus.languages.language import modality_of
from artm_engine.corpus.updates.memory import hash_terms
from artm_engine.errors import InputError
from artm_engine.models.languages.settings import UNKNOWN_FILE
from artm_engine.text.documents import LimitError, counted, listing
from artm_engine.text.files import library_errors
from artm_engine.text.languages import LANGUAGES
from artm_engine.text.readers.versions import language_name
from artm_engine.text.side_tables import read_side_table

MAX_PAIRS = 10_000_000
SAMPLED_CELLS = 1000
# A column is in a language if this share of the words that the best column has are known in it.
LEAST_KNOWN = 0.1
KNOWN, NO_WORD, PHRASE, UNSEEN = "", "dropped by the rules", "several words", "not in the vocabulary"


class Dictionary(NamedTuple):
    pairs: Hashes
    """Every pair of single words, known yet or not."""
    unknown: pl.DataFrame
    """`word`, `translation` and `reason`, for each pair that the vocabulary cannot use."""
    notes: list[str]
    digest: str


_last: list[tuple[object, Dictionary]] = []


def read_dictionary(path: Path, encoder: Encoder) -> Dictionary:
    """The last reading is kept: a sweep's trials, several seeds and a run's tables all ask for the same."""
    path, digest = path.expanduser(), digest_of(path)
    key = path, digest, encoder.vocabulary, encoder.text_settings, encoder.languages
    for known, dictionary in _last:
        if known == key:
            return dictionary
    dictionary = _dictionary(path, digest, encoder)
    _last[:] = [(key, dictionary)]
    return dictionary


def digest_of(path: Path) -> str:
    with library_errors(path), path.expanduser().open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _dictionary(path: Path, digest: str, encoder: Encoder) -> Dictionary:
    remarks: list[str] = []
    header, table = read_side_table(path, 2, partial(_names_languages, encoder), remarks, phrases=True)
    table, titles = table.cast(pl.String), list(zip(table.columns, header, strict=False))
    columns = {own: name for name, title in reversed(titles) if (own := _language_of(title, encoder))}
    if len(columns) < 2:
        foreign = [name for name, title in titles if _is_language(title) and name not in columns.values()]
        columns = _identified(table.drop(foreign), encoder)
    if len(columns) < 2:
        raise InputError(
            f"{path} needs a column of words in each of two of the languages "
            f"{listing(each.name for each in encoder.languages.values())}, with words of the vocabulary"
        )
    sides = [_words(table[columns[name]], name, encoder) for name in encoder.languages if name in columns]
    sizes = [np.bincount(side["row"], minlength=len(table)) for side in sides]
    if sum(int(a @ b) for a, b in combinations(sizes, 2)) > MAX_PAIRS:
        raise LimitError(f"{path} is over the limit of {MAX_PAIRS:,} pairs")
    pairs = pl.concat(a.join(b, on="row", maintain_order="left_right") for a, b in combinations(sides, 2))
    pairs = pairs.unique(["word", "word_right", "hash", "hash_right"], maintain_order=True)
    left, right = (
        pl.when(pl.col(f"reason{end}") != KNOWN).then(pl.format("{}: {}", f"word{end}", f"reason{end}"))
        for end in ("", "_right")
    )
    reasons = pl.concat_str(left, right, separator="; ", ignore_nulls=True)
    unknown = pairs.select("word", translation="word_right", reason=reasons).filter(pl.col("reason") != "")
    if len(unknown) == len(pairs):
        raise InputError(
            f"none of the {counted(len(pairs), 'pair')} in {path} has both its words in the vocabulary"
        )
    hashes = pairs.select("hash", "hash_right").drop_nulls().unique().sort(pl.all()).to_numpy()
    told = [f"{path.name}: {each}" for each in remarks]
    told.append(
        f"The vocabulary has both words of {len(pairs) - len(unknown):,} "
        f"of the dictionary's {counted(len(pairs), 'pair')}."
    )
    if len(unknown):
        examples = listing((" – ".join(row[:2]) for row in unknown.head(3).rows()), 3)
        told[-1] += f" {UNKNOWN_FILE} and unknown_pairs() list the others, such as {examples}."
    return Dictionary(np.ascontiguousarray(hashes), unknown, told, digest)


def _names_languages(encoder: Encoder, cells: list[str]) -> bool:
    """One must be the model's, as the pair 'it, es' is also two codes. Any other header is a pair."""
    ours = [cell for cell in cells if _language_of(cell, encoder)]
    return bool(ours) and len({*ours, *filter(_is_language, cells)}) > 1


def _is_language(header: str) -> bool:
    return language_name(header) in LANGUAGES


def _language_of(header: str, encoder: Encoder) -> str | None:
    """The main modality's name, `text`, is too ordinary a word to go by."""
    return None if header.casefold() == "text" else modality_of(header, encoder.languages)


def _identified(table: pl.DataFrame, encoder: Encoder) -> dict[str, str]:
    """For each language, the column of which it knows most words, with no column used twice."""
    from scipy.optimize import linear_sum_assignment

    names, known = list(encoder.languages), np.zeros((len(encoder.languages), table.width))
    for place, column in enumerate(table):
        distinct = column.drop_nulls().unique(maintain_order=True)
        step = len(distinct) // SAMPLED_CELLS + 1
        for row, name in zip(known, names, strict=True):
            row[place] = step * (_words(distinct.gather_every(step), name, encoder)["reason"] == KNOWN).sum()
    chosen = zip(*linear_sum_assignment(known, maximize=True), strict=True)
    least = LEAST_KNOWN * known.max(initial=0) * (min(known.shape) > 2)
    return {names[i]: table.columns[j] for i, j in chosen if known[i, j] > least}


def _words(cells: pl.Series, modality: str, encoder: Encoder) -> pl.DataFrame:
    """`row`, `word`, its token's `hash` and the `reason` not to use it. A cell may list several words."""
    word = pl.col("word")
    if 2 * (cells == cells.str.to_uppercase()).sum() > cells.count():
        # Or short words would be taken for acronyms.
        cells = cells.str.to_lowercase()
    listed = pl.DataFrame({"word": cells}).with_row_index("row")
    listed = listed.with_columns(
        word.str.replace_all(r"\([^)]*\)|\[[^\]]*\]", " ").str.extract_all(r"[^,;/|，、]+")
    )
    listed = listed.explode("word").with_columns(word.str.strip_chars()).filter(word != "")
    written, own = listed["word"].unique(maintain_order=True).to_list(), encoder.of_language(modality)
    lexicon, ids = own.lexicon(), encoder.vocabulary.ids[modality]
    tokens: list[str | None] = [None] * len(written)
    n_kept = np.zeros(len(written), np.intp)
    if written:
        scan = lexicon.split(written)
        numbers = lexicon.number(scan)[scan.form_ids]
        owners = np.repeat(np.arange(len(written)), np.diff(scan.indptr))[numbers >= 0]
        n_kept, spelled = np.bincount(owners, minlength=len(written)), list(lexicon.tokens)
        for i, number in zip(owners.tolist(), numbers[numbers >= 0].tolist(), strict=True):
            tokens[i] = spelled[number] if n_kept[i] == 1 else None
    for i in np.flatnonzero(n_kept != 1).tolist() if own.phrasebook.phrases or not own.from_text else ():
        if (w := own.word_id(written[i])) is not None:
            tokens[i] = own.vocabulary.tokens[w]
    otherwise = np.where(n_kept > 1, PHRASE, NO_WORD if own.from_text else UNSEEN).tolist()
    reasons = [
        KNOWN if token in ids else UNSEEN if token else why
        for token, why in zip(tokens, otherwise, strict=True)
    ]
    hashes = pl.Series(
        hash_terms([modality], np.zeros(len(tokens), np.intp), [token or "" for token in tokens])
    )
    about = {
        "word": written,
        "hash": hashes.set(pl.Series([not token for token in tokens], dtype=pl.Boolean), None),
        "reason": reasons,
    }
    schema = {"word": pl.String, "hash": pl.UInt64, "reason": pl.String}
    return listed.join(pl.DataFrame(about, schema), on="word", maintain_order="left")
