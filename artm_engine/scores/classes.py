"""The classes that documents are known to have, for judging topics against."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from artm_engine.text.cells import read_values, unify_classes

if TYPE_CHECKING:
    import polars as pl
    from scipy.sparse import csr_array


def memberships(values: pl.Series, separator: str | None) -> tuple[csr_array, list[str]]:
    """Documents × classes as booleans, and the classes' sorted names. Cells are read as a `label`'s are."""
    from scipy.sparse import csr_array

    pairs = unify_classes(read_values(values, separator))
    names = pairs["value"].unique().sort()
    cells = pairs["row"].to_numpy(), names.search_sorted(pairs["value"]).to_numpy()
    return csr_array((np.ones(len(pairs), np.bool_), cells), (len(values), len(names))), names.to_list()
