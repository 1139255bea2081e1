"""The words of a corpus, numbered modality by modality."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import overload

from artm_engine.text.settings import MAIN_MODALITY


class ColumnNumbers(Sequence[str]):
    """'0', '1', ... made on demand: the tokens of a matrix whose columns have no names."""

    def __init__(self, size: int) -> None:
        self._numbers = range(size)

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._numbers)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ColumnNumbers) and len(self) == len(other)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        found = self._numbers[index]
        return list(map(str, found)) if isinstance(found, range) else str(found)


class Vocabulary:
    """Word w has the normalised key `tokens[w]`, and is shown as `labels[w]`.

    `modalities` gives each modality's range of ids, the main one first.
    """

    def __init__(
        self,
        tokens: Sequence[str],
        labels: Sequence[str] | None = None,
        modalities: dict[str, slice] | None = None,
    ) -> None:
        self.tokens = tokens
        self.labels = tokens if labels is None else labels
        self.modalities = modalities or {MAIN_MODALITY: slice(0, len(tokens))}

    def __len__(self) -> int:
        return len(self.tokens)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Vocabulary)
            and (self.modalities, self.tokens) == (other.modalities, other.tokens)
        )

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {ids.stop - ids.start}" for name, ids in self.modalities.items())
        return f"Vocabulary({sizes})"

    @property
    def main(self) -> str:
        """The main modality's name."""
        return next(iter(self.modalities))

    @property
    def named(self) -> bool:
        """False for a matrix that came without tokens."""
        return not isinstance(self.tokens, ColumnNumbers)

    @cached_property
    def ids(self) -> dict[str, dict[str, int]]:
        """Word ids by modality and token."""
        return {
            name: {token: w for w, token in enumerate(self.tokens[span], span.start)}
            for name, span in self.modalities.items()
        }
