"""Guided topics in a fit."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from artm_engine.errors import SettingsError
from artm_engine.models.declaration import of_kind
from artm_engine.models.extensions import Extension
from artm_engine.models.guides.matching import example_rows, match_guide
from artm_engine.models.guides.settings import Guide
from artm_engine.models.settings import USUAL_TOPICS, ModelSettings
from artm_engine.regularizers.guidance import MEMBERS, GuideTopics, Lists

if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.corpus import Corpus
    from artm_engine.em.inference import Inference
    from artm_engine.em.workers import Workers
    from artm_engine.models.artm import ARTM
    from artm_engine.models.fitted import Fitted

FILE_NOTES = "guide_file_notes"
MUCH_COVERED = 1 / 3


class Guiding(Extension):
    @cached_property
    def _sheet(self) -> tuple[list[Guide], list[str]]:
        """The file's guides, and the notes on reading it."""
        if not self.settings.guide_file:
            return [], []
        from artm_engine.models.guides.sheet import read_guides

        notes: list[str] = []
        return read_guides(self.settings.guide_file, notes), notes

    @cached_property
    def _guides(self) -> list[Guide]:
        guides = [*(self.settings.guides or ()), *self._sheet[0]]
        if twice := [name for name, n in Counter(guide.name for guide in guides).items() if n > 1]:
            raise SettingsError(f"two guides are called {min(twice)!r}")
        return guides

    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        settings, earlier = self.settings, self.earlier
        if settings.labeled_lda:
            raise SettingsError("guides cannot go with labeled_lda, which gives every topic to a label")
        if earlier:
            if (settings.guides, settings.guide_file) != (earlier.guides, earlier.guide_file):
                raise SettingsError("guides cannot change when a fit is resumed; fit again instead")
        elif (guided := self.fewest_topics()) > asked["n_topics"]:
            raise SettingsError(f"the guides ask for {guided} topics, and n_topics is {asked['n_topics']}")

    def usual_topics(self, corpus: Corpus) -> int:
        """The documents that no guide asks for need topics too. Any more would divide the guided subjects."""
        from artm_engine.models.guides.start import coverage

        guided = self.fewest_topics()
        spare = max(USUAL_TOPICS - guided, USUAL_TOPICS // 2)
        covered = coverage([match_guide(own, corpus) for own in self._guides], corpus)
        return guided + (spare if covered < MUCH_COVERED else max(1, math.ceil(spare * (1 - covered) ** 2)))

    def regularizers(self, corpus: Corpus) -> list[Any]:
        lists = lists_of(self.earlier) if self.earlier else [match_guide(own, corpus) for own in self._guides]
        return [
            GuideTopics(tau=self.settings.guide_strength, form=self.settings.guide_form, lists=tuple(lists))
        ]

    def makes_start(self) -> bool:
        return True

    def start(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        from artm_engine.models.guides.start import start_guided

        settings, guides = fitted.settings, lists_of(fitted.settings)
        start_guided(fitted.state, guides, corpus, settings.init, settings.random_state, workers)
        names = {own[0]: guide.name for guide, own in guided_topics(fitted) if len(own) == 1}
        fitted.roster = replace(fitted.roster, names=fitted.roster.names | names)
        fitted.progress.facts[FILE_NOTES] = self._sheet[1]

    def notes(self, fitted: Fitted) -> list[str]:
        own = [note for guide in lists_of(fitted.settings) for note in guide.notes]
        return [*fitted.progress.facts.get(FILE_NOTES, ()), *own]

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        return {"guides.csv": model.guided_topics()}

    def never_held_out(self, corpus: Corpus) -> list[int]:
        return example_rows(self._guides, corpus)

    def fewest_topics(self) -> int:
        return sum(guide.topics for guide in self._guides)


def lists_of(settings: ModelSettings) -> tuple[Lists, ...]:
    own = of_kind(settings, GuideTopics.kind)
    return GuideTopics.build(own[0]).lists if own else ()


def guided_topics(fitted: Fitted) -> list[tuple[Lists, list[int]]]:
    """Each guide with the ids of its topics."""
    if not (guides := lists_of(fitted.settings)):
        return []
    members, ids = fitted.state.learned[MEMBERS].values, np.array(fitted.roster.ids)
    return [(guide, ids[own > 0].tolist()) for guide, own in zip(guides, members, strict=True)]
