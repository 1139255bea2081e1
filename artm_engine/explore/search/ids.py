"""Which document is which, when they come in several lots.

A document's name is its id, and the pieces of a split document share that document's name.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine.corpus.identity import Hashes
from artm_engine.text.documents import CHUNK_OF
from artm_engine.text.metadata import as_text, united
from artm_engine.text.readers.columns import twins

Marks = NDArray[np.bool_]


def names(documents: pl.DataFrame) -> pl.Series:
    ids = documents["id"]
    if documents.schema.get(CHUNK_OF) != pl.String:
        return ids
    is_piece = pl.col("id").str.starts_with(pl.col(CHUNK_OF) + "#")
    return documents.select(id=pl.when(is_piece).then(CHUNK_OF).otherwise("id")).to_series()


def repeated(documents: pl.DataFrame, contents: Hashes, earlier: pl.DataFrame, known: Hashes) -> Marks:
    """The documents that an earlier one equals in content and metadata."""
    marks, theirs = np.isin(contents, known), np.isin(known, contents)
    if marks.any():
        pair = _hashed(documents.filter(marks), contents[marks], earlier.filter(theirs), known[theirs])
        marks[marks] = np.isin(*pair)
    return marks


def as_indexed(
    documents: pl.DataFrame, contents: Hashes, numbered: Marks, indexed: pl.DataFrame, known: Hashes
) -> pl.DataFrame:
    """With the ids that the `numbered` documents have among the `indexed`, which hold them all.

    Equal documents are paired in order, and any that are left over get the id of the last.
    """
    candidates = indexed.filter(theirs := np.isin(known, contents[numbered]))
    own, others = _hashed(documents.filter(numbered), contents[numbered], candidates, known[theirs])
    order = others.argsort(kind="stable")
    first, end = (others[order].searchsorted(own, side) for side in ("left", "right"))
    turns = pl.DataFrame({"hash": own}).select(pl.int_range(pl.len()).over("hash")).to_series().to_numpy()
    found = first < end
    rows, partners = np.flatnonzero(numbered)[found], order[np.minimum(first + turns, end - 1)[found]]
    both = (
        name
        for name in ("id", CHUNK_OF)
        if documents.schema.get(name) == indexed.schema.get(name) == pl.String
    )
    return documents.with_columns(
        documents[name].clone().scatter(rows, candidates[name][partners]) for name in both
    )


def _hashed(
    documents: pl.DataFrame, contents: Hashes, others: pl.DataFrame, known: Hashes
) -> tuple[Hashes, Hashes]:
    """Of the content and metadata of each row of both tables."""
    both = stacked([documents, others]).drop(CHUNK_OF, strict=False)
    hashes = both.with_columns(id=np.concatenate([contents, known])).hash_rows().to_numpy()
    return hashes[: len(contents)], hashes[len(contents) :]


def numbered_on(documents: pl.DataFrame, numbered: Marks, earlier: pl.DataFrame) -> pl.DataFrame:
    """With the row numbers going on from the largest number that an id has."""
    if not numbered.any():
        return documents
    own, mask = names(documents), pl.Series(numbered)
    taken = (
        pl.concat([names(earlier), own.filter(~mask)]).str.strip_prefix("row ").str.extract(r"^(\d{1,18})$")
    )
    last = taken.cast(pl.Int64, strict=False).to_frame().max().item()
    first = max(names(earlier).n_unique(), 0 if last is None else last + 1)
    return _renamed(documents, mask, (own.rle_id().cast(pl.Int64) + first).cast(pl.String))


def reconcile(
    tables: Sequence[pl.DataFrame], numbered: Sequence[Marks]
) -> list[tuple[pl.DataFrame, Marks, Marks]]:
    """For each lot: its table, its numbered documents, and those that no later lot replaces.

    An id replaces only an id. A row number that a later id happens to equal becomes "row N".
    """
    lots, later = [], pl.Series([], dtype=pl.String)
    for table, marks in zip(reversed(tables), reversed(numbered), strict=True):
        alive = np.ones(len(table), bool)
        if len(later):
            if (clashing := names(table).is_in(later.implode()).to_numpy() & marks).any():
                table, marks = _renamed(table, pl.Series(clashing), "row " + names(table)), marks & ~clashing
            alive = ~names(table).is_in(later.implode()).to_numpy()
        lots.append((table, marks, alive))
        if len(lots) < len(tables):
            later = pl.concat([later, names(table).filter(~marks)])
    return lots[::-1]


def stacked(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """One table under another. A column whose types disagree, other than as numbers, becomes text."""
    if len(tables) == 1:
        return tables[0]
    apart = {name for table in tables for name in twins(table.columns)}
    tables = [table.drop(c.name for c in table if c.null_count() == len(c) > 0) for table in tables]
    types: dict[str, set[pl.DataType]] = {}
    for table in tables:
        for name, dtype in table.schema.items():
            types.setdefault(name, set()).add(dtype)
    mixed = {name for name, each in types.items() if len(each) > 1 and not all(t.is_numeric() for t in each)}

    def text(column: pl.Series) -> pl.Series:
        values = [None if value is None else as_text(value) for value in column.to_list()]
        return pl.Series(column.name, values, pl.String)

    whole = pl.concat(
        [
            table.with_columns(text(c) for c in table if c.name in mixed and c.dtype != pl.String)
            for table in tables
        ],
        how="diagonal_relaxed",
    )
    return united(whole, apart)


def _renamed(documents: pl.DataFrame, mask: pl.Series, new: pl.Series) -> pl.DataFrame:
    ids, old = documents["id"], names(documents)
    columns = {"id": (new + ids.str.strip_prefix(old)).zip_with(mask, ids)}
    if not old.equals(ids):
        columns[CHUNK_OF] = new.zip_with(mask & (old != ids), documents[CHUNK_OF])
    return documents.with_columns(**columns)
