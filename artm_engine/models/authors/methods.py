"""What a model with `authors` can tell."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from artm_engine.errors import SettingsError

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.models.artm import ARTM


class AuthorMethods:
    """A base class of `ARTM`."""

    def author_topics(self) -> pl.DataFrame:
        """Ψ: `author`, `documents`, `tokens` and a column per topic, the most prolific authors first."""
        from artm_engine.models.authors import tables

        return tables.author_topics(cast("ARTM", self))

    def document_authors(self, X: Any) -> pl.DataFrame:
        """Π: `id`, `author` and `share`, for each author of each document whom the model knows."""
        from artm_engine.models.authors import tables

        model = cast("ARTM", self)
        return tables.document_authors(model, model._encoded(X))

    def likely_authors(self, X: Any, n: int = 5) -> pl.DataFrame:
        """`id`, `rank`, `author` and `probability` of each text's `n` likeliest authors, by its words."""
        from artm_engine.models.authors import tables

        if not isinstance(n, int) or n < 1:
            raise SettingsError(f"n={n!r}: ask for at least 1 author")
        model = cast("ARTM", self)
        return tables.likely_authors(model, model._encoded(X), n)
