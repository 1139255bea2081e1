"""The options of the explorer and the search index."""

from artm_engine.schema import Settings


class ExploreSettings(Settings):
    """What a run writes for reading the collection."""
