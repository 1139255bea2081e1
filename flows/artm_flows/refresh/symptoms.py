"""Signs of garbage that need no held-out documents, and so hold against a model of any size."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from artm_engine.models.artm import ARTM
from artm_flows.refresh.gates import Vector

LEAST_DOCUMENTS = 10
BULK = 0.8
"""Of the tokens; not all, so that a stray word in each document hides nothing."""
FEW_WORDS, NEARLY_ALL = 12, 0.9
MOST_COMPARED, MOST_TOKENS, SHUFFLES = 500, 50_000, 8
COMMONEST, ALIKE = 2000, 0.3


def distinct_bags(counts: Any) -> int:
    """Texts that differ only in numbers, stop words or order count once."""
    return len(np.unique(counts @ np.random.default_rng(0).random(counts.shape[1])))


def repeated_words(model: ARTM, counts: Any) -> int:
    """The number of words that the documents are made of, if these are a handful or a template; else 0.

    A collection whose own topics are as narrow has no such fault.
    """
    n_w = counts.sum(axis=0)
    if counts.shape[0] < LEAST_DOCUMENTS or not (n_words := _bulk(n_w)):
        return 0
    everywhere = counts.sign().sum(axis=0) >= NEARLY_ALL * counts.shape[0]
    if n_words > FEW_WORDS and n_w[everywhere].sum() < BULK * n_w.sum():
        return 0
    vocabulary = model.encoder_.vocabulary
    phi = model.phi_[vocabulary.modalities[vocabulary.main]]
    usual = model.fitted_.state.shares @ [_bulk(np.nan_to_num(column)) for column in phi.T]
    return n_words if 2 * n_words < usual else 0


def kinship(counts: Any) -> float:
    """How much oftener, at least, documents that share a word share another than if words were shuffled."""
    if counts.shape[0] < LEAST_DOCUMENTS // 2 or not counts.nnz:
        return 0.0
    counts = counts[:MOST_COMPARED]
    scale = min(1, MOST_TOKENS / counts.sum())
    counts = counts[: max(LEAST_DOCUMENTS, int(scale * counts.shape[0]))].tocoo()
    times = np.ceil(counts.data * min(1, MOST_TOKENS / counts.sum())).astype(np.intp)
    rows, words = counts.row.repeat(times), counts.col.repeat(times)

    def clustering(dealt: Any) -> float:
        holds = csr_array((np.ones(len(rows)), (rows, dealt)), counts.shape).sign()
        shared = (holds @ holds.T).toarray()[np.triu_indices(counts.shape[0], 1)]
        return float(shared @ (shared - 1) * len(shared) / max(1, shared.sum()) ** 2)

    random = np.random.default_rng(0)
    by_chance = np.array([clustering(random.permutation(words)) for _ in range(SHUFFLES)])
    return float((clustering(words) - 2 * by_chance.std()) / max(by_chance.mean(), 0.5))


def common_ground(model: ARTM) -> float:
    """The share of a topic's frequent words that unlike topics use too, as would a new one."""
    state, vocabulary = model.fitted_.state, model.encoder_.vocabulary
    main = vocabulary.modalities[vocabulary.main]
    n_wt = state.n_wt[main][np.argsort(-state.n_w[main])[:COMMONEST], : state.width]
    products = n_wt.T @ n_wt
    norms = np.sqrt(products.diagonal())
    elsewhere = n_wt @ (products < ALIKE * np.outer(norms, norms))
    return float(n_wt[elsewhere >= 1].sum() / n_wt.sum())


def _bulk(weights: Vector) -> int:
    """The fewest words that have the bulk of the weight."""
    totals = np.sort(weights[weights > 0])[::-1].cumsum()
    return int(totals.searchsorted(BULK * totals[-1])) + 1 if len(totals) else 0
