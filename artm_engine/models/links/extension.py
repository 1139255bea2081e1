"""Links, citations, coordinates and geotags in a fit."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from artm_engine.corpus.answers import modality_named
from artm_engine.corpus.columns.base import ColumnModality
from artm_engine.corpus.columns.citations import Citations
from artm_engine.corpus.columns.geotags import Geotags
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.graphs.names import choose_separator, spelled
from artm_engine.em.workers import Workers
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.extensions import Extension
from artm_engine.models.fitted import Fitted, Scores
from artm_engine.models.links import report, sources
from artm_engine.models.links.settings import OF_LINKS, OF_PLACES
from artm_engine.regularizers.graphs.base import OnGraph, OnPhi, OnTheta
from artm_engine.regularizers.graphs.geography import Geography, GeographyPhi, Located
from artm_engine.regularizers.graphs.links import Linked
from artm_engine.text.cells import column_of, find

if TYPE_CHECKING:
    from artm_engine.em.inference import Inference
    from artm_engine.models.artm import ARTM

# What each modality weighs by default, against all the words.
CITATION_SHARE, VERTEX_SHARE, GEOTAG_SHARE = 0.25, 0.2, 0.1


class LinkExtension(Extension):
    tables_need_documents = stores_ids = True

    @cached_property
    def graphs(self) -> list[OnGraph]:
        return sources.graphs_of(self.settings)

    @cached_property
    def _modalities(self) -> dict[str, tuple[str, float]]:
        """By column: the setting that asks for it, and its share."""
        found = {self.settings.citations: ("citations", CITATION_SHARE)} if self.settings.citations else {}
        for graph in self.graphs:
            if isinstance(graph, GeographyPhi) and graph.geotags:
                found[graph.geotags] = "geotags", GEOTAG_SHARE
            elif isinstance(graph, Linked) and isinstance(graph, OnPhi):
                found[graph.vertices or "id"] = "link_vertices", VERTEX_SHARE
        return found

    def columns(self, corpus: Corpus) -> dict[str, list[ColumnModality]]:
        settings = self.settings
        if settings.geotags_file and not settings.geotags:
            raise SettingsError("geotags_file needs geotags, the column of place names")
        for names, kind, needs in (
            (OF_LINKS, Linked, "links, links_file or link_vertices"),
            (OF_PLACES, Located, "coordinates or geotags"),
        ):
            idle = [name for name in names if getattr(settings, name)]
            if idle and not any(isinstance(graph, kind) for graph in self.graphs):
                raise SettingsError(f"{idle[0]} needs {needs}")
        for setting, column in self._graph_columns:
            if setting == "coordinates" or not modality_named(corpus, column):
                column_of(corpus.documents, column, setting)
        found: dict[str, list[ColumnModality]] = {}
        for column, (setting, _) in self._modalities.items():
            separator, values = settings.link_separator, find(corpus.documents, column)
            if setting == "citations" and not separator and values is not None and values.dtype == pl.String:
                separator = choose_separator(values, spelled(corpus.documents["id"]))
            least = settings.min_citations if setting == "citations" else 1
            found.setdefault(setting, []).append(
                Geotags(column=column, separator=separator)
                if setting == "geotags"
                else Citations(column=column, separator="\0" if column == "id" else separator, least=least)
            )
        return found

    @property
    def _graph_columns(self) -> list[tuple[str, str]]:
        named: list[tuple[str, str | None]] = []
        for graph in self.graphs:
            if isinstance(graph, Linked):
                named += [("links", graph.column), ("link_vertices", graph.vertices)]
            elif isinstance(graph, Geography):
                named += [("coordinates", name) for name in graph.coordinates]
        return [(setting, column) for setting, column in named if column]

    def trained_on(self) -> list[str]:
        return list(dict.fromkeys([*(column for _, column in self._graph_columns), *self._modalities]))

    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        for graph in self.graphs:
            if isinstance(graph, Linked) and (not graph.file or graph.file.is_file()):
                report.require_links(graph, corpus)
        graphs = [own for each in self.graphs if (own := sources.measured(each, corpus))]
        others = [each for each in asked.get("regularizers", ()) if not sources.is_graph(each)]
        asked["regularizers"] = others + graphs

    def weights(self, corpus: Corpus) -> dict[str, float]:
        counts, modalities = corpus.word_counts, corpus.vocabulary.modalities
        sizes = {name: float(counts[words].sum()) for name, words in modalities.items()}
        # Where few documents have a token, one token must not outweigh its document.
        return {
            name: max(
                1.0, float(round(share * sizes[corpus.vocabulary.main] / max(sizes[name], len(corpus))))
            )
            for column, (_, share) in self._modalities.items()
            if (name := modality_named(corpus, column))
        }

    def hidden(self, corpus: Corpus) -> list[str]:
        """A new document's id may be an old one's by chance, and links should not count twice."""
        linked = (each for each in self.graphs if isinstance(each, Linked))
        drawn = (each.column for each in linked if "theta" in each.hooks())
        twice = {"id", *(column.casefold() for column in drawn if column)}
        names = (modality_named(corpus, column) for column in self._modalities if column.casefold() in twice)
        return list(filter(None, names))

    def start(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        for graph in self.graphs:
            if isinstance(graph, Linked | GeographyPhi) and graph.file and not graph.file.is_file():
                setting = "links_file" if isinstance(graph, Linked) else "geotags_file"
                raise InputError(f"{setting}: there is no file {graph.file}")

    def conclude(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> None:
        graphs = sources.used_graphs(fitted)
        for graph in graphs:
            if isinstance(graph, OnPhi):
                fitted.state.learned.update(graph.kept(fitted.state, corpus))
        remarks = (remark for graph in graphs for remark in report.remarks(graph, fitted.state, corpus))
        fitted.progress.facts["links"] = list(dict.fromkeys(remarks))

    def updated(self, fitted: Fitted, earlier: Fitted, corpus: Corpus, workers: Workers) -> None:
        self.conclude(fitted, corpus, workers)
        files = (each.file for each in sources.used_graphs(fitted) if isinstance(each, Linked) and each.file)
        fitted.progress.facts["links"] += [
            f"Used the stored links, as {file.name} is no longer there."
            for file in files
            if not file.is_file()
        ]

    def scores(self, fitted: Fitted, corpus: Corpus, workers: Workers) -> Scores:
        from artm_engine.models.links.scores import neighbour_auc, theta_from_words

        if not (graphs := [each for each in sources.used_graphs(fitted) if isinstance(each, OnTheta)]):
            return {}
        unseen = [name for column in self.trained_on() if (name := modality_named(corpus, column))]
        theta = theta_from_words(fitted, corpus, unseen, workers)
        return {
            "link_auc" if isinstance(graph, Linked) else "place_auc": auc
            for graph in graphs[::-1]
            if (auc := neighbour_auc(graph, fitted, corpus, theta)) is not None
        }

    def notes(self, fitted: Fitted) -> list[str]:
        return list(fitted.progress.facts.get("links", []))

    def tables(self, model: ARTM, corpus: Corpus, inference: Inference) -> dict[str, pl.DataFrame]:
        from artm_engine.models.links.influence import Influence
        from artm_engine.models.links.places import Places

        tables: dict[str, pl.DataFrame] = {}
        if influence := Influence.of(model, corpus, inference.theta):
            tables |= {"influence.csv": influence.by_topic(), "links.csv": influence.by_link()}
        if places := Places.of(model, corpus, inference.theta, inference.empty):
            tables["places.csv"] = places.by_place()
            tables |= {"topic-areas.csv": places.areas()} if places.mapped.any() else {}
        return tables

    def search_space(self, corpus: Corpus) -> dict[str, Any]:
        if any(map(sources.is_graph, self.settings.regularizers or ())):
            return {}
        return {
            "link_strength" if isinstance(graph, Linked) else "place_strength": {
                "low": sources.STRENGTHS[graph.kind] / 5,
                "high": sources.STRENGTHS[graph.kind] * 1.5,
                "log": True,
            }
            for graph in self.graphs
            if sources.measured(graph, corpus)
        }
