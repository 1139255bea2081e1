"""The upper levels of a hierarchy, as search uses them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.search.kernels import Floats
from artm_engine.explore.search.reasons import NOTABLE, TOPICS_SHOWN, Topics
from artm_engine.explore.search.results import Answer, TopicShare
from artm_engine.models.fitted import Fitted
from artm_engine.models.hierarchy.levels import Level, upper_levels
from artm_engine.models.names.naming import topic_names


@dataclass(frozen=True)
class Branches:
    """From the top down. For a flat model there are none, and nothing changes."""

    levels: list[Level]
    topics: list[Topics]
    leaves: Topics

    @classmethod
    def of(cls, fitted: Fitted, leaves: Topics) -> "Branches":
        def described(level: Level) -> Topics:
            flat = level.fitted
            visible = level.descent @ leaves.visible > 0
            return Topics(flat.roster.ids, topic_names(flat), flat.state.shares, visible)

        levels = upper_levels(fitted)
        return cls(levels, list(map(described, levels)), leaves)

    def descendants(self, topic: int) -> NDArray[np.float64] | None:
        """p(t|s) for each column of the model, if this is the id of an upper topic."""
        for level in self.levels:
            if topic in level.ids:
                return np.asarray(level.descent[[level.ids.index(topic)]].toarray()[0])
        return None

    def placed(self, answer: Answer, profile: Floats) -> Answer:
        """With the upper topics that the query is about, and those that lead to each group."""
        if not self.levels:
            return answer
        aims = (level.descent @ np.maximum(profile, 0) ** 2 for level in self.levels)
        broader = [
            topic
            for aim, topics in zip(aims, self.topics, strict=True)
            for topic in topics.leading(aim * (aim >= 2 * NOTABLE), aim, TOPICS_SHOWN)
        ]
        groups = [g if g.topic is None else replace(g, path=self._path(g.topic)) for g in answer.groups]
        return replace(answer, broader=broader, groups=groups)

    def _path(self, topic: int) -> list[TopicShare]:
        column, path = self.leaves.ids.index(topic), list[TopicShare]()
        for level, topics in zip(self.levels[::-1], self.topics[::-1], strict=True):
            shares = level.links[:, column]
            column = int(shares.argmax())
            path.insert(
                0, TopicShare(topics.ids[column], topics.names[column], round(float(shares.max()), 4))
            )
        return path
