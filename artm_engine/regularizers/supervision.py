"""Labels and targets. These act in training alone, so no document's answer reaches its inferred θ."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from artm_engine.corpus.answers import counts_of, indicator, modality_named, numbers_of, places_of, values_of
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import FitView, PhiTerms, PhiView, ThetaTerms, ThetaView, ratio
from artm_engine.em.learned import Learned
from artm_engine.errors import SettingsError
from artm_engine.regularizers.base import Regularizer
from artm_engine.regularizers.trajectory import Strength

OWNERS = "label_topics"
"""In `state.learned`: labels × topics, above zero where the topic is the label's own."""
WEIGHTS, SCALE = "regression_weights", "regression_scale"
RIDGE = 1e-2
# Keeps the push finite for a document that the model is sure has a label which it is known not to have.
LEAST_DOUBT = 1e-3


class Supervising(Regularizer):
    needs: ClassVar[str] = "label"

    column: str | None = None
    """The model's own `label` or `target`, which is filled in."""

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if self.column is None:
            raise SettingsError(f"{self.name} needs the setting {self.needs}")

    def _modality(self, corpus: Corpus) -> str:
        return str(modality_named(corpus, self.column))

    def _labels(self, corpus: Corpus) -> slice:
        return corpus.vocabulary.modalities[self._modality(corpus)]


class LabelTopics(Supervising):
    """R = −Σ_d Σ_t ln θ_td, over the topics of labels that d lacks. At the default τ this is Labeled LDA.

    A document with no label may use any topic, and any document may use a topic that has no label.
    """

    tau: Strength = 1e12
    relative: bool = False

    def theta(self, view: ThetaView) -> ThetaTerms:
        if not view.training or OWNERS not in view.state.learned:
            return ThetaTerms()
        owners = view.state.learned[OWNERS].values
        if "labels" not in view.memo:
            # Labels that an update brought come last, and own no topic.
            view.memo["labels"] = counts_of(view.corpus, self._modality(view.corpus))[:, : len(owners)]
        own = view.memo["labels"][view.rows]
        # A label whose documents are all held out would otherwise lose its topic before they join.
        owned = owners[view.state.n_w[self._labels(view.corpus)][: len(owners)] > 0].any(axis=0)
        barred = (own @ owners == 0) & owned & (np.diff(own.indptr) > 0)[:, None]
        return ThetaTerms(constant=-barred.astype(np.float32))


class NegativeLabels(Supervising):
    """R = Σ_d Σ_c ln(1 − Σ_t φ_ct θ_td), over the labels c that d is known not to have.

    Its addends are centred, which moves no optimum. Otherwise they wipe out a topic's only label, or a
    document's only topic, again and again.
    """

    needs: ClassVar[str] = "negative_label"

    tau: Strength = 1.0
    relative: bool = False
    denied: str | None = None
    """The model's `negative_label`, which is filled in."""

    def learn(self, view: FitView) -> None:
        view.memo["fit"] = view

    def theta(self, view: ThetaView) -> ThetaTerms | NDArray[np.float32]:
        if not view.training:
            return ThetaTerms()
        phi = view.state.phi[self._labels(view.corpus), : view.state.width]
        pushes = self._pushes(self._denied(view)[view.rows], phi, view.theta)
        return _centred(view.theta, -(pushes @ phi), axis=1)

    def phi(self, view: PhiView) -> PhiTerms | NDArray[np.float32]:
        if view.modality != self._modality(view.corpus) or "fit" not in view.memo:
            return PhiTerms()
        # A new view gathers Θ as it is now.
        theta = replace(view.memo["fit"]).theta
        return _centred(view.phi, -(self._pushes(self._denied(view), view.phi, theta).T @ theta), axis=0)

    def _denied(self, view: ThetaView | PhiView) -> Any:
        if "denied" not in view.memo:
            names = list(view.corpus.vocabulary.tokens[self._labels(view.corpus)])
            view.memo["denied"] = indicator(values_of(view.corpus, str(self.denied)), names, len(view.corpus))
        return view.memo["denied"]

    @staticmethod
    def _pushes(denied: Any, phi: NDArray[np.float32], theta: NDArray[np.float32]) -> Any:
        """1 / (1 − p(c|d)) for each denied pair."""
        pushes = denied.tocoo(copy=True)
        pushes.data /= np.maximum(1 - np.einsum("it,it->i", theta[pushes.row], phi[pushes.col]), LEAST_DOUBT)
        return pushes


def _centred(p: NDArray[np.float32], gradient: NDArray[np.float32], axis: int) -> NDArray[np.float32]:
    """p·∂R/∂p, for an R that normalises p along `axis` first. It sums to zero there."""
    return np.asarray(p * (gradient - (p * gradient).sum(axis=axis, keepdims=True)))


class LabelShares(Supervising):
    """R = Σ_c p̂_c ln p(c), with p(c) = Σ_t φ_ct p(t): draws the model's shares of the labels towards p̂.

    p(t) is the topic's share of all the words, those of unlabelled documents included.
    """

    tau: Strength = 1.0
    shares: dict[Annotated[str, Field(coerce_numbers_to_str=True)], Annotated[float, Field(ge=0)]] | None = (
        None
    )
    """p̂ by label, on any scale; by default the shares among the labelled documents."""

    def phi(self, view: PhiView) -> PhiTerms:
        if view.modality != self._modality(view.corpus):
            return PhiTerms()
        vocabulary, wanted = view.corpus.vocabulary, view.corpus.word_counts[view.words]
        if self.shares:
            places = _places(vocabulary.labels[view.words], self.shares)
            wanted = np.array([*self.shares.values(), 0.0])[places]
        words = view.state.n_wt[vocabulary.modalities[vocabulary.main], : view.state.width]
        n_t = words.sum(axis=0, dtype=np.float64)
        p_t = ratio(n_t, n_t.sum())
        return PhiTerms(linear=ratio(ratio(wanted, wanted.sum()), view.phi @ p_t), by_topic=p_t)

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if not self.shares:
            return
        labels, named = corpus.vocabulary.labels[self._labels(corpus)], list(self.shares)
        if (unknown := _places(named, labels) < 0).any():
            name = named[unknown.argmax()]
            raise SettingsError(f"{self.name} gives a share for {name!r}, which no document has")
        if (missing := _places(labels, named) < 0).any():
            raise SettingsError(f"{self.name} gives no share for the label {labels[int(missing.argmax())]!r}")


def _places(labels: Iterable[str], among: Iterable[str]) -> NDArray[np.int64]:
    import polars as pl

    return places_of(pl.Series(list(labels), dtype=pl.String), list(among))


class Regress(Supervising):
    """R = −Σ_d (y_d − v·θ_d)², with y in standard deviations and v by least squares before each pass."""

    needs: ClassVar[str] = "target"

    tau: Strength = 1.0
    relative: bool = False

    def learn(self, view: FitView) -> None:
        if view.updating and WEIGHTS in view.state.learned:
            return
        y = self._targets(view)
        known = np.isfinite(y)
        if not known.any():
            return
        mean, deviation = y[known].mean(), y[known].std() or 1.0
        theta = view.theta[known].astype(np.float64)
        gram = theta.T @ theta + RIDGE * np.eye(theta.shape[1])
        v = np.linalg.solve(gram, theta.T @ ((y[known] - mean) / deviation))
        view.state.learned |= {WEIGHTS: Learned(v, "m"), SCALE: Learned(np.array([mean, deviation]), ".")}

    def theta(self, view: ThetaView) -> ThetaTerms | NDArray[np.float64]:
        if not view.training or WEIGHTS not in view.state.learned:
            return ThetaTerms()
        v, (mean, deviation) = (view.state.learned[name].values for name in (WEIGHTS, SCALE))
        errors = np.nan_to_num((self._targets(view)[view.rows] - mean) / deviation - view.theta @ v)
        return np.asarray(2 * errors[:, None] * v * view.theta)

    def _targets(self, view: FitView | ThetaView) -> NDArray[np.float64]:
        if "y" not in view.memo:
            view.memo["y"] = numbers_of(view.corpus, str(self.column))
        return np.asarray(view.memo["y"])
