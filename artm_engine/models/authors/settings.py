"""The options of the author-topic model."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from artm_engine.models.declaration import Declaration, uses

KINDS = "author_topics", "smooth_psi", "sparse_psi", "decorrelate_psi", "smooth_pi", "sparse_pi"


@dataclass(kw_only=True, repr=False, eq=False)
class AuthorSettings:
    authors: Annotated[
        str | None,
        Field(min_length=1, description="Column of each document's authors or tags, whose topics it mixes."),
    ] = None
    author_separator: Annotated[
        str | None,
        Field(min_length=1, description="What stands between two authors in a cell; by default ; or |."),
    ] = None
    author_strength: Annotated[
        Annotated[float, Field(gt=0, le=1e9)] | None,
        Field(description="Tokens that the authors' topics count for in a document's own topics."),
    ] = None
    exact_authors: Annotated[
        bool | None,
        Field(
            description="In training, give a document only its authors' topics; "
            "by default, unless there are fewer authors than topics."
        ),
    ] = None


def _asked(settings: Any) -> bool:
    own = any(hasattr(each, "psi") or hasattr(each, "pi") for each in settings.regularizers or ())
    options = settings.authors, settings.author_separator, settings.author_strength, settings.exact_authors
    return own or uses(settings, *KINDS) or any(each is not None for each in options)


DECLARATION = Declaration(
    "authors",
    _asked,
    files=("authors.csv", "author-topics.parquet", "document-authors.csv"),
    fixed=("authors", "author_separator"),
)
