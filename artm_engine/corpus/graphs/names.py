"""The names in a column: ids of linked documents, authors or geotags."""

import numpy as np
import polars as pl

from artm_engine.corpus.answers import counts_of, modality_named
from artm_engine.corpus.corpus import Corpus
from artm_engine.text.cells import find, read_values

SEPARATORS = ";", "|", "\n", "\t", ","
# Enough cells to tell which separator a column has.
SAMPLE = 2000


def spelled(names: pl.Series) -> pl.Series:
    """Each name as `read_values` spells it, and null where it is blank."""
    found = read_values(names)
    return pl.Series(names.name, [], pl.String).clear(len(names)).scatter(found["row"], found["value"])


def split_names(
    values: pl.Series, separator: str | None = None, known: pl.Series | None = None
) -> pl.DataFrame:
    """`row` and `value`, repeats included. The default `separator` finds the most `known` names."""
    if values.dtype == pl.String:
        # A list that went through a CSV file: [1, 2] or ['a', 'b'].
        listed = pl.col("cell").str.contains(r"(?s)^\s*\[.*\]\s*$")
        inner = pl.col("cell").str.strip_chars().str.strip_chars("[]")
        unquoted = inner.str.replace_all(r"""['"]\s*,\s*['"]|^\s*['"]|['"]\s*$""", "\0")
        pieces = (
            pl.when(inner.str.contains(r"""^\s*['"]"""))
            .then(unquoted)
            .otherwise(inner.str.replace_all(",", "\0"))
        )
        separator = separator or choose_separator(values, known)
        plain = pl.col("cell").str.replace_all(separator, "\0", literal=True) if separator else pl.col("cell")
        cells = pl.when(listed).then(pieces).otherwise(plain).str.split("\0")
        values = values.to_frame("cell").select(cells).to_series()
    flat = values.to_frame("value").with_row_index("row")
    if values.dtype == pl.List:
        flat = flat.filter(pl.col("value").list.len() > 0).explode("value")
    return flat.with_columns(spelled(flat["value"])).drop_nulls()


def choose_separator(values: pl.Series, known: pl.Series | None) -> str | None:
    """A space separates only where that finds more known names, since a name may hold one."""
    cells = values.drop_nulls()
    present = [each for each in SEPARATORS if cells.str.contains(each, literal=True).any()]
    options = [*present, None, " "]
    cells = cells.filter(cells.str.strip_chars().str.contains(r"[;|,\s]")).head(SAMPLE)
    if known is None or cells.is_empty():
        return options[0]
    names = known.implode()
    return max(options, key=lambda each: split_names(cells, each or "\0")["value"].is_in(names).sum())


def names_in(
    corpus: Corpus, column: str, separator: str | None = None, known: pl.Series | None = None
) -> pl.DataFrame:
    """`row`, `value` and `weight`, from a column or else a modality. No rows if there is neither."""
    if (values := find(corpus.documents, column)) is not None:
        return split_names(values, separator, known).with_columns(weight=pl.lit(1.0, pl.Float64))
    if (modality := modality_named(corpus, column)) is None:
        return pl.DataFrame(schema={"row": pl.UInt32, "value": pl.String, "weight": pl.Float64})
    counts = counts_of(corpus, modality).tocoo()
    found = {"row": counts.row.astype(np.uint32), "value": tokens_of(corpus, modality).gather(counts.col)}
    return pl.DataFrame(found | {"weight": counts.data.astype(np.float64)})


def tokens_of(corpus: Corpus, modality: str) -> pl.Series:
    """The modality's names, as the documents spell them."""
    vocabulary = corpus.vocabulary
    folded = any(each.folds_names for each in corpus.encoder.columns if each.column == modality)
    names = vocabulary.labels if folded else vocabulary.tokens
    return pl.Series("value", list(names[vocabulary.modalities[modality]]), pl.String)


def places_in(names: pl.Series, among: pl.Series) -> pl.Series:
    """Each name's first place `among` others, or null."""
    first = among.to_frame("name").with_row_index("place").unique("name", keep="first")
    return names.to_frame("name").join(first, "name", "left", maintain_order="left")["place"]
