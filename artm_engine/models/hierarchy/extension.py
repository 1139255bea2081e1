"""A model as the last level of a hierarchy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from artm_engine.errors import SettingsError
from artm_engine.models.extensions import Extension
from artm_engine.models.hierarchy.levels import upper_levels
from artm_engine.models.hierarchy.settings import FILES
from artm_engine.regularizers.hierarchy import ParentTopics
from artm_engine.scores.summary import measure_state

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.corpus import Corpus
    from artm_engine.em.inference import Inference
    from artm_engine.em.workers import Workers
    from artm_engine.models.artm import ARTM
    from artm_engine.models.fitted import Fitted, Scores

WEIGHT = 0.3


class Hierarchy(Extension):
    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        settings = self.settings
        if not settings.levels:
            raise SettingsError(
                "single_parent, parent_weight, parent_sparsity and parent_topics need levels, as in 5,20"
            )
        if asked["algorithm"] == "gibbs":
            raise SettingsError("levels cannot go with algorithm='gibbs', which takes no pseudo-documents")
        # Links to topics that are still noise would be cut at random.
        asked.setdefault("init", "clusters")

    def regularizers(self, corpus: Corpus) -> list[Any]:
        settings = self.settings
        tau, sparsity = settings.parent_weight or WEIGHT, settings.parent_sparsity or 0
        return [ParentTopics(tau=tau, sparsity=sparsity, single_parent=settings.single_parent)]

    def start(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        from artm_engine.models.hierarchy.upper import train_upper_levels

        train_upper_levels(fitted, corpus, workers)

    def conclude(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        fitted.progress.scores = fitted.progress.scores | self.scores(fitted, corpus, workers)

    def scores(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
        levels = upper_levels(fitted)
        each = ((level.number, measure_state(level.fitted.delivered, corpus).overall) for level in levels)
        scores = {f"level{number}_npmi": own["npmi"] for number, own in each if "npmi" in own}
        n_parents = np.concatenate([np.count_nonzero(level.links, axis=0) for level in levels])
        return scores | {"parents_per_topic": float(n_parents.mean())}

    def updated(self, fitted: Fitted, earlier: Fitted, corpus: Corpus, workers: Workers) -> None:
        from artm_engine.models.hierarchy.succession import follow_update

        follow_update(fitted, earlier)

    def notes(self, fitted: Fitted) -> list[str]:
        return [
            f"Level {level.number} keeps {len(level.ids)} of its {len(ids)} topics; "
            "the others were removed by topic selection, or have no subtopic left."
            for level, ids in zip(upper_levels(fitted), fitted.roster.upper, strict=True)
            if len(level.ids) < len(ids)
        ]

    def document_columns(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.Series]:
        from artm_engine.models.hierarchy.tables import top_topics

        return top_topics(model.fitted_, inference)

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        from artm_engine.models.hierarchy import tables

        theta, phi = tables.theta_table(model.fitted_, corpus, inference), tables.phi_table(model)
        return dict(zip(FILES, (model.hierarchy(), model.parent_links(), theta, phi), strict=True))

    def search_space(self, corpus: Corpus) -> dict[str, Any]:
        return {"parent_weight": {"choices": [None, 0.1, 1]}}
