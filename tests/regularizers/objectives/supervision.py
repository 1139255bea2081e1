import numpy as np

from artm_engine.regularizers import LabelShares, LabelTopics, NegativeLabels, Regress
from tests.reference import norm
from tests.regularizers.objectives import Case, small_corpus

LABELS = [["a"], ["b"], ["a", "c"], None] * 3
DENIED = [["b"], None, ["b"], ["a", "c"]] * 3
Y = np.array([1, 5, 2, np.nan, 3, 3, 0, 4, 1, 2, 5, 4])
WORDS, CLASSES = slice(15), slice(15, 18)
# From clusters, since a start at which each topic has one label leaves Φ nothing to move.
LABELLED = {"label": "label", "init": "kmeans", "modality_weights": {"label": 5}, "beta": 0}


def corpus():
    return small_corpus(label=LABELS, denied=DENIED, y=Y)


def marks(cells):
    return np.array([[name in (cell or ()) for name in "abc"] for cell in cells], float)


def label_topics(phi, theta, held):
    owners, has = held.learned["label_topics"], marks(LABELS)
    return -np.log(theta[(has @ owners == 0) & has.any(axis=1, keepdims=True)] + 1e-300).sum()


def negative_labels(phi, theta, held):
    return (marks(DENIED) * np.log(1 - norm(theta, 1) @ norm(phi[CLASSES], 0).T)).sum()


def label_shares(wanted):
    def objective(phi, theta, held):
        p_t = held.n_wt[WORDS].sum(axis=0) / held.n_wt[WORDS].sum()
        return np.array(wanted) / sum(wanted) @ np.log(phi[CLASSES] @ p_t)

    return objective


def regress(phi, theta, held):
    known = np.isfinite(Y)
    y = (Y[known] - Y[known].mean()) / Y[known].std()
    return -((y - theta[known] @ held.learned["regression_weights"]) ** 2).sum()


CASES = [
    Case(LabelTopics(tau=0.02, start=2), label_topics, corpus, LABELLED | {"labeled_lda": True}),
    Case(NegativeLabels(tau=1), negative_labels, corpus, LABELLED | {"negative_label": "denied"}),
    Case(LabelShares(tau=20, relative=False), label_shares([2, 1, 1]), corpus, LABELLED),
    Case(
        LabelShares(tau=20, relative=False, shares={"a": 1, "b": 6, "c": 3}),
        label_shares([1, 6, 3]),
        corpus,
        LABELLED,
    ),
    Case(Regress(tau=0.5), regress, corpus, {"target": "y"}),
]
