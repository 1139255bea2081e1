"""Co-occurrence models, counts from another corpus, and pooling."""

from typing import Any

import numpy as np

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.corpus import Corpus
from artm_engine.errors import SettingsError
from artm_engine.models.extensions import Extension, extensions_of
from artm_engine.models.fitted import Fitted
from artm_engine.regularizers.pair_counts import CountsPairs
from artm_engine.regularizers.pools import Pools
from artm_engine.regularizers.word_pairs import Biterms, WordDocuments, WordNetwork
from artm_engine.text.metadata import DocumentTable

USUAL_WEIGHT = 3.0


class ShortTexts(Extension):
    def trained_on(self) -> list[str]:
        return [name for name in (self.settings.pool_by, self.settings.pool_time) if name]

    def choose(self, asked: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> None:
        settings = self.settings
        if settings.pool_step and not settings.pool_time:
            raise SettingsError("pool_step needs pool_time, the column of dates")
        if settings.cooccurrence_model == "wtm":
            asked |= {"algorithm": "em", "init": "clusters"} | given
        if (path := settings.cooccurrence_corpus) and "regularizers" in asked:
            asked["regularizers"] = [
                each.model_copy(update={"corpus": path}) if isinstance(each, CountsPairs) else each
                for each in asked["regularizers"]
            ]

    def regularizers(self, corpus: Corpus) -> list[Any]:
        settings, added = self.settings, list[Any]()
        if self._has_pairs:
            path = settings.cooccurrence_corpus
            family = WordNetwork if settings.cooccurrence_model in ("wtm", "wntm") else Biterms
            tau = settings.cooccurrence_weight or USUAL_WEIGHT
            added.append(family(tau=tau, corpus=path, window=settings.cooccurrence_window))
        if self.trained_on():
            period = {"step": settings.pool_step or "day", "date_order": settings.date_order}
            added.append(
                Pools(tau=settings.pool_weight, by=settings.pool_by, time=settings.pool_time, **period)
            )
        return added

    def start_corpus(self, fitted: Fitted, corpus: Corpus) -> Corpus:
        """With the pools and another corpus's pairs, or the start would tie words that those keep apart."""
        if any(each.makes_start() for each in extensions_of(self.settings)):
            return corpus
        batches = list(corpus.batches)
        for each in fitted.settings.regularizers:
            if isinstance(each, Pools) or (isinstance(each, WordDocuments) and each.corpus):
                own, tau = each.documents(corpus), each.tau_at(0)
                if tau and len(own.counts):
                    scale = corpus.word_counts.sum() / own.counts.sum(dtype=float) if each.relative else 1
                    batches.append(Batch(own.indptr, own.words, own.counts * np.float32(tau * scale)))
        if len(batches) == len(corpus.batches):
            return corpus
        return Corpus(batches, corpus.encoder, DocumentTable(sum(each.n_documents for each in batches)).frame)

    def search_space(self, corpus: Corpus) -> dict[str, Any]:
        used = {"cooccurrence_weight": self._has_pairs, "pool_weight": self.trained_on()}
        return {name: {"low": 0.3, "high": 30.0, "log": True} for name, on in used.items() if on}

    @property
    def _has_pairs(self) -> bool:
        """Another corpus gives biterms, unless the user has regularizers that will count in it."""
        settings = self.settings
        if settings.cooccurrence_model or settings.cooccurrence_weight or settings.cooccurrence_window:
            return True
        counting = any(isinstance(each, CountsPairs) for each in settings.regularizers or ())
        return bool(settings.cooccurrence_corpus) and not counting
