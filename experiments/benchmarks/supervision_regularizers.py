"""Each supervising regularizer on its own measure, against the same model without it.

python -m experiments.benchmarks.supervision_regularizers
"""

from typing import Any

import numpy as np
import polars as pl
from scipy.stats import entropy

from artm_engine import ARTM, Corpus
from artm_engine.regularizers import LabelShares, LabelTopics, Regress
from experiments.benchmarks.supervision_data import load
from experiments.benchmarks.tables import print_header, print_row


def fit(corpus: Corpus, **settings: Any) -> ARTM:
    return ARTM(n_jobs=1, prediction_steps=0, **settings).fit(corpus)


def with_table(corpus: Corpus, **columns: Any) -> Corpus:
    return Corpus(corpus.batches, corpus.encoder, lambda: corpus.documents.with_columns(**columns))


def label_phi(model: ARTM) -> Any:
    return model.phi_[model.encoder_.vocabulary.modalities["label"]]


def show(name: str, measure: str, values: Any) -> None:
    print_row(name, measure, *(f"{value:.4f}" for value in values))


def main() -> None:
    print_header("Regularizer", "Measure, on test documents unless stated", "Without", "With")
    training, test = load("movie_scale")
    models = [fit(training, target="rating", regularizers=own) for own in ([Regress(tau=0)], [])]
    show("regress", "movie_scale: R², no tilting", (model.score(test) for model in models))

    training, test = load("reuters21578")
    light = {"label": "label", "labeled_lda": True, "modality_weights": {"label": 1}, "max_passes": 20}
    models = [fit(training, regularizers=own, **light) for own in ([LabelTopics(tau=0)], [])]
    macro = (model.evaluate(test)["heldout_f1_macro"] for model in models)
    show("label_topics", "Reuters, labels at weight 1: macro F1", macro)

    training, test = load("20ng")
    names, own = np.unique(training.documents["label"].to_numpy(), return_inverse=True)
    truth, rng = names.searchsorted(test.documents["label"].to_numpy()), np.random.default_rng(0)
    # One document in fifty has its label, and each is told three of the groups that it is not in.
    few = pl.when(pl.Series(rng.random(len(own)) < 0.02)).then("label")
    denied = names[(own[:, None] + rng.integers(1, len(names), (len(own), 3))) % len(names)].tolist()
    partly = with_table(training, label=few, denied=pl.Series(denied))
    models = [fit(partly, label="label", **more) for more in ({}, {"negative_label": "denied"})]
    wrong = (1 - (m.transform(test) @ label_phi(m).T)[np.arange(len(truth)), truth].mean() for m in models)
    show("negative_labels", "20ng, 2% labelled: the probability of wrong labels", wrong)
    show("negative_labels", "the same: accuracy", (model.score(test) for model in models))

    shares = np.bincount(own) / len(own)
    models[1] = fit(
        partly, label="label", regularizers=[LabelShares(shares=dict(zip(names, shares, strict=True)))]
    )
    apart = (entropy(shares, label_phi(m) @ m.transform(test).mean(axis=0)) for m in models)
    show("label_shares", "20ng, 2% labelled: KL of p(c) from the true shares", apart)
    show("label_shares", "the same: accuracy", (model.score(test) for model in models))


if __name__ == "__main__":
    main()
