"""What to search for, declared once for Python, the command line and the JSON API."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, StrictInt, StrictStr

from artm_engine.schema import Settings

MAX_QUERY_CHARACTERS = 200_000
MAX_RESULTS = 1000
MAX_LISTED = 1000


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _listed(value: Any) -> Any:
    if isinstance(value, str | int | np.generic):
        value = [value]
    return list(map(_plain, value)) if isinstance(value, list | tuple | np.ndarray) else value


Documents = Annotated[list[StrictStr | StrictInt], Field(max_length=MAX_LISTED), BeforeValidator(_listed)]
Topics = Annotated[list[int], Field(max_length=MAX_LISTED), BeforeValidator(_listed)]


class Query(Settings):
    """A document is named by its id, a string, or by its row, an integer."""

    query: StrictStr = ""
    """A few words, or a page of text."""
    like: Documents = Field(default_factory=list)
    """Documents to find others like. They are left out of the results."""
    relevant: Documents = Field(default_factory=list)
    """Results that were what you wanted."""
    irrelevant: Documents = Field(default_factory=list)
    """Results that were not. They are left out, and those on their topics fall."""
    filters: dict[str, Any] = Field(default_factory=dict, max_length=100)
    """For each column: a value, a list of values, or a range as {"min": ..., "max": ...}."""
    topics: Topics = Field(default_factory=list)
    """Keep to the documents that give one of these topics a tenth of their subjects."""
    limit: Annotated[int, Field(ge=1, le=MAX_RESULTS)] = 10
    """The most results to give."""
    ranking: Literal["both", "topics", "words"] = "both"
    """Rank by words and topics, by topics alone, or by plain BM25."""
