"""Labels and targets: held-out quality and one thread's CPU seconds, beside peers and linear models.

    python -m experiments.benchmarks.supervision [20ng] [reuters] [movies] [splits]

gensim has neither Labeled LDA nor sLDA. A peer is shown at each rung of a ladder of sweeps, and its labels
get the threshold that is best on the test documents themselves.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import vstack
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, r2_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from artm_engine import ARTM, Corpus
from experiments.benchmarks.fitters.job import Documents
from experiments.benchmarks.fitters.supervised_job import timed
from experiments.benchmarks.libraries import execute
from experiments.benchmarks.supervision_data import load
from experiments.benchmarks.tables import print_header, print_row

LABELED_LADDERS = {
    "tomotopy": [(2, 5), (10, 10), (30, 30), (100, 100)],
    "topica": [("sparse", 2, 4), ("sparse", 10, 10), ("sparse", 100, 30), ("cvb0", 2, 4), ("cvb0", 10, 10)],
}
SUPERVISED_LADDERS = {
    "tomotopy": [(25, 20), (50, 20), (100, 50), (200, 50), (500, 100)],
    "topica": [("gibbs", 25, 10), ("gibbs", 100, 10), ("variational", 3, 10)],
}
Run = tuple[str, Any, list[float]]


def ours(name: str, training: Corpus, test: Corpus, **settings: Any) -> Run:
    """A few documents first, so that loading the kernels is not timed."""
    ARTM(n_jobs=1, **settings).fit(training.subset(range(0, len(training), 20)))
    model, fitting = timed(partial(ARTM(n_jobs=1, **settings).fit, training))
    predicted, predicting = timed(partial(model.predict, test))
    return f"ours, {name}", predicted, [fitting, predicting]


def linear(name: str, estimator: Any, training: Corpus, y: Any, test: Corpus) -> Run:
    model = make_pipeline(TfidfTransformer(sublinear_tf=True), estimator)
    fitting = timed(partial(model.fit, training.matrix(), y))[1]
    predicted, predicting = timed(partial(model.predict, test.matrix()))
    return f"{name} on tf-idf", predicted, [fitting, predicting]


def peers(ladders: dict[str, Any], training: Corpus, test: Corpus, **options: Any) -> Iterator[Run]:
    counts = vstack([training.matrix(), test.matrix()], format="csr").astype(np.int64)
    indptr, tokens = np.append(0, counts.sum(axis=1).cumsum()), counts.indices.repeat(counts.data)
    documents = Documents(indptr, tokens, np.array(training.vocabulary.tokens), np.array([]))
    for library, ladder in ladders.items():
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            documents.save(folder / "documents.npz")
            (folder / "options.json").write_text(json.dumps(options | {"ladder": ladder}))
            execute(library, f"{library}_supervised", folder)
            for path in sorted(folder.glob("rung-*.npz")):
                with np.load(path) as rung:
                    yield f"{library}, {rung['setting']}", rung["outputs"], rung["seconds"].tolist()


def show(run: Run, *figures: float) -> None:
    fitting, predicting = run[2]
    times = (f"{seconds:.3f}" for seconds in (fitting, predicting, fitting + predicting))
    print_row(run[0], *(f"{figure:.3f}" for figure in figures), *times)


def newsgroups() -> None:
    training, test = load("20ng")
    y, truth = (corpus.documents["label"].to_numpy() for corpus in (training, test))
    print_header("20ng, by date", "Accuracy", "Fit, s", "Predict, s", "Both, s")
    for run in (
        ours("default", training, test, label="label"),
        ours("50 topics", training, test, label="label", n_topics=50),
        ours("no tilting", training, test, label="label", prediction_steps=0),
        linear("linear SVM", LinearSVC(), training, y, test),
    ):
        show(run, np.mean(run[1] == truth))


def reuters() -> None:
    training, test = (c.subset(c.matrix().sum(axis=1) > 0) for c in load("reuters21578"))
    answers = training.documents["label"].to_list()
    labels = MultiLabelBinarizer().fit(answers)
    truth = labels.transform(test.documents["label"].to_list())

    def f1(given: Any) -> list[float]:
        return [f1_score(truth, given, average=mean, zero_division=0) for mean in ("micro", "macro")]

    print_header("Reuters ModApte", "Micro F1", "Macro F1", "Fit, s", "Predict, s", "Both, s")
    for run in (
        ours("default", training, test, label="label"),
        ours("Labeled LDA", training, test, label="label", labeled_lda=True),
        ours("Labeled LDA, 1 pass", training, test, label="label", labeled_lda=True, max_passes=1),
    ):
        show(run, *f1(labels.transform(run[1])))
    run = linear("linear SVM", OneVsRestClassifier(LinearSVC()), training, labels.transform(answers), test)
    show(run, *f1(run[1]))
    for run in peers(LABELED_LADDERS, training, test, answers=answers, labels=labels.classes_.tolist()):
        shares = run[1] / run[1].max(axis=1, keepdims=True)
        show(run, *np.max([f1(shares >= least) for least in np.linspace(0.1, 1, 10)], axis=0))


def movies() -> None:
    training, test = load("movie_scale")
    y, truth = (corpus.documents["rating"].to_numpy() for corpus in (training, test))
    print_header("movie_scale, 20 topics", "R²", "Fit, s", "Predict, s", "Both, s")
    for run in (
        ours("default", training, test, target="rating"),
        ours("recipe fast", training, test, target="rating", recipe="fast"),
        ours("no tilting", training, test, target="rating", prediction_steps=0),
        linear("ridge", Ridge(), training, y, test),
    ):
        show(run, r2_score(truth, run[1]))
    for run in peers(SUPERVISED_LADDERS, training, test, answers=y.tolist(), labels=None):
        show(run, r2_score(truth, run[1]))


def movie_splits() -> None:
    print_header("movie_scale, other splits", "Ours, R²", "Ridge, R²")
    for seed in range(1, 5):
        training, test = load("movie_scale", seed)
        y, truth = (corpus.documents["rating"].to_numpy() for corpus in (training, test))
        runs = ours("", training, test, target="rating"), linear("", Ridge(), training, y, test)
        print_row(seed, *(f"{r2_score(truth, run[1]):.3f}" for run in runs))


if __name__ == "__main__":
    parts = {"20ng": newsgroups, "reuters": reuters, "movies": movies, "splits": movie_splits}
    for part in sys.argv[1:] or parts:
        parts[part]()
