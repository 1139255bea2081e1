"""A collection that no default was chosen on: the docstrings of the installed libraries.

The texts are real, and so are `package`, `author` (the subpackage) and `links` (to the docstring above in
the same file). The date, the rating, the party and the second language are made up.
"""

import re
import sysconfig
from functools import cache
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import polars as pl

PACKAGES = "dask matplotlib mlflow numba numpy optuna pandas polars prefect pydantic scipy sklearn sqlalchemy"
SHORTEST = 300
GREEK = "αβγδεφχηιξκλμνοπψρστυθωζϊϋ"


@cache
def docstrings() -> pl.DataFrame:
    """In a fixed random order, without their examples' code."""
    root = Path(sysconfig.get_path("purelib"))
    found = (
        (name, path.relative_to(root).as_posix(), text)
        for name in PACKAGES.split()
        for path in sorted((root / name).rglob("*.py"))
        for text in re.findall(r'(?s):\n\s+r?"""(.*?)"""', path.read_text("utf-8", "replace"))
        if len(text) > SHORTEST
    )
    text = pl.col("text").str.replace_all(r"(?m)^\s*(>>>|\.\.\.).*$", "").str.strip_chars()
    table = pl.DataFrame(found, ["package", "file", "text"], orient="row").with_columns(text)
    table = table.with_columns(title=pl.col("text").str.extract(r"^(.*)"))
    table = table.with_columns(pl.col("text").str.replace_all(r"\s+", " "))
    table = table.unique("text", keep="first", maintain_order=True).with_row_index("id")
    rng, n = np.random.default_rng(0), len(table)
    return table.with_columns(
        pl.col("id").cast(pl.String),
        author=pl.col("file").str.extract(r"^([^/]+/[^/.]+)"),
        date=np.datetime64("2024-01-01") + rng.integers(730, size=n),
        rating=pl.col("text").str.count_matches("array").log1p() + rng.normal(0, 0.5, n),
        party=rng.choice(["a", "b", "c"], n),
        greek=pl.col("text").str.to_lowercase().str.replace_many(list(ascii_lowercase), list(GREEK)),
    )[rng.permutation(n)]


def sample(first: int, n: int) -> pl.DataFrame:
    """`n` documents, whose links stay among themselves."""
    above = pl.col("id").shift().over("file", order_by=pl.col("id").cast(int))
    return docstrings().slice(first, n).with_columns(links=pl.concat_list(above).list.drop_nulls())
