"""What `ARTM` tells of its hierarchy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.em.simd import Floats
    from artm_engine.models.artm import ARTM


class HierarchyMethods:
    """A base class of `ARTM`. Its other methods are about the last level. Level 1 is the top."""

    def hierarchy(self, n_words: int = 10, modality: str | None = None) -> pl.DataFrame:
        """The columns of `topics` for all levels, with `level` and `parents`, the main one first."""
        from artm_engine.models.hierarchy.tables import hierarchy_table

        return hierarchy_table(cast("ARTM", self)._fitted, n_words, modality)

    def parent_links(self) -> pl.DataFrame:
        """A row per link: `level`, `parent`, `child`, `share_of_parent` (Ψ) and `share_of_child`."""
        from artm_engine.models.hierarchy.tables import link_table

        return link_table(cast("ARTM", self)._fitted)

    def level_ids(self, level: int) -> list[int]:
        """The id of each column of `level_theta` and `level_phi`: its topics, then background ones."""
        from artm_engine.models.hierarchy.levels import level_of

        fitted = cast("ARTM", self)._fitted
        upper = level_of(fitted, level)
        return list((upper.fitted if upper else fitted).roster.ids)

    def level_theta(self, X: Any, level: int) -> Floats:
        """Θ of one level: documents × topics, each row summing to 1."""
        from artm_engine.models.hierarchy.levels import level_of

        model = cast("ARTM", self)
        upper = level_of(model._fitted, level)
        return upper.theta(model.transform(X)) if upper else model.transform(X)

    def level_phi(self, level: int) -> Floats:
        """Φ of one level: words × topics, as `phi_`."""
        from artm_engine.models.hierarchy.levels import level_of

        fitted = cast("ARTM", self)._fitted
        upper = level_of(fitted, level)
        state = (upper.fitted if upper else fitted).delivered
        return state.phi[:, : state.width].copy()
