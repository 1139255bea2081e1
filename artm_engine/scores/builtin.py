"""The built-in scores of topics."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field

from artm_engine.scores import coherence
from artm_engine.scores.base import Score
from artm_engine.scores.kernels import Ints
from artm_engine.scores.view import MOST_WORDS, TOP_WORDS, TopicView

Values = NDArray[np.float64]


def _existing(path: Path) -> Path:
    if not (path := path.expanduser().resolve()).exists():
        raise ValueError(f"there is no file or folder {path}")
    return path


Window = Annotated[int, Field(ge=2, le=10**9)] | None


class OfWords(Score):
    """A score of each topic's list of words."""

    direction = "maximize"

    words: Annotated[int, Field(ge=2, le=MOST_WORDS)] | Literal["kernel"] = TOP_WORDS
    """How many top words, or the topic's kernel."""

    def qualifiers(self) -> list[str]:
        return [] if self.words == TOP_WORDS else [str(self.words)]


class Coherence(OfWords):
    """A score of how often the listed words occur together."""

    window: Window = coherence.WINDOW
    """Words in the sliding window; None counts in whole documents, as does input without word order."""
    reference: Annotated[Path, AfterValidator(_existing)] | None = None
    """Another collection to count in."""

    def qualifiers(self) -> list[str]:
        parts = super().qualifiers()
        if self.window != type(self).model_fields["window"].default:
            parts.append(f"window{self.window}" if self.window else "documents")
        if self.reference:
            parts.append(re.sub(r"\W", "_", self.reference.name.lstrip(".").partition(".")[0]))
        return parts

    def measure(self, view: TopicView, formula: Callable[[coherence.Cooccurrence], Values]) -> Values:
        return np.concatenate([*map(formula, view.together(self.words, self.window, self.reference))])


class NPMI(Coherence):
    epsilon: Annotated[float, Field(ge=0, le=1e-6)] = 0.0
    """Added to a pair's probability. With none, a pair never seen together counts −1; gensim adds 1e-12."""

    def qualifiers(self) -> list[str]:
        return super().qualifiers() + (["smoothed"] if self.epsilon else [])

    def each_topic(self, view: TopicView) -> Values:
        return self.measure(view, partial(coherence.npmi, epsilon=self.epsilon))


class PMI(Coherence):
    def each_topic(self, view: TopicView) -> Values:
        return self.measure(view, coherence.pmi)


class UMass(Coherence):
    window: Window = None

    def each_topic(self, view: TopicView) -> Values:
        return self.measure(view, coherence.umass)


class CV(Coherence):
    window: Window = 110

    def each_topic(self, view: TopicView) -> Values:
        return self.measure(view, coherence.c_v)


class Cohesion(Coherence):
    """Leaves out the words that only fill a narrow topic's list, which would make it look incoherent."""

    def each_topic(self, view: TopicView) -> Values:
        own, values = _own_words(view, view.top_ids(self.words)), []
        for counts in view.together(self.words, self.window, self.reference):
            kept, own = np.split(own, [len(counts.listed)])
            values.append(coherence.cohesion(counts.only(kept)))
        return np.concatenate(values)


def _own_words(view: TopicView, lists: Ints) -> NDArray[np.bool_]:
    """The listed words that are at least half as likely in their topic as in the collection."""
    if view.ranks_only:
        return lists >= 0
    p_w = np.einsum("wt,t->w", view.phi, view.shares.astype(np.float32))
    return np.asarray(view.phi[lists, np.arange(len(lists))[:, None]] >= p_w[lists] / 2)


class Diversity(OfWords):
    """Overall, distinct words over listed words. For a topic, the share that no other subject topic lists."""

    def each_topic(self, view: TopicView) -> Values:
        lists = view.top_ids(self.words)
        # Shifted by one, so that −1 has a bin of its own.
        uses = np.bincount(lists[: view.n_subjects].ravel() + 1, minlength=lists.max() + 2)[lists + 1]
        uses[: view.n_subjects] -= 1
        return np.asarray(((uses == 0) & (lists >= 0)).sum(axis=1) / np.maximum(1, (lists >= 0).sum(axis=1)))

    def overall(self, view: TopicView) -> float:
        lists = view.top_ids(self.words)[: view.n_subjects]
        listed = lists[lists >= 0].tolist()
        return len(set(listed)) / max(1, len(listed))


class SparsityPhi(Score):
    """The share of zeros in φ_t."""

    direction = "maximize"

    def each_topic(self, view: TopicView) -> Values:
        return view.shape["sparsity_phi"]


class KernelSize(Score):
    """The number of words with p(t|w) > 0.25."""

    direction = "maximize"

    def each_topic(self, view: TopicView) -> Values:
        return view.shape["kernel_size"]


class KernelPurity(Score):
    """Σ φ_wt over the kernel."""

    direction = "maximize"

    def each_topic(self, view: TopicView) -> Values:
        return view.shape["kernel_purity"]


class KernelContrast(Score):
    """The mean p(t|w) over the kernel."""

    direction = "maximize"

    def each_topic(self, view: TopicView) -> Values:
        return view.shape["kernel_contrast"]


class BackgroundRatio(Score):
    """The share of the tokens that background topics hold."""

    direction = "minimize"

    def overall(self, view: TopicView) -> float:
        return float(view.shares[view.n_subjects :].sum())


class DeadTopics(Score):
    """The number of topics with no words."""

    direction = "minimize"

    def overall(self, view: TopicView) -> int:
        return int(view.dead.sum())
