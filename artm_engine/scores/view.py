"""What a score is shown: a model's topics, and the documents to judge them on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.simd import Floats
from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError
from artm_engine.scores.coherence import Cooccurrence, count_together
from artm_engine.scores.kernels import Ints
from artm_engine.scores.topics import kernel_words, shape_scores, top_words

TOP_WORDS = 10
# Pairs grow as the square of a list's length.
MOST_WORDS = 1000
CELLS_AT_ONCE = 1 << 21

Words = int | Literal["kernel"]


@dataclass(eq=False)
class TopicView:
    """Subject topics come first. Everything derived is computed on first use, and shared between scores."""

    weights: Floats
    """Φ of the main modality, perhaps with padding columns; only ranks if `ranks_only`."""
    shares: NDArray[np.float64]
    """p(t)."""
    n_subjects: int
    corpus: Corpus
    labels: Sequence[str]
    """The word in each row of Φ."""
    infer: Callable[[], Floats] | None = None
    locate: Callable[[Ints, Corpus], Ints] | None = None
    """Turns rows of Φ into a corpus's word ids, where they differ."""
    ranks_only: bool = False
    workers: Workers | None = None
    _lists: dict[Words, Ints] = field(default_factory=dict)
    _counts: dict[tuple[Words, int | None, Path | None], list[Cooccurrence]] = field(default_factory=dict)
    _references: dict[Path, Corpus] = field(default_factory=dict)

    @property
    def phi(self) -> Floats:
        """Words × topics, read-only."""
        self._require_probabilities()
        phi = self.weights[:, : len(self.shares)]
        phi.flags.writeable = False
        return phi

    @cached_property
    def theta(self) -> Floats:
        """Documents × topics."""
        if self.infer is None:
            raise SettingsError("this score needs Θ, which only a fitted ARTM can give")
        return self.infer()

    @cached_property
    def dead(self) -> NDArray[np.bool_]:
        """The topics that have no words."""
        return self.top_ids(TOP_WORDS)[:, 0] < 0

    @cached_property
    def counted(self) -> NDArray[np.intp]:
        """The topics that means are taken over: the living subject topics, or all of them if none lives."""
        dead = self.dead[: self.n_subjects]
        return np.flatnonzero(~dead | dead.all())

    @cached_property
    def shape(self) -> dict[str, NDArray[np.float64]]:
        self._require_probabilities()
        return shape_scores(self.weights, self.shares)

    def top_ids(self, words: Words = TOP_WORDS) -> Ints:
        """Each topic's top words, or its kernel, as rows of Φ: likeliest first, then −1."""
        if words not in self._lists:
            self._lists[words] = (
                kernel_words(self.phi, self.shares, MOST_WORDS)
                if words == "kernel"
                else top_words(self.weights, len(self.shares), words)
            )
        return self._lists[words]

    def top_words(self, words: Words = TOP_WORDS) -> list[list[str]]:
        """The same as text."""
        return [[self.labels[w] for w in row if w >= 0] for row in self.top_ids(words).tolist()]

    def together(
        self, words: Words, window: int | None, reference: Path | None = None
    ) -> Iterable[Cooccurrence]:
        """The co-occurrences within each topic's list, as many topics at a time as memory allows."""
        if (key := (words, window, reference)) in self._counts:
            return self._counts[key]
        if reference and reference not in self._references:
            self._references[reference] = self.corpus.encoder.read(reference)
        corpus = self._references[reference] if reference else self.corpus
        lists = self.locate(self.top_ids(words), corpus) if self.locate else self.top_ids(words)
        step = CELLS_AT_ONCE // lists.shape[1] ** 2
        parts = (
            count_together(lists[t : t + step], corpus, window, self.workers)
            for t in range(0, len(lists), step)
        )
        return parts if step < len(lists) else self._counts.setdefault(key, list(parts))

    def _require_probabilities(self) -> None:
        if self.ranks_only:
            raise SettingsError("this score needs Φ, and was given only lists of words")
