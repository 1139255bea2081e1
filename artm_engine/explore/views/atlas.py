"""Everything that the page and the plots show. Each part is computed when first asked for."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine.explore.collection import Collection
from artm_engine.explore.settings import ExploreSettings
from artm_engine.explore.views import geometry, topic_map
from artm_engine.explore.views.columns import Grouping, clipped, groupings
from artm_engine.explore.views.documents import Fetched, views_of
from artm_engine.explore.views.numbers import short
from artm_engine.explore.views.phrases import NAME, find_phrases
from artm_engine.explore.views.shown import Shown
from artm_engine.explore.views.survey import Survey
from artm_engine.explore.views.topics import describe, neighbours
from artm_engine.explore.views.words import Lexis, modalities
from artm_engine.models.timeline.clock import Clock

# These keep the page's size bounded, however large the collection is.
MOST_DOCUMENTS, BEST_DOCUMENTS, SMALL_COLLECTION = 2000, 12, 300
EXCERPT_BYTES, LONGEST_EXCERPT = 6_000_000, 5000
COMMON_WORDS = 10_000
MOST_MAPPED = 400
SAMPLE_DOCUMENTS, SAMPLE_TOKENS, TOKENS_A_TOPIC = 20_000, 500_000, 10_000

View = dict[str, Any]


class Atlas:
    def __init__(self, collection: Collection, settings: ExploreSettings | None = None) -> None:
        self.collection, self.settings = collection, settings or ExploreSettings()
        self.model, self.shown = collection.model, Shown.of(collection.model)
        self._modalities = modalities(collection)

    @cached_property
    def topics(self) -> list[View]:
        """The spectrum, then the background and dead topics. `place` is the one in `shown`."""
        topics = describe(self.model, self.shown)
        living = [t for t in topics if not (t["background"] or t["dead"])]
        ordered = [living[i] for i in geometry.spectrum(geometry.contrast(self._likeness_of(living)))]
        for i, topic in enumerate(ordered):
            topic["hue"] = round(265 - 300 * i / max(len(ordered) - 1, 2)) % 360
        return ordered + sorted((t for t in topics if "hue" not in t), key=lambda t: t["dead"])

    @cached_property
    def mapped(self) -> list[View]:
        """The topics on the map: the largest of the spectrum."""
        return sorted((t for t in self.topics if "hue" in t), key=lambda t: -t["share"])[:MOST_MAPPED]

    def map(self, width: int) -> View:
        """Marks in the order of `mapped`, and `links` between them by place."""
        shares, names = np.array([t["share"] for t in self.mapped]), [t["name"] for t in self.mapped]
        view = topic_map.lay_out(self._points, shares, names, width)
        # Two topics that are unlike all the rest have a high cosine, even with no word in common.
        alike = self._likeness_of(self.mapped)
        typical = np.median(alike) if alike.size else 0
        links = topic_map.links(geometry.contrast(alike) * (alike >= typical), view["marks"])
        return view | {"ids": [t["id"] for t in self.mapped], "links": links}

    @cached_property
    def relations(self) -> dict[int, View]:
        """By id: a topic's `mean` share of a document, how many it `leads`, its `best`, and neighbours."""
        survey, (columns, ids) = self._survey, (self.shown.columns, self.shown.ids)
        most = int(np.clip(MOST_DOCUMENTS // max(1, len(ids)), 1, BEST_DOCUMENTS))
        similar = neighbours(self._likeness, ids)
        together = neighbours(survey.correlations()[np.ix_(columns, columns)], ids)
        means, dead = short(survey.means), {t["id"] for t in self.topics if t["dead"]}
        return {
            topic: {
                "mean": means[column],
                "leads": int(survey.leads[column]),
                "best": [] if topic in dead else survey.best(column, most),
                "similar": similar[place],
                "together": together[place],
            }
            for place, (column, topic) in enumerate(zip(columns.tolist(), ids.tolist(), strict=True))
        }

    @cached_property
    def breakdowns(self) -> list[View]:
        return self._survey.breakdowns(self.shown.columns, self.shown.ids.tolist())

    @cached_property
    def grouped(self) -> tuple[list[Grouping], dict[str, str]]:
        time = Clock.of(self.model.fitted_).intervals if self.model.settings_.time else None
        return groupings(self.collection.documents, self.settings.excerpts, time)

    @cached_property
    def documents(self) -> list[View]:
        """The topics' best documents, or all of a small collection."""
        fetched = self._fetched.take(slice(len(self._chosen)))
        characters = min(LONGEST_EXCERPT, int(EXCERPT_BYTES / max(1, len(fetched.rows)) / fetched.density))
        return views_of(self.collection, fetched, characters)

    @cached_property
    def lexes(self) -> list[Lexis]:
        """The modalities; and after the main one the text's phrases, unless the model counts its own."""
        main, *others = self._modalities
        sample = self._fetched.take(slice(len(self._chosen), None)) if self._seeks_phrases else None
        if not (sample and sample.texts and sample.batch and sample.batch.order):
            return self._modalities
        theta, first = self.collection.rows(sample.rows), len(self.model.phi_)
        phrases = find_phrases(sample.batch.order, sample.texts, theta, main, first)
        return [main, *filter(None, [phrases]), *others]

    def tokens(self, lexis: Lexis) -> View:
        """`topics` has each one's candidates for relevance, as `ids` and `phi`; `words` describes those."""
        found, topics = lexis.candidates(self.shown.columns), {}
        for topic, column, rows in zip(self.shown.ids.tolist(), self.shown.columns, found, strict=True):
            phi, share = short(lexis.phi[rows, column]), short(lexis.shares[column])
            topics[topic] = {"ids": (rows + lexis.first).tolist(), "phi": phi, "share": share}
        common = COMMON_WORDS if lexis is self._modalities[0] else COMMON_WORDS // 5 // len(self._modalities)
        rows = np.unique(np.concatenate([np.argsort(-lexis.counts, kind="stable")[:common], *found]))
        # A banned word is in no topic.
        words = lexis.entries(rows[lexis.phi[rows].any(axis=1)], self.shown)
        for entry in words:
            entry[1] = clipped(entry[1], 80)
        mined = lexis.first == len(self.model.phi_)
        return {"name": lexis.name, "mined": mined, "topics": topics, "words": words}

    @property
    def _seeks_phrases(self) -> bool:
        encoder = self.model.encoder_
        return not (encoder.text_settings.needs_order or NAME in encoder.vocabulary.modalities)

    @cached_property
    def _chosen(self) -> list[int]:
        if len(self.collection) <= SMALL_COLLECTION:
            return list(range(len(self.collection)))
        return sorted({row for topic in self.relations.values() for row in topic["best"]})

    @cached_property
    def _fetched(self) -> Fetched:
        """The chosen documents, then a sample for phrases, in one call: it may read the whole input."""
        collection, sample = self.collection, np.zeros(0, np.int64)
        if self._seeks_phrases and collection.written:
            sample = np.random.default_rng(0).permutation(len(collection))[:SAMPLE_DOCUMENTS]
            tokens = min(SAMPLE_TOKENS, TOKENS_A_TOPIC * max(10, len(self.shown.ids)))
            sample = np.sort(sample[collection.lengths[sample].cumsum() <= tokens])
        return Fetched.of(collection, np.append(np.array(self._chosen, np.int64), sample), self.settings)

    @cached_property
    def _survey(self) -> Survey:
        return Survey(self.collection, self.grouped[0])

    @cached_property
    def _likeness(self) -> NDArray[np.float64]:
        return geometry.likeness(self._modalities[0].phi, self.shown.columns)

    @cached_property
    def _points(self) -> NDArray[np.float64]:
        return geometry.plane(geometry.contrast(self._likeness_of(self.mapped)))

    def _likeness_of(self, topics: list[View]) -> NDArray[np.float64]:
        places = np.array([topic["place"] for topic in topics], np.intp)
        return self._likeness[np.ix_(places, places)]
