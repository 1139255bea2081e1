"""The options of the explorer and the search index."""

from typing import Self

from pydantic import model_validator

from artm_engine.schema import Settings


class ExploreSettings(Settings):
    """What a run writes for reading the collection."""

    excerpts: bool = True
    """Keep the documents' text in index/ and excerpts of it in explorer.html."""
    index: bool = True
    """Write the search index beside the model."""
    with_text: bool = False
    """Put each document's text in documents.csv, beside its topics."""

    @model_validator(mode="after")
    def _no_text_without_excerpts(self) -> Self:
        if self.with_text and not self.excerpts:
            raise ValueError("with_text writes the text that excerpts: false leaves out; choose one")
        return self
