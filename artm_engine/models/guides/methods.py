"""The methods of a model with guides."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from artm_engine.errors import SettingsError

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.models.artm import ARTM


class GuideMethods:
    """A base class of `ARTM`."""

    def guided_topics(self) -> pl.DataFrame:
        """A row per guided topic: `guide`, its `seeds`, then `id`, `name`, `words` and `share`."""
        import polars as pl

        from artm_engine.models.guides.extension import guided_topics
        from artm_engine.regularizers.guidance import SEEDS

        model = cast("ARTM", self)
        if not (guided := guided_topics(model._fitted)):
            raise SettingsError("this model has no guides")
        seeds, labels = model.fitted_.state.learned[SEEDS].values, model.encoder_.vocabulary.labels
        rows = [
            (guide.name, [labels[w] for w in own.nonzero()[0]], topic)
            for (guide, topics), own in zip(guided, seeds.T, strict=True)
            for topic in topics
        ]
        table = pl.DataFrame(
            rows, {"guide": pl.String, "seeds": pl.List(pl.String), "id": pl.Int64}, orient="row"
        )
        return table.join(
            model.topics().select("id", "name", "words", "share"), on="id", maintain_order="left"
        )
