"""The options of the explorer and the search index."""

from artm_engine.schema import Settings


class ExploreSettings(Settings):
    """What a run writes for reading the collection."""

    excerpts: bool = True
    """Keep the documents' text in index/ and excerpts of it in explorer.html."""
    index: bool = True
    """Write the search index beside the model."""
