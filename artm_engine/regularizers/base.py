"""The class that every regularizer extends, built-in or not."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.simd import Floats
from artm_engine.errors import SettingsError
from artm_engine.registry import Registered
from artm_engine.regularizers.trajectory import Trajectory

Topics = Literal["all", "subject", "background"] | Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]


class Regularizer(Trajectory, Registered):
    """Subclass it, declare any options as fields, and define one or more hooks (see `em.hooks`).

    The class's name in snake case is its `kind`, by which experiment files and saved models refer to it.
    """

    kinds: ClassVar[dict[str, type["Regularizer"]]] = {}
    hook_names = "phi", "theta", "assignments", "learn", "pseudo_documents", "e_step"
    example = "{kind: decorrelate, tau: 0.02}"
    search_range: ClassVar[tuple[float, float] | None] = None
    """The values of τ that a sweep tries by default; with none, it tries this one only when asked."""
    needs_order: ClassVar[bool] = False
    """Whether it reads the order of the words, and so is left out where only bags are at hand."""
    runs_on_gpu: ClassVar[bool] = False
    """Whether its hooks read no matrix, and give the same terms for every document. Not inherited."""

    relative: bool = True
    """Whether τ is the addend's size as a share of the counts that it is added to, or a plain factor."""
    topics: Topics = "all"
    """The topics that it acts on: a group, or their ids."""
    modalities: tuple[str, ...] | None = None
    """The modalities that a Φ hook acts on; all by default."""
    _columns: list[int] | None = None

    @property
    def name(self) -> str:
        return self.kind

    def among(self, ids: Sequence[int]) -> Self:
        """The same regularizer, for a model whose columns have these ids."""
        if isinstance(self.topics, str):
            return self
        if unknown := set(self.topics) - set(ids):
            why = f"but the last is {max(ids)}" if max(unknown) > max(ids) else "which has retired"
            raise SettingsError(f"{self.name} names topic {max(unknown)}, {why}")
        bound = self.model_copy()
        bound._columns = [ids.index(topic) for topic in self.topics]
        return bound

    def topic_mask(self, n_topics: int, n_background: int) -> Floats:
        mask = np.zeros(n_topics + n_background, np.float32)
        groups = {"all": slice(None), "subject": slice(n_topics), "background": slice(n_topics, None)}
        if isinstance(self.topics, str):
            mask[groups[self.topics]] = 1
        elif self._columns:
            mask[self._columns] = 1
        elif max(self.topics) < len(mask):
            mask[list(self.topics)] = 1
        else:
            raise SettingsError(
                f"{self.name} names topic {max(self.topics)}, but the last is {len(mask) - 1}"
            )
        if not mask.any():
            raise SettingsError(f"{self.name} acts on background topics, but n_background is 0")
        return mask

    def check(self, corpus: Corpus) -> None:
        """Raise a `SettingsError` if an option names something that the training corpus lacks."""
        corpus_has = corpus.vocabulary.modalities
        if self.modalities and "phi" not in self.hooks():
            raise SettingsError(f"{self.name} does not act on Φ, so it takes no modalities")
        for name in self.modalities or ():
            if name not in corpus_has:
                raise SettingsError(
                    f"{self.name} names the modality {name!r}; there are: {', '.join(corpus_has)}"
                )
