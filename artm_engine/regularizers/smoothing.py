"""Smoothing and sparsing, which differ in sign: R = ±Σ β_w ln φ_wt and R = ±Σ α_d ln θ_td."""

from typing import ClassVar, Literal

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import PhiTerms, PhiView, ThetaTerms, ThetaView
from artm_engine.errors import SettingsError
from artm_engine.regularizers.base import Regularizer, Topics


class SmoothPhi(Regularizer):
    """R = Σ_t Σ_w β_w ln φ_wt: draws topics towards β."""

    sign: ClassVar[float] = 1.0
    runs_on_gpu = True

    prior: Literal["uniform", "frequency"] = "uniform"
    """β_w is 1, or the word's count over the mean count."""
    words: tuple[str, ...] | None = None
    """The only words whose β_w is not zero."""

    def phi(self, view: PhiView) -> PhiTerms:
        beta: float | np.ndarray = 1.0
        if self.prior == "frequency":
            counts = view.corpus.word_counts[view.words]
            beta = counts / (counts.mean() or 1)
        if self.words is not None:
            beta = beta * self._listed(view, self.words)
        return PhiTerms(constant=self.sign * beta)

    def _listed(self, view: PhiView, words: tuple[str, ...]) -> np.ndarray:
        vocabulary = view.corpus.vocabulary
        listed = np.zeros(len(vocabulary))
        for word in words:
            found = [ids[word] for ids in vocabulary.ids.values() if word in ids]
            if (w := view.corpus.encoder.word_id(word)) is None and not found:
                raise SettingsError(f"{self.name} lists the word {word!r}, which is not in the vocabulary")
            listed[found if w is None else [*found, w]] = 1
        return listed[view.words]


class SparsePhi(SmoothPhi):
    """R = −Σ_t Σ_w β_w ln φ_wt: zeroes a topic's least likely words."""

    sign: ClassVar[float] = -1.0
    runs_on_gpu = True
    search_range = 0.01, 0.3

    topics: Topics = "subject"


class SmoothTheta(Regularizer):
    """R = Σ_d Σ_t ln θ_td: gives every document some of each topic."""

    sign: ClassVar[float] = 1.0
    runs_on_gpu = True

    documents: tuple[str, ...] | None = None
    """The ids of the only documents that it acts on, in training."""

    def theta(self, view: ThetaView) -> ThetaTerms:
        if self.documents is None:
            return ThetaTerms(constant=self.sign)
        if not view.training:
            return ThetaTerms()
        listed = view.corpus.documents["id"].gather(view.rows).is_in(self.documents).to_numpy()
        return ThetaTerms(constant=self.sign * listed[:, None])

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if self.documents and (unknown := set(self.documents) - set(corpus.documents["id"])):
            raise SettingsError(
                f"{self.name} lists the document {min(unknown)!r}, which is not in the corpus"
            )


class SparseTheta(SmoothTheta):
    """R = −Σ_d Σ_t ln θ_td: zeroes a document's least likely topics."""

    sign: ClassVar[float] = -1.0
    runs_on_gpu = True
    search_range = 0.01, 0.3

    topics: Topics = "subject"
