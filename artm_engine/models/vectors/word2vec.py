"""word2vec's two file formats, which gensim, fastText and spaCy read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

ROWS_AT_ONCE = 4096


def write_word2vec(path: Path, words: Sequence[str], vectors: Any) -> None:
    """A name there has no spaces and is unique, so a phrase gets `_` for each, and a repeat one more."""
    names: dict[str, None] = {}
    for word in words:
        name = "_".join(word.split()) or "_"
        while name in names:
            name += "_"
        names[name] = None
    ordered = list(names)
    with path.open("wb") as file:
        file.write(f"{len(ordered)} {vectors.shape[1]}\n".encode())
        for first in range(0, len(ordered), ROWS_AT_ONCE):
            some, rows = (
                ordered[first : first + ROWS_AT_ONCE],
                vectors[first : first + ROWS_AT_ONCE].toarray(),
            )
            if path.suffix.lower() == ".bin":
                rows = rows.astype("<f4")
                file.writelines(
                    f"{name} ".encode() + row.tobytes() + b"\n" for name, row in zip(some, rows, strict=True)
                )
            else:
                table = pl.from_numpy(rows, orient="row").insert_column(0, pl.Series("word", some))
                table.write_csv(file, include_header=False, separator=" ", quote_style="never")
