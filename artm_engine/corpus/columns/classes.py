"""A column's classes or tags as tokens, in whatever letter case they are typed."""

import polars as pl

from artm_engine.corpus.columns.base import Counted
from artm_engine.corpus.columns.values import Values, counted
from artm_engine.text.cells import class_keys, read_values, unify_classes


class Classes(Values):
    """A token is a class's key, and is shown in its commonest spelling."""

    folds_names = True

    def count(self, values: pl.Series) -> Counted:
        own = counted(unify_classes(read_values(values, self.separator)), len(values))
        return own._replace(tokens=class_keys(pl.Series(own.labels, dtype=pl.String)).to_list())
