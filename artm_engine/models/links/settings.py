"""The options for links between documents, and for their places."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from artm_engine.models.declaration import Declaration, uses

KINDS = "links", "net_plsa", "itopic", "net_plsa_phi", "itopic_phi", "geography", "geography_phi"
SOURCES = "links", "links_file", "link_vertices", "citations", "coordinates", "geotags"
OF_LINKS, OF_PLACES = ("link_model", "link_strength"), ("place_radius", "place_strength")


def _as_text(columns: Any) -> Any:
    return ",".join(map(str, columns)) if isinstance(columns, list | tuple) else columns


@dataclass(kw_only=True, repr=False, eq=False)
class LinkSettings:
    links: Annotated[
        str | None,
        Field(description="Column with the ids that each document links to. Linked documents share topics."),
    ] = None
    links_file: Annotated[
        Path | None,
        Field(description="File of links, with the columns source, target and optionally weight."),
    ] = None
    link_vertices: Annotated[
        str | None,
        Field(
            description="Column of groups, such as authors, that the links join in place of documents. "
            "With no links given, groups that share a document are linked."
        ),
    ] = None
    link_separator: Annotated[
        str | None,
        Field(
            min_length=1,
            description="What separates the links, citations, groups or geotags in a cell; found by default.",
        ),
    ] = None
    link_model: Annotated[
        Literal["links", "net_plsa", "itopic", "net_plsa_phi", "itopic_phi"] | None,
        Field(
            description="The regularizer that links act through; links by default, or net_plsa for groups."
        ),
    ] = None
    link_strength: Annotated[
        float | None, Field(ge=0, le=100, description="How much a document's links count beside its words.")
    ] = None
    citations: Annotated[
        str | None,
        Field(description="Column of cited documents to learn as a modality, for their influence on topics."),
    ] = None
    min_citations: Annotated[
        int, Field(ge=1, description="Documents that must cite one for it to be in the citation modality.")
    ] = 2
    coordinates: Annotated[
        str | None,
        BeforeValidator(_as_text),
        Field(
            description="Columns of latitude and longitude, as lat,lon, or one column of such pairs. "
            "Documents from nearby places share topics."
        ),
    ] = None
    geotags: Annotated[str | None, Field(description="Column of place names to learn as a modality.")] = None
    geotags_file: Annotated[
        Path | None,
        Field(description="File with the columns name, lat and lon, so that nearby geotags share topics."),
    ] = None
    place_radius: Annotated[
        float | None,
        Field(
            gt=0, description="Kilometres within which places are near; chosen from the points by default."
        ),
    ] = None
    place_strength: Annotated[
        float | None, Field(ge=0, le=100, description="How much nearby places count beside the words.")
    ] = None


DECLARATION = Declaration(
    "links",
    lambda settings: (
        any(getattr(settings, name) for name in (*SOURCES, *OF_LINKS, *OF_PLACES, "geotags_file"))
        or uses(settings, *KINDS)
    ),
    files=("influence.csv", "links.csv", "places.csv", "topic-areas.csv"),
    fixed=(*SOURCES, "geotags_file", "link_separator", "min_citations"),
)
