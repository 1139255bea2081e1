"""White and black lists of words and documents, for some topics."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.identity import CONTENT
from artm_engine.em.hooks import FitView, PhiTerms, PhiView, ThetaTerms, ThetaView, ratio
from artm_engine.em.learned import Learned
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.errors import SettingsError
from artm_engine.regularizers.base import Regularizer
from artm_engine.regularizers.trajectory import Strength
from artm_engine.schema import Settings

# In `State.learned`: guides × topics; β as words × topics; each guide's seed words as words × guides; λ.
MEMBERS, PRIOR, SEEDS, PENALTY = "guide_members", "guide_prior", "guide_seeds", "guide_penalty"
# This share of a guided topic's tokens should lie in documents that have a seed word.
ANCHORED = 0.75
FIRST_PENALTY, LARGEST_PENALTY, STEP = 0.5, 0.9, 0.7
# After these, λ stays as it is, so that the fit can settle.
ADAPTING_PASSES = 30


class Lists(Settings):
    """One guide. Words are tokens of the main modality, and documents are hashes of their content."""

    name: str
    size: int = 1
    words: tuple[str, ...] = ()
    not_words: tuple[str, ...] = ()
    example: dict[str, int] = {}  # noqa: RUF012
    """The counts of its seed texts and fragments."""
    documents: dict[str, float] = {}  # noqa: RUF012
    """The share of each that is labelled."""
    not_documents: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class GuideTopics(Regularizer):
    """R = Σ β_wt ln φ_wt + Σ α_td ln θ_td − Σ λ_t n_d θ_td [d has no seed word of t], with α_td = n_d·share.

    The multiplicative form has Σ_t β_t Σ_{w ∈ seeds} φ_wt + Σ α_td θ_td for the first two terms. A black list
    is a negative coefficient larger than any count. λ_t rises while too much of the topic lies in documents
    without a seed word, which keeps a rare subject from drifting into a larger one. τ does not scale λ.
    """

    tau: Strength = 1.0
    relative: Literal[False] = False
    topics: Literal["all"] = "all"
    modalities: None = None
    lists: tuple[Lists, ...] = ()
    form: Literal["additive", "multiplicative"] = "additive"

    def check(self, corpus: Corpus) -> None:
        if not self.lists:
            raise SettingsError("guide_topics is made from the setting guides; its τ is guide_strength")

    def learn(self, view: FitView) -> None:
        learned = view.state.learned
        if view.updating or view.state.passes >= ADAPTING_PASSES:
            return
        members, tokens = self._members(view.state) > 0, view.theta * view.n_d[:, None]
        anchored = self._anchored(view) @ members
        share = ratio((tokens * anchored).sum(axis=0, dtype=np.float64), tokens.sum(axis=0, dtype=np.float64))
        penalty = np.clip(learned[PENALTY].values + STEP * (ANCHORED - share), 0, LARGEST_PENALTY)
        learned[PENALTY] = Learned(penalty * anchored.any(axis=0), "m")

    def phi(self, view: PhiView) -> Floats | PhiTerms:
        vocabulary, learned = view.corpus.vocabulary, view.state.learned
        if view.modality != vocabulary.main:
            return PhiTerms()
        members, addend = self._members(view.state), learned[PRIOR].values[view.words]
        if self.form == "multiplicative":
            addend = (learned[SEEDS].values[view.words] @ (members > 0)) * addend.sum(axis=0) * view.phi
        elif any(each.not_words for each in self.lists):
            addend = addend.copy()
        for each, own in zip(self.lists, members, strict=True):
            if each.not_words:
                addend[np.ix_(ids_of(each.not_words, view.corpus), np.flatnonzero(own))] = -1e15
        return np.asarray(addend)

    def theta(self, view: ThetaView) -> ThetaTerms:
        members, n_d = self._members(view.state) > 0, view.n_d[:, None]
        constant: Any = 0.0
        linear: Any = 0.0
        if view.training:
            penalty = view.state.learned[PENALTY].values / (self.tau_at(view.state.passes) or 1)
            linear = -n_d * penalty.astype(np.float32) * ~(self._anchored(view)[view.rows] @ members)
        if any(each.documents or each.not_documents for each in self.lists):
            shares = self._listed(view)[view.rows]
            wanted, barred = n_d * np.maximum(shares, 0), ((shares < 0) @ members) * np.float32(-1e15)
            if self.form == "multiplicative":
                constant, linear = barred, linear + wanted @ members
            else:
                constant = barred + wanted @ (members * ratio(1, members.sum(axis=1, keepdims=True)))
        return ThetaTerms(constant, linear)

    def _members(self, state: State) -> Floats:
        members = state.learned.get(MEMBERS)
        if members is None or len(members.values) != len(self.lists):
            raise SettingsError("guides cannot be added or removed when a fit is resumed; fit again instead")
        return members.values

    def _anchored(self, view: FitView | ThetaView) -> NDArray[np.bool_]:
        """Documents × guides: whether the document has a seed word, or is listed."""
        if "anchored" not in view.memo:
            seeds = view.state.learned[SEEDS].values
            words = np.flatnonzero(seeds.any(axis=1))
            view.memo["anchored"] = (view.corpus.matrix()[:, words] @ seeds[words] > 0) | (
                self._listed(view) > 0
            )
        return np.asarray(view.memo["anchored"])

    def _listed(self, view: FitView | ThetaView) -> Floats:
        if "listed" not in view.memo:
            view.memo["listed"] = np.column_stack([listed(each, view.corpus) for each in self.lists])
        return np.asarray(view.memo["listed"])


def listed(lists: Lists, corpus: Corpus) -> Floats:
    """Each document's labelled share, or −1 if it is on the black list."""
    shares = lists.documents | dict.fromkeys(lists.not_documents, -1.0)
    if not shares:
        return np.zeros(len(corpus), np.float32)
    keys, contents = np.array(list(map(int, shares)), np.uint64), corpus.identities[:, CONTENT]
    order = np.argsort(keys)
    places = order[keys.searchsorted(contents, sorter=order).clip(max=len(keys) - 1)]
    return np.asarray(np.array(list(shares.values()), np.float32)[places] * (keys[places] == contents))


def ids_of(tokens: Any, corpus: Corpus) -> NDArray[np.intp]:
    known = corpus.vocabulary.ids[corpus.vocabulary.main]
    return np.array([known[token] for token in tokens], np.intp)
