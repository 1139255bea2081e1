"""Names that last through updates and refits, which is what lets people follow a topic over time."""

from dataclasses import replace

from artm_engine.models.fitted import Fitted
from artm_engine.models.names.naming import with_kept_names


def with_steady_names(fitted: Fitted) -> tuple[Fitted, list[int]]:
    """Also gives the topics whose words have moved on from their names, which would otherwise lapse."""
    earlier, roster = fitted.roster.kept_names, with_kept_names(fitted).roster
    moved = {
        topic: replace(name, text=earlier[topic].text)
        for topic, name in roster.kept_names.items()
        if topic in earlier and earlier[topic].text != name.text
    }
    return replace(fitted, roster=replace(roster, kept_names=roster.kept_names | moved)), list(moved)
