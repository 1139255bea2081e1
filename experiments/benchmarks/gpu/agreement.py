"""The same small fits on both devices."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.vocabulary import ColumnNumbers, Vocabulary
from artm_engine.em.cuda.finding import find_card
from artm_engine.em.device import CardWorkers
from artm_engine.em.hooks import PhiTerms, PhiView, Regularization, ThetaTerms, ThetaView, ratio
from artm_engine.em.inference import infer
from artm_engine.em.shard import Plan
from artm_engine.em.simd import Floats
from artm_engine.em.workers import Workers
from experiments.benchmarks.gpu.data import Fit, corpus_of, generate

PASSES, INFERENCE_PASSES, BATCHES = 3, 3, 5
# Of the mean L1 distance between rows that sum to 1. float32's rounding gives about a millionth.
TOLERANCE = 1e-4


@dataclass(frozen=True)
class _Terms:
    """A stand-in for a built-in regularizer, whose own class would bring in pydantic."""

    name: str = "a stand-in"
    relative: bool = True
    modalities: None = None
    last_change: int = 0

    def tau_at(self, passes_done: int) -> float:
        return 0.05

    def topic_mask(self, n_topics: int, n_background: int) -> Floats:
        return np.ones(n_topics + n_background, np.float32)


class _Decorrelate(_Terms):
    runs_on_gpu = True

    def phi(self, view: PhiView) -> PhiTerms:
        return PhiTerms(constant=-1e-6, linear=-view.sum_topics(view.topics), square=1.0)


class _SparseTheta(_Terms):
    runs_on_gpu = True

    def theta(self, view: ThetaView) -> ThetaTerms:
        return ThetaTerms(constant=-1.0)


class _SelectTopics(_Terms):
    runs_on_gpu = True

    def theta(self, view: ThetaView) -> ThetaTerms:
        return ThetaTerms(per_count=-ratio(view.n_t.mean(), view.n_t))


FITS = {
    "plain EM": Fit(Plan()),
    "document passes": Fit(Plan(document_passes=3, reuse_theta=False)),
    "collapsed": Fit(Plan(collapsed=True, momentum=0.9, informed_start=True), alpha=0.2, beta=0.01),
    "regularized": Fit(Plan(), regularizers=[_Decorrelate(), _SparseTheta(), _SelectTopics()]),
}


def small_corpus(n_documents: int, length: int, n_words: int) -> Corpus:
    """Several batches, and two modalities."""
    batches = [generate(n_documents // BATCHES, length, n_words, seed) for seed in range(BATCHES)]
    modalities = {"words": slice(0, n_words - n_words // 4), "tags": slice(n_words - n_words // 4, n_words)}
    return corpus_of(batches, Vocabulary(ColumnNumbers(n_words), None, modalities))


def differences(corpus: Corpus, n_topics: int, threads: Workers) -> Iterator[tuple[str, dict[str, float]]]:
    """For each fit, how far the GPU's results are from the CPU's. The last one streams."""
    runs = [(name, fit, False) for name, fit in FITS.items()] + [("streamed", FITS["collapsed"], True)]
    for name, fit, streams in runs:
        card = find_card(most_resident=1 if streams else None)
        ours, theirs = (_results(fit, corpus, n_topics, w) for w in (CardWorkers(threads, card), threads))
        yield name, {key: float(np.abs(ours[key] - theirs[key]).sum(axis=1).mean()) for key in ours}


def _results(fit: Fit, corpus: Corpus, n_topics: int, workers: Workers) -> dict[str, Any]:
    loop = fit.loop(corpus, n_topics, workers)
    for _ in range(PASSES):
        loop.advance()
    loop.collect()
    state, regularization = loop.state, Regularization(fit.regularizers, n_topics, 0)
    theta = infer(state, regularization, corpus, INFERENCE_PASSES, workers).theta
    return {"phi": state.phi[:, :n_topics].T, "theta": theta, "loss": np.array(state.losses)[:, None]}
