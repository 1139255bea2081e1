"""Word vectors against people's ratings of pairs of words."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from artm_engine.corpus.encoder import Encoder
from artm_engine.errors import InputError
from artm_engine.models.fitted import Fitted
from artm_engine.models.vectors.space import sparse_vectors
from artm_engine.text.cells import read_numbers
from artm_engine.text.side_tables import read_side_table

FEWEST_PAIRS = 3


class Ratings(NamedTuple):
    """The pairs of two different known words, as their ids, out of `total`."""

    pairs: list[tuple[int, int]]
    ratings: list[float]
    total: int


def _is_header(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 2 and not any(re.fullmatch(r"[-+−]?[\d.,]+", cell) for cell in cells[2:])


def read_ratings(path: Path, encoder: Encoder) -> Ratings:
    """The first two columns are the words, and the rating is the first column of numbers after them."""
    table = read_side_table(path.expanduser(), 3, _is_header, []).rows.cast(pl.String)
    numeric = (column for column in table.get_columns()[2:] if column.str.contains(r"\d").mean() == 1)
    if (column := next(numeric, None)) is None:
        raise InputError(f"{path} needs three columns: a word, another, and a number for how alike they are")
    table = table.filter(column.is_not_null())
    ids = [[encoder.word_id((word or "").strip()) for word in words] for words in table.get_columns()[:2]]
    rated = zip(*ids, read_numbers(table[column.name]).tolist(), strict=True)
    known = [((a, b), rating) for a, b, rating in rated if a is not None and b is not None and a != b]
    if len({rating for _, rating in known}) < FEWEST_PAIRS:
        raise InputError(f"the vocabulary has only {len(known)} of the {len(table):,} pairs in {path}")
    return Ratings([pair for pair, _ in known], [rating for _, rating in known], len(table))


def word_similarity(fitted: Fitted, rated: Ratings, zeros: float) -> float:
    """Spearman's correlation of the cosines with the ratings; 0 if all the cosines are the same."""
    from scipy.stats import spearmanr

    state = fitted.delivered
    first, second = (
        sparse_vectors(state.phi[ids, : state.width], state.shares, zeros) for ids in np.array(rated.pairs).T
    )
    cosines = (first * second).sum(axis=1)
    return float(spearmanr(cosines, rated.ratings).statistic) if np.ptp(cosines) else 0.0
