"""What a column's modality is, and how its counts join those of the text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from artm_engine.corpus.batch import Batch, side_by_side
from artm_engine.registry import Registered

if TYPE_CHECKING:
    import polars as pl


class Counted(NamedTuple):
    """A row of `batch` for each document. Its words are places in `tokens`, which may list unused ones."""

    tokens: list[str]
    labels: list[str]
    batch: Batch


class ColumnModality(Registered):
    """An encoder keeps it, so that new documents are counted as the training ones were.

    A member defines `count(values) -> Counted`, from the column as a polars series.
    """

    kinds: ClassVar[dict[str, type[ColumnModality]]] = {}
    hook_names = ("count",)
    example = "{kind: values, column: tags}"
    folds_names: ClassVar[bool] = False
    """Whether a token is only a key to several spellings, so that its label is the name."""

    column: str
    """The column, in any letter case, which also names the modality."""

    if TYPE_CHECKING:

        def count(self, values: pl.Series) -> Counted: ...

    def learn(self, values: pl.Series) -> tuple[Self, Counted]:
        """With whatever the training documents decide filled in, and the counts over its first vocabulary."""
        return self, self.count(values)

    @classmethod
    def load(cls, description: dict[str, Any]) -> ColumnModality:
        if description["kind"] in {module.name for module in iter_modules([str(Path(__file__).parent)])}:
            import_module(f"{__package__}.{description['kind']}")
        return cls.build(description)


def beside(batches: Sequence[Batch], counted: Batch, first_word: int) -> Iterator[Batch]:
    """Each document with its row of `counted`, whose words are numbered from `first_word`."""
    start = 0
    for batch in batches:
        own = counted.take(slice(start, start := start + batch.n_documents))
        yield side_by_side(batch, Batch(own.indptr, own.words + first_word, own.counts))
