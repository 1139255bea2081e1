"""Biterms and the word network: each word's neighbours, over the whole collection, make a pseudo-document."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.corpus import Corpus
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import FitView, PhiTerms, PhiView, PseudoDocuments, Regularization, ratio
from artm_engine.em.pseudo_documents import PseudoBlock
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, zeros
from artm_engine.errors import SettingsError
from artm_engine.regularizers.base import Regularizer
from artm_engine.regularizers.pair_counts import CountsPairs, derived
from artm_engine.regularizers.trajectory import Strength

NETWORK = "word_network"


class WordDocuments(CountsPairs):
    tau: Strength = 10.0
    least_count: Annotated[float, Field(ge=0)] = 0
    """Rarer pairs are left out, which makes a pass faster."""

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        refuse_negative(self)

    def documents(self, corpus: Corpus, modalities: tuple[str, ...] = ()) -> Batch:
        """A row for each token of the vocabulary: n_uw for those of `modalities`, or words."""

        def count() -> Batch:
            sizes, words, counts = np.zeros(len(corpus.vocabulary) + 1, np.int64), [], []
            for name in corpus.vocabulary.modalities:
                if name in (modalities or [corpus.vocabulary.main]):
                    pairs = self.pairs(corpus, modality=name, least=self.least_count)
                    sizes[pairs.tokens + 1] = np.diff(pairs.counts.indptr)
                    words.append(pairs.words.astype(np.int32)[pairs.counts.indices])
                    counts.append(pairs.counts.data * np.float32(1 / pairs.share))
            return Batch(sizes.cumsum(), np.concatenate(words), np.concatenate(counts))

        key = NETWORK, self.corpus, self.window, self.most_words, self.least_count, modalities
        return derived(corpus, key, count)


class Biterms(WordDocuments):
    """R = Σ_uv n_uv ln Σ_t φ_ut φ_vt π_t, with π_t = n_t/n.

    The pseudo-document of u has θ_tu = norm_t(n_t φ_ut), and counts twice, as a word is both u and v in R.
    With nothing of their own to fit, their counts are an addend, and n_wt stays that of the texts.
    """

    def phi(self, view: PhiView) -> Floats | PhiTerms:
        state, corpus = view.state, view.corpus
        if view.modality != corpus.vocabulary.main:
            return PhiTerms()
        if "block" not in view.memo:
            plain = EStep(state, Regularization([], state.width, 0), corpus, view.workers, training=True)
            view.memo["block"] = PseudoBlock(PseudoDocuments(self.documents(corpus)), plain, Scratch())
        block, addend = view.memo["block"], zeros(len(state.phi), state.width)
        block.theta[:] = state.phi
        weigh_topics(ratio(view.n_t, view.n_t.sum()) * view.topics, block.theta[:, : state.width])
        block.count(addend, 2, 0)
        return addend[view.words, : state.width]


class WordNetwork(WordDocuments):
    """R = Σ_uw n_uw ln Σ_t φ_wt θ_tu, with θ_u free: WTM without priors, and WNTM with them.

    `state.learned["word_network"]` is that Θ, with a row for each token of the vocabulary.
    """

    tokens_of: tuple[str, ...] = ()
    """The modalities whose tokens get a pseudo-document; the main one by default."""

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        known = corpus.vocabulary.modalities
        if unknown := set(self.tokens_of) - known.keys():
            raise SettingsError(
                f"{self.name} names the modality {min(unknown)!r}; there are: {', '.join(known)}"
            )

    def pseudo_documents(self, view: FitView) -> PseudoDocuments:
        return free_documents(self.documents(view.corpus, self.tokens_of), NETWORK, view)


def free_documents(batch: Batch, name: str, view: FitView) -> PseudoDocuments:
    """Pseudo-documents whose Θ is fitted, over the regularizer's topics."""
    return PseudoDocuments(batch, name, None if view.topics.all() else partial(weigh_topics, view.topics))


def weigh_topics(weights: NDArray[Any], theta: Floats, _lengths: object = None) -> None:
    theta *= weights.astype(np.float32)
    theta *= ratio(1, theta.sum(axis=1, keepdims=True)).astype(np.float32)


def refuse_negative(regularizer: Regularizer) -> None:
    tau = regularizer.tau
    if min(tau.values() if isinstance(tau, Mapping) else [tau]) < 0:
        raise SettingsError(f"{regularizer.name} adds documents, so its tau cannot be negative")
