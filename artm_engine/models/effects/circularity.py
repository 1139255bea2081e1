"""Topics that were fitted to a column differ by it, and by any column that repeats it, whatever texts say."""

from contextlib import suppress

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.identity import CONTENT
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.effects.covariates import Variable, variable
from artm_engine.models.effects.formula import Covariate, Formula
from artm_engine.models.extensions import extensions_of
from artm_engine.models.fitted import Fitted
from artm_engine.models.settings import ModelSettings
from artm_engine.text.cells import column_of, find, read_values
from artm_engine.text.readers.columns import find_column

Column = NDArray[np.float64]

# One column repeats another if it accounts for this much of its variance, so a few slips hide no copy.
REPEATED = 0.9
# In fewer documents, two columns may agree by chance.
FEWEST = 20


def refuse_circular(formula: Formula, cluster: str | None, settings: ModelSettings, corpus: Corpus) -> None:
    shaping = _trained_on(settings)
    for covariate in formula.covariates:
        if name := find_column([covariate.column], [*shaping, *corpus.vocabulary.modalities]):
            raise SettingsError(_refusal(covariate, f"the topics are trained on '{name}'"))
    if not (shaping := [*shaping, *corpus.encoder.read_settings.modalities]):
        return
    own = {
        each: variable(column_of(corpus.documents, each.column, "effects"), each, settings.date_order)
        for each in formula.covariates
    }
    for name in dict.fromkeys(shaping):
        if (cells := _cells(corpus, name)) is None:
            continue
        is_time = name in (settings.time, settings.pool_time)
        is_cluster = not is_time and bool(cluster and find_column([cluster], [name]))
        # Much is the same all through a day, such as who governs, without being a measure of time.
        groups = None if is_time else _groups(cells)
        numbers = None if is_cluster else _numbers(cells, settings)
        for covariate, (values, levels) in own.items():
            repeats = numbers is not None and _rise_together(Variable(values, levels), numbers)
            if repeats or (groups is not None and levels and _decides(values, groups, categories=True)):
                raise InputError(_refusal(covariate, f"it repeats '{name}', which the topics are trained on"))
            # Training does not know which authors share a party, so whole authors can be compared.
            if groups is not None and not is_cluster and _decides(groups, values, categories=bool(levels)):
                why = f"it follows from '{name}', which the topics are trained on"
                raise InputError(
                    f"{_refusal(covariate, why)}; if it describes groups, such as authors, "
                    f"make '{name}' the cluster"
                )


def require_trained_columns(fitted: Fitted, corpus: Corpus) -> None:
    """A copy of a column cannot be found without it. Documents that the model never learned need no check."""
    if not (names := [*_trained_on(fitted.settings), *fitted.encoder.read_settings.modalities]):
        return
    if np.isin(corpus.identities[:, CONTENT], fitted.memory.documents[:, CONTENT]).sum() < FEWEST:
        return
    for name in names:
        if (cells := _cells(corpus, name)) is None or not cells.count():
            raise InputError(
                f"effects: the topics were trained on '{name}' of these documents; give that column too, "
                "so that a covariate which repeats it can be found"
            )


def _trained_on(settings: ModelSettings) -> list[str]:
    return [name for each in extensions_of(settings) for name in each.trained_on()]


def _refusal(covariate: Covariate, why: str) -> str:
    return (
        f"the effect of '{covariate.column}' would be circular, since {why}; "
        "leave it out of the formula, or train the model without it"
    )


def _cells(corpus: Corpus, name: str) -> pl.Series | None:
    """The column, or else each document's tokens of the modality."""
    if (cells := find(corpus.documents, name)) is not None:
        return cells
    if (modality := find_column([name], list(corpus.vocabulary.modalities))) is None:
        return None
    span = corpus.vocabulary.modalities[modality]
    counts = corpus.matrix()[:, span].tocoo()
    tokens = pl.Series(corpus.vocabulary.tokens[span], dtype=pl.String).gather(counts.col)
    lists = pl.DataFrame({"row": counts.row.astype(np.int64), name: tokens}).group_by("row").agg(name)
    rows = pl.DataFrame({"row": np.arange(len(corpus))})
    return rows.join(lists, on="row", how="left", maintain_order="left")[name]


def _groups(cells: pl.Series) -> Column:
    """The same number for documents with the same values, and NaN for those with none."""
    groups = np.full(len(cells), np.nan)
    with suppress(InputError):
        sets = read_values(cells).group_by("row").agg(pl.col("value").sort().str.join("\n"))
        groups[sets["row"].to_numpy()] = sets["value"].rank("dense").to_numpy()
    return groups


def _numbers(cells: pl.Series, settings: ModelSettings) -> Column | None:
    if cells.dtype == pl.List and cells.list.len().max() == 1:
        cells = cells.list.first()
    try:
        values, levels = variable(cells, Covariate(cells.name), settings.date_order)
    except InputError:
        return None
    return values if levels is None else None


def _decides(groups: Column, values: Column, *, categories: bool) -> bool:
    """Whether documents of one group have the same value."""
    known = ~np.isnan(groups + values)
    codes, values = _codes(groups[known]), values[known]
    sizes = np.bincount(codes)
    if len(codes) < max(FEWEST, 2 * len(sizes)) or not np.ptp(values):
        return False
    if categories:
        # The sums of squares of the values' indicator columns.
        kinds = _codes(values)
        cells, counts = np.unique(codes * len(kinds) + kinds, return_counts=True)
        within = len(codes) - (counts**2 / sizes[cells // len(kinds)]).sum()
        total = len(codes) - (np.bincount(kinds) ** 2).sum() / len(codes)
    else:
        ranks = _ranks(values)
        within, total = ((ranks - _means(codes, ranks)[codes]) ** 2).sum(), (ranks**2).sum()
    return bool(within / (len(codes) - len(sizes)) < (1 - REPEATED) * total / (len(codes) - 1))


def _rise_together(covariate: Variable, numbers: Column) -> bool:
    """Whether either is a rising or falling function of the other, with categories in their best order."""
    known = ~np.isnan(covariate.values + numbers)
    values, numbers = covariate.values[known], numbers[known]
    if len(values) < FEWEST or not (np.ptp(values) and np.ptp(numbers)):
        return False
    if covariate.levels:
        if _decides(values, numbers, categories=False):
            return True
        if len(covariate.levels) > len(values) / 2:
            return False
        values = _means(codes := _codes(values), _ranks(numbers))[codes]
    for x, y in (values, numbers), (numbers, values):
        codes, ranks = _codes(x), _ranks(y)
        for rising in True, False:
            steps = isotonic_regression(_means(codes, ranks), weights=np.bincount(codes), increasing=rising)
            if ((ranks - steps.x[codes]) ** 2).sum() < (1 - REPEATED) * (ranks**2).sum():
                return True
    return False


def _codes(values: Column) -> NDArray[np.intp]:
    return np.unique(values, return_inverse=True)[1]


def _ranks(values: Column) -> Column:
    """With a mean of zero."""
    return np.asarray(pl.Series(values).rank().to_numpy() - (len(values) + 1) / 2)


def _means(codes: NDArray[np.intp], values: Column) -> Column:
    return np.asarray(np.bincount(codes, values) / np.bincount(codes))
