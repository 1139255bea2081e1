"""Places: the quadratic objective with w = exp(−r²/radius²), over each point's nearest others."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.learned import Learned
from artm_engine.em.state import State
from artm_engine.regularizers.graphs.base import OnGraph, OnPhi, OnTheta
from artm_engine.regularizers.graphs.links import Quadratic
from artm_engine.regularizers.graphs.neighbours import Neighbours, packed, unpacked

# Every fit imports this module, and most need neither polars nor a search tree.
if TYPE_CHECKING:
    import polars as pl

    from artm_engine.corpus.graphs.network import Records
    from artm_engine.corpus.graphs.sphere import Points


class Located(Quadratic, OnGraph):
    """One that names no places of its own gets the model's."""

    radius: Annotated[float, Field(gt=0)] | None = None
    """In kilometres along the Earth's surface. A fit chooses it if it is not given."""
    nearest: Annotated[int, Field(ge=1, le=1000)] = 10
    """How many distinct points are a point's neighbours."""

    def around(self, points: Points) -> Neighbours:
        from artm_engine.corpus.graphs.sphere import distinct, nearness

        unique, at = distinct(points)
        return Neighbours(nearness(unique, self.radius or 1, self.nearest), points=at)


class Geography(Located, OnTheta):
    """R = −½ Σ_{c<d} w_cd Σ_t (θ_td − θ_tc)². Documents at one point are summed, never paired."""

    coordinates: Annotated[tuple[str, ...], Field(max_length=2)] = ()

    @property
    def slot(self) -> str:
        return f"{self.kind} {' '.join(self.coordinates)}"

    def gather(self, corpus: Corpus, earlier: Records | None, training: bool) -> Records:
        from artm_engine.corpus.graphs.network import Records, joined, keyed

        lat, lon = self.points(corpus).T
        return Records(joined(keyed(corpus).with_columns(lat=lat, lon=lon).fill_nan(None), earlier))

    def neighbours(self, records: Records) -> Neighbours:
        return self.around(records.documents.select("lat", "lon").to_numpy())

    def points(self, corpus: Corpus) -> Points:
        from artm_engine.corpus.graphs.sphere import read_points

        return read_points(corpus.documents, self.coordinates)


class GeographyPhi(Located, OnPhi):
    """R = −½ Σ_{g<h} w_gh Σ_t (p(t|g) − p(t|h))², over the geotags that have coordinates."""

    geotags: str | None = None
    file: Path | None = None

    @property
    def slot(self) -> str:
        return f"{self.kind} {self.geotags}"

    def modality(self, corpus: Corpus) -> str | None:
        from artm_engine.corpus.answers import modality_named

        return modality_named(corpus, self.geotags)

    def among_tokens(self, state: State, corpus: Corpus, modality: str) -> Neighbours:
        from artm_engine.corpus.columns.geotags import locate
        from artm_engine.corpus.graphs.names import tokens_of

        return self.around(locate(tokens_of(corpus, modality), self.gazetteer(state)))

    def kept(self, state: State, corpus: Corpus) -> dict[str, Learned]:
        return {} if (places := self.gazetteer(state)) is None else {self.slot: packed(places)}

    def gazetteer(self, state: State | None, read_file: bool = True) -> pl.DataFrame | None:
        from artm_engine.corpus.graphs.sphere import read_gazetteer

        if read_file and self.file and self.file.is_file():
            return read_gazetteer(self.file)
        return None if state is None else unpacked(state, self.slot)
