"""The words of a corpus, numbered modality by modality."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, count
from typing import overload

from artm_engine.text.documents import MAIN_MODALITY


class ColumnNumbers(Sequence[str]):
    """'0', '1', ... made on demand: the tokens of a matrix whose columns have no names. Then any `named`."""

    def __init__(self, size: int, named: Sequence[str] = ()) -> None:
        self.size, self.named = size, list(named)

    def __len__(self) -> int:
        return self.size + len(self.named)

    def __iter__(self) -> Iterator[str]:
        return chain(map(str, range(self.size)), self.named)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ColumnNumbers) and vars(self) == vars(other)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(found := range(len(self))[index], range):
            return [self[i] for i in found]
        return str(found) if found < self.size else self.named[found - self.size]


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

    def extended(self, modality: str, tokens: Sequence[str], labels: Sequence[str]) -> "Vocabulary":
        """With one more modality, after the others."""
        modalities = self.modalities | {modality: slice(len(self), len(self) + len(tokens))}
        if isinstance(self.tokens, ColumnNumbers):
            return Vocabulary(
                ColumnNumbers(self.tokens.size, [*self.tokens.named, *tokens]), None, modalities
            )
        return Vocabulary([*self.tokens, *tokens], [*self.labels, *labels], modalities)

    def without_last(self, n_modalities: int) -> "Vocabulary":
        modalities = dict(list(self.modalities.items())[: len(self.modalities) - n_modalities])
        size = max(words.stop for words in modalities.values())
        if not self.named:
            return Vocabulary(ColumnNumbers(size), None, modalities)
        return Vocabulary(self.tokens[:size], self.labels[:size], modalities)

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
            name: dict(zip(self.tokens[span], count(span.start))) for name, span in self.modalities.items()
        }
