import numpy as np

from artm_engine import Corpus
from artm_engine.regularizers.coherence import Cohere, SmoothNeighbours
from artm_engine.regularizers.one_topic import OneTopic
from artm_engine.regularizers.pools import Pools
from artm_engine.regularizers.word_pairs import Biterms, WordNetwork
from tests import planted
from tests.regularizers.objectives import Case, small_corpus

X = planted.counts(n_documents=60, n_words=15, length=8)
X = X[X.any(axis=1)][:, X.any(axis=0)].astype(float)
OTHERS, HAS = 1 - np.eye(X.shape[1]), (X > 0).astype(float)
PLACES, DOCUMENTS, N_U = X.T @ X * OTHERS, HAS.T @ HAS * OTHERS, HAS.sum(axis=0)
ATTESTED = DOCUMENTS * (DOCUMENTS >= 3)
POSITIVE = ATTESTED * (len(X) * DOCUMENTS > np.outer(N_U, N_U))


def short_corpus():
    return Corpus.from_matrix(X)


def shares(held):
    return held.n_wt.sum(axis=0) / held.n_wt.sum()


def biterms(phi, theta, held):
    return (PLACES * np.log(phi * shares(held) @ phi.T)).sum()


def one_topic(phi, theta, held):
    return np.log(np.exp(X @ np.log(phi)) @ shares(held)).sum()


def pools(phi, theta, held):
    return (held.counts.reshape(4, 3, -1).sum(axis=1) * np.log(held.learned["pools"] @ phi.T)).sum()


def word_network(phi, theta, held):
    return (PLACES * np.log(held.learned["word_network"] @ phi.T)).sum()


CASES = [
    Case(Biterms(tau=0.3, relative=False), biterms, short_corpus),
    Case(OneTopic(tau=2, relative=False, collapsed=False), one_topic, short_corpus),
    Case(Pools(tau=2, relative=False, by="author"), pools, lambda: small_corpus(author=sorted("abcd" * 3))),
    Case(WordNetwork(tau=0.3, relative=False), word_network, short_corpus),
    Case(
        Cohere(tau=7, relative=False, weights="counts"),
        lambda phi, theta, held: np.log(np.diag(phi.T @ POSITIVE @ phi)).sum(),
        short_corpus,
    ),
    Case(
        SmoothNeighbours(tau=0.5, relative=False),
        lambda phi, theta, held: (ATTESTED / N_U @ held.n_wt * np.log(phi)).sum(),
        short_corpus,
    ),
]
