"""Word vectors from any fitted model."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, cast

from artm_engine.models.vectors.settings import ZEROS

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM
    from artm_engine.models.vectors.space import WordVectors


class VectorMethods:
    """A base class of `ARTM`."""

    def word_vectors(self, modality: str | None = None, *, zeros: float = ZEROS) -> WordVectors:
        """A modality's tokens as vectors over the topics, with at least this share of zeros in each."""
        from artm_engine.models.vectors.space import WordVectors

        return WordVectors(cast("ARTM", self)._fitted, modality, zeros)

    def word_similarity(self, pairs: str | Path, *, zeros: float = ZEROS) -> float:
        """Spearman's correlation of the vectors' cosines with a table of word, word and rating."""
        from artm_engine.models.vectors.similarity import read_ratings, word_similarity

        fitted = cast("ARTM", self)._fitted
        return word_similarity(fitted, read_ratings(Path(pairs), fitted.encoder), zeros)
