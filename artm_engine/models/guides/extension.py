"""Guided topics in a fit."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from artm_engine.errors import SettingsError
from artm_engine.models.extensions import Extension
from artm_engine.models.guides.matching import match_guide
from artm_engine.models.guides.settings import Guide
from artm_engine.models.settings import USUAL_TOPICS
from artm_engine.regularizers.guidance import MEMBERS, GuideTopics, Lists

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.corpus import Corpus
    from artm_engine.em.inference import Inference
    from artm_engine.em.workers import Workers
    from artm_engine.models.artm import ARTM
    from artm_engine.models.fitted import Fitted


class Guiding(Extension):
    @cached_property
    def _guides(self) -> list[Guide]:
        guides = list(self.settings.guides or ())
        if self.settings.guide_file:
            from artm_engine.models.guides.sheet import read_guides

            guides += read_guides(self.settings.guide_file)
        names = [guide.name for guide in guides]
        if twice := {name for name in names if names.count(name) > 1}:
            raise SettingsError(f"two guides are called {min(twice)!r}")
        return guides

    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        guided = self.fewest_topics()
        # The documents that no guide asks for need topics too.
        n_topics = asked.setdefault("n_topics", max(USUAL_TOPICS, guided + USUAL_TOPICS // 2))
        if n_topics < guided:
            raise SettingsError(f"the guides ask for {guided} topics, and n_topics is {n_topics}")

    def regularizers(self, corpus: Corpus) -> list[Any]:
        lists = tuple(match_guide(guide, corpus) for guide in self._guides)
        return [GuideTopics(tau=self.settings.guide_strength, form=self.settings.guide_form, lists=lists)]

    def makes_start(self) -> bool:
        return True

    def start(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        from artm_engine.models.guides.start import start_guided

        settings, guides = fitted.settings, lists_of(fitted)
        start_guided(fitted.state, guides, corpus, settings.init, settings.random_state, workers)
        names = {own[0]: guide.name for guide, own in guided_topics(fitted) if len(own) == 1}
        fitted.roster = replace(fitted.roster, names=fitted.roster.names | names)

    def notes(self, fitted: Fitted) -> list[str]:
        return [note for guide in lists_of(fitted) for note in guide.notes]

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        return {"guides.csv": model.guided_topics()}

    def fewest_topics(self) -> int:
        return sum(guide.topics for guide in self._guides)


def lists_of(fitted: Fitted) -> tuple[Lists, ...]:
    """A loaded model's regularizers are descriptions."""
    for each in fitted.settings.regularizers:
        if isinstance(each, dict) and each["kind"] == GuideTopics.kind:
            return GuideTopics.build(each).lists
        if isinstance(each, GuideTopics):
            return each.lists
    return ()


def guided_topics(fitted: Fitted) -> list[tuple[Lists, list[int]]]:
    """Each guide with the ids of its topics."""
    if not (guides := lists_of(fitted)):
        return []
    members, ids = fitted.state.learned[MEMBERS].values, np.array(fitted.roster.ids)
    return [(guide, ids[own > 0].tolist()) for guide, own in zip(guides, members, strict=True)]
