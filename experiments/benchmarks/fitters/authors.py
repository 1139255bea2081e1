"""Each library's author-topic model and CTM. A document's label is its authors, joined by "|".

Ψ, with the authors in sorted order, and the CPU time go to the file that the option `extras` names.
Putting the documents in a library's own form is not timed.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from experiments.benchmarks.fitters.job import Job

Fit = tuple[Callable[[], object], Callable[[], tuple[Any, Any, Any]]]
"""What trains, and what then gives Φ, its words and Ψ."""


def artm(job: Job, bylines: list[list[str]] | None) -> Fit:
    import polars as pl

    from artm_engine import ARTM, Corpus

    options, plain = job.options, Corpus.from_matrix(job.documents.matrix())
    table = plain.documents.with_columns(pl.Series("author", job.documents.labels))
    corpus = Corpus(plain.batches, plain.encoder, lambda: table)
    own: dict[str, Any] = {"authors": "author"} if bylines else {"correlated": True}
    model = ARTM(options["topics"], n_jobs=options["threads"], **own | options.get("settings", {}))
    # Compiles the kernels, or loads them.
    ARTM(**model.get_params() | {"n_topics": 2}).fit(corpus.subset(range(50)))

    def psi() -> Any:
        return model.author_topics().sort("author").select("^topic_.*$").to_numpy()

    return lambda: model.fit(corpus), lambda: (model.components_, slice(None), bylines and psi())


def gensim(job: Job, bylines: list[list[str]]) -> Fit:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import AuthorTopicModel

    corpus = list(Sparse2Corpus(job.documents.matrix(), documents_columns=False))
    words = {w: str(w) for w in range(len(job.documents.words))}
    model = AuthorTopicModel(
        num_topics=job.options["topics"],
        id2word=words,
        passes=job.options["passes"],
        eval_every=0,
        random_state=0,
    )

    def read() -> tuple[Any, Any, Any]:
        gamma = model.state.gamma[[model.author2id[name] for name in sorted(model.author2id)]]
        return model.get_topics(), slice(None), gamma / gamma.sum(axis=1, keepdims=True)

    return lambda: model.update(corpus, doc2author=dict(enumerate(bylines))), read


def topica(job: Job, bylines: list[list[str]] | None) -> Fit:
    import topica

    options, corpus = job.options, topica.Corpus.from_documents(job.documents.texts())
    common = {"iters": options["passes"], "progress": False}
    model = (topica.AuthorTopic if bylines else topica.CTM)(options["topics"], **options.get("settings", {}))

    def train() -> None:
        if bylines:
            model.fit(corpus, bylines, **common)
        else:
            model.fit(corpus, num_threads=options["threads"], keep_eta_cov=False, **common)

    def read() -> tuple[Any, Any, Any]:
        psi = bylines and np.asarray(model.author_topic)[np.argsort(model.authors)]
        return np.asarray(model.topic_word), [int(word) for word in model.vocabulary], psi

    return train, read


def tomotopy(job: Job, bylines: None) -> Fit:
    import tomotopy

    model = tomotopy.CTModel(k=job.options["topics"], seed=0)
    for name, value in job.options.get("settings", {}).items():
        setattr(model, name, value)
    for text in job.documents.texts():
        model.add_doc(text)

    def read() -> tuple[Any, Any, Any]:
        phi = np.array([model.get_topic_word_dist(t) for t in range(model.k)])
        return phi, [int(word) for word in model.used_vocabs], None

    return lambda: model.train(job.options["passes"], workers=job.options["threads"]), read


def main() -> None:
    job = Job()
    options = job.options
    bylines = [label.split("|") for label in job.documents.labels.tolist()] if options["authors"] else None
    fitters: dict[str, Callable[[Job, Any], Fit]] = {f.__name__: f for f in (artm, gensim, topica, tomotopy)}
    train, read = fitters[options["library"]](job, bylines)
    start = time.process_time()
    with job.measure():
        train()
    cpu = time.process_time() - start
    phi, columns, psi = read()
    np.savez(options["extras"], cpu=cpu, psi=np.zeros(0) if psi is None else psi)
    job.finish(phi, columns)


if __name__ == "__main__":
    main()
