"""The options of a model that is trained for its word vectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from artm_engine.models.declaration import Declaration

NEIGHBOURS_FILE, SIMILARITY = "neighbours.csv", "word_similarity"
ZEROS = 0.9


@dataclass(kw_only=True, repr=False, eq=False)
class VectorSettings:
    for_vectors: Annotated[
        bool, Field(description="Train for word vectors: many topics, learned from the words' neighbours.")
    ] = False
    similar_words: Annotated[
        Path | None,
        Field(description="A table of word, word and rating, to score the vectors by as word_similarity."),
    ] = None


DECLARATION = Declaration(
    "vectors",
    lambda settings: settings.for_vectors or settings.similar_words,
    files=(NEIGHBOURS_FILE,),
    fixed=("similar_words",),
)
