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
from artm_engine.text.cells import NO_NUMBER, read_numbers
from artm_engine.text.side_tables import read_side_table

FEWEST_PAIRS = 3
NUMBER = r"^[-+−]?[.,]?\d"


class Ratings(NamedTuple):
    """The pairs of two different known words, as their ids, out of `total`."""

    pairs: list[tuple[int, int]]
    ratings: list[float]
    total: int


def _is_header(cells: list[str]) -> bool:
    named = any(cell.lower() not in NO_NUMBER for cell in cells[2:])
    return named and not any(re.match(NUMBER, cell) for cell in cells)


def read_ratings(path: Path, encoder: Encoder) -> Ratings:
    """The words are the first two columns of text, and the rating is the next column of numbers."""
    table = read_side_table(path.expanduser(), 3, _is_header, []).rows.cast(pl.String)
    columns = [column for column in table.get_columns() if column.count()]
    numeric = [2 * column.str.contains(NUMBER).sum() >= column.count() for column in columns]
    # Row numbers may come first. A matrix's words are numbers themselves.
    first = numeric.index(False) if False in numeric[:2] else 0
    if True not in numeric[first + 2 :]:
        raise InputError(f"{path} needs three columns: a word, another, and a number for how alike they are")
    try:
        ratings = read_numbers(columns[numeric.index(True, first + 2)].alias("rating"))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    given = ~np.isnan(ratings)
    ids = [[encoder.word_id(word or "") for word in own.filter(given)] for own in columns[first : first + 2]]
    rated, total = zip(*ids, ratings[given].tolist(), strict=True), int(given.sum())
    known = [((a, b), rating) for a, b, rating in rated if a is not None and b is not None and a != b]
    if len(known) < FEWEST_PAIRS:
        raise InputError(f"the vocabulary has only {len(known)} of the {total:,} pairs in {path}")
    if len({rating for _, rating in known}) == 1:
        raise InputError(f"the known pairs in {path} all have the same rating")
    return Ratings([pair for pair, _ in known], [rating for _, rating in known], total)


def word_similarity(fitted: Fitted, rated: Ratings, zeros: float) -> float:
    """Spearman's correlation of the cosines with the ratings; 0 if all the cosines are the same."""
    from scipy.stats import spearmanr

    state = fitted.delivered
    first, second = (
        sparse_vectors(state.phi[ids, : state.width], state.shares, zeros) for ids in np.array(rated.pairs).T
    )
    cosines = (first * second).sum(axis=1)
    return float(spearmanr(cosines, rated.ratings).statistic) if np.ptp(cosines) else 0.0
