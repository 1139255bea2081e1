"""Whether short documents mix topics, as baskets and simulated counts do. `one_topic` would blur those."""

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import Weighting
from artm_engine.em.cluster_start import MOMENTUM, PASSES, k_means_start, plain_state
from artm_engine.em.hooks import Regularization
from artm_engine.em.loop import Loop
from artm_engine.em.read_out import read_out
from artm_engine.em.shard import Plan
from artm_engine.em.workers import Workers
from artm_engine.regularizers.one_topic import OneTopic
from artm_engine.scores.perplexity import HeldOut

# Neither goes by the settings, so that all fits of one corpus have one recipe.
N_TOPICS, SEED = 12, 0
MOST_DOCUMENTS, HELD_SHARE = 3600, 1 / 3
INFERENCE_PASSES = 10


def one_topic_cost(corpus: Corpus) -> float:
    """The share that it adds to held-out perplexity, in two brief fits of a sample."""
    rows = np.random.default_rng(SEED).permutation(len(corpus))[:MOST_DOCUMENTS]
    held, training = (corpus.subset(np.sort(each)) for each in np.split(rows, [int(HELD_SHARE * len(rows))]))
    held_out, main = HeldOut(held, training.word_counts > 0), corpus.vocabulary.main
    if not held_out.scored.word_counts.any():
        return 0.0
    start, plain = plain_state(training, N_TOPICS, Weighting({}, None)), Regularization([], N_TOPICS, 0)
    plan, perplexities = Plan(collapsed=True, momentum=MOMENTUM, informed_start=True), []
    with Workers(1) as workers:
        k_means_start(start, training, SEED, workers)
        for regularization in plain, Regularization([OneTopic()], N_TOPICS, 0):
            state = start.copy()
            if regularization is not plain:
                state.beta = {main: start.beta[main] * (1 + OneTopic().tau_at(0))}
            loop = Loop(state, regularization, training, plan, workers)
            for _ in range(PASSES):
                loop.advance()
            delivered = state.with_phi(read_out(state, corpus.vocabulary, collapsed=True, distinctness=0))
            perplexities.append(held_out.perplexities(delivered, plain, INFERENCE_PASSES, workers)[main])
    return perplexities[1] / perplexities[0] - 1
