"""What is timed: each feature's Python call, its peers, its command and its request."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import optuna

import artm_flows
from artm_engine import ARTM, Corpus, Explorer, Index, score_topics
from artm_flows.sweeps.storage import open_storage
from experiments.benchmarks.everything import peers
from experiments.benchmarks.everything.peers import Peer, fitter, scaled, supervised, trained, whole
from experiments.benchmarks.everything.workload import Workload

Call = Callable[[Workload], Callable[[], object]]
"""Prepares, untimed, and gives the call to time."""


class Request(NamedTuple):
    route: str
    body: Callable[[Workload], object]
    same: Call
    """The Python call that gives the same answer."""


class Feature(NamedTuple):
    python: Call
    peers: Sequence[Peer] = ()
    command: str = ""
    """What follows `artm`. A name in braces is an attribute of the workload."""
    request: Request | None = None
    limit: float | None = None
    """The most seconds that the Python call may take."""


def fit(**options: Any) -> Call:
    return lambda x: partial(x.unfitted(**options).fit, x.corpus())


def fit_and_predict(**options: Any) -> Call:
    """On one thread and from tokens, as the peers' fitters are."""

    def prepare(x: Workload) -> Callable[[], object]:
        model, corpus = x.unfitted(n_jobs=1, **options), x.corpus()
        new = x.encoded(x.new_texts)
        return lambda: model.fit(corpus).predict(new)

    return prepare


def sweep(x: Workload) -> Callable[[], object]:
    forget_sweeps()
    options = {"topics": x.topics, "trials": TRIALS, "n_jobs": x.threads, "out": x.folder / "sweep"}
    return partial(artm_flows.sweep, x.file, track=False, **options)


def forget_sweeps() -> None:
    """Or the next would resume the last one, and run no trial."""
    storage = open_storage()
    for study in optuna.get_all_study_names(storage):
        optuna.delete_study(study_name=study, storage=storage)


def infer(texts: Callable[[Workload], list[str]]) -> Request:
    return Request("infer", lambda x: {"texts": texts(x)}, lambda x: partial(x.model.transform, texts(x)))


def row(x: Workload) -> Any:
    return x.encoded([x.text]).matrix()


def authored(library: str, *, authors: bool) -> peers.Sweeps:
    return fitter(library, "authors", lambda x: {"library": library}, authors=authors, extras="extras.npz")


RUN = "run {file} --out {out} --n-jobs {threads}"
FIT = RUN + " --topics {topics}"
PLAIN: dict[str, Any] = {"n_background": 0, "regularizers": [], "init": "random", "tol": 0}
PLAIN |= {"document_passes": 10, "reuse_theta": False}
PLAIN_FLAGS = " --init random --tol 0 --document-passes 10 --no-reuse-theta"
SEEDS, FORMULA, TRIALS = ("plot", "figure", "color", "legend"), "~party+rating", 10
MODELS = "tomotopy", "gensim", "sklearn"
LDA = fitter("tomotopy", "tomotopy_lda")
LABELED = scaled(
    "topica's Labeled LDA, one thread each", 100, supervised("topica", "package", lambda n: ["sparse", n, 30])
)

FEATURES = {
    "reading": Feature(lambda x: partial(Corpus.read, x.file), [peers.vectorizer], "inspect {file}"),
    "vowpal-wabbit": Feature(lambda x: partial(Corpus.read, x.vw_file, cache=x.out), [peers.parser]),
    "phrases": Feature(
        lambda x: partial(Corpus.read, x.file, phrases=True), [peers.phrases], "inspect {file} --phrases"
    ),
    "fit": Feature(fit(), [scaled("tomotopy", 1000, LDA)], FIT),
    "plain-em": Feature(
        fit(algorithm="em", max_passes=20, **PLAIN),
        [scaled("BigARTM", 20, fitter("bigartm", "bigartm"))],
        FIT + PLAIN_FLAGS + " --algorithm em --max-passes 20",
    ),
    "online": Feature(
        lambda x: fit(algorithm="online", max_passes=5, batch_size=len(x.table) // 4, **PLAIN)(x),
        [whole("BigARTM, 5 passes of 4 updates", fitter("bigartm", "bigartm", updates=4), 5)],
        FIT + PLAIN_FLAGS + " --algorithm online --max-passes 5",
    ),
    "gibbs": Feature(
        fit(algorithm="gibbs", max_passes=50),
        [scaled("tomotopy", 50, LDA)],
        FIT + " --algorithm gibbs --max-passes 50",
    ),
    "infer-many": Feature(
        lambda x: partial(x.model.transform, x.encoded(x.new_texts).matrix()),
        trained("many", *MODELS, "bigartm"),
        "transform {results} {new_file} --out {out}/theta.parquet",
        infer(lambda x: x.new_texts[:100]),
    ),
    "infer-row": Feature(lambda x: partial(x.model.transform, row(x)), trained("row", *MODELS), limit=1e-3),
    "infer-text": Feature(
        lambda x: partial(x.model.transform, [x.text]),
        trained("text", *MODELS),
        request=infer(lambda x: [x.text]),
        limit=1e-3,
    ),
    "load": Feature(lambda x: partial(ARTM.load, x.results / "model"), trained("load", *MODELS, "bigartm")),
    "save": Feature(lambda x: partial(x.model.save, x.out), trained("save", *MODELS, "bigartm")),
    "topics": Feature(
        lambda x: x.model.topics,
        trained("topics", *MODELS),
        request=Request("topics", lambda x: None, lambda x: x.model.topics),
    ),
    "coherence": Feature(
        lambda x: partial(score_topics, x.model.topics()["words"].to_list(), x.corpus(), ["npmi"]),
        [partial(peers.coherence, "tomotopy")],
    ),
    "perplexity": Feature(
        lambda x: partial(x.model.score, x.encoded(x.new_texts).matrix()), trained("perplexity", *MODELS)
    ),
    "topic-count": Feature(
        fit(n_topics="auto"),
        [scaled("tomotopy's HDP", 1000, fitter("tomotopy", "tomotopy_hdp", topics=2))],
        RUN + " --topics auto",
    ),
    "sweep": Feature(sweep, [peers.trials], FIT.replace("run", "sweep") + f" --trials {TRIALS}"),
    "update": Feature(
        lambda x: partial(x.loaded().update, x.encoded(x.new_texts)),
        trained("update", "gensim", "sklearn"),
        "update {results} {new_file} --out {out}",
    ),
    "edit": Feature(
        lambda x: partial(x.loaded().edit, x.corpus(), merge=[0, 1], split=2, ban="default"),
        command="edit {results} {file} --merge 0,1 --split 2 --ban default --out {out}",
    ),
    "explorer": Feature(lambda x: lambda: Explorer(x.index.collection()).html, [peers.viewer]),
    "index": Feature(
        lambda x: partial(Index.build, x.model, x.file, x.out),
        [partial(peers.bm25, "index")],
        "index {copy_of_model} {file}",
    ),
    "search": Feature(
        lambda x: partial(x.index.rank, x.text),
        [partial(peers.bm25, "search")],
        "search {results} {text}",
        Request("search", lambda x: {"query": x.text}, lambda x: partial(x.index.search, x.text)),
    ),
    "search-words": Feature(
        lambda x: partial(x.index.rank, x.text, ranking="words"), [partial(peers.bm25, "search")]
    ),
    "labels": Feature(fit_and_predict(label="package"), [LABELED], FIT + " --label package"),
    "labeled-lda": Feature(fit_and_predict(label="package", labeled_lda=True, n_topics=None), [LABELED]),
    "regression": Feature(
        fit_and_predict(target="rating", n_topics=20),
        [
            scaled(
                "tomotopy's sLDA, one thread each", 200, supervised("tomotopy", "rating", lambda n: [n, 50])
            )
        ],
        FIT + " --target rating",
    ),
    "guides": Feature(
        fit(guides={"Plots": SEEDS}),
        [scaled("topica's SeededLDA", 200, fitter("topica", "topica_seeded", partial(peers.seeds, SEEDS)))],
        FIT + " --guide Plots:" + ",".join(SEEDS),
    ),
    "authors": Feature(
        fit(authors="author"),
        [
            scaled("gensim", 20, authored("gensim", authors=True)),
            scaled("topica", 100, authored("topica", authors=True)),
        ],
        FIT + " --authors author",
    ),
    "correlated": Feature(
        fit(correlated=True),
        [scaled("topica's CTM", 10, authored("topica", authors=False))],
        FIT + " --correlated",
    ),
    "time": Feature(
        fit(time="date"),
        [scaled("topica's Topics over Time", 200, fitter("topica", "topica_time", peers.dated))],
        FIT + " --time date",
    ),
    "effects": Feature(
        lambda x: partial(x.model.estimate_effects, x.corpus(), FORMULA),
        [peers.effects],
        "effects {results} {file} " + FORMULA,
    ),
    "links": Feature(
        fit(links="links"),
        [scaled("topica's RTM, Gibbs", 50, fitter("topica", "topica_rtm", peers.links, inference="gibbs"))],
        FIT + " --links links",
    ),
    "languages": Feature(
        lambda x: partial(x.unfitted().fit, x.corpus(x.parallel_file, parallel=["greek"])),
        [
            scaled(
                "topica's polylingual LDA",
                50,
                fitter("topica", "topica_polylingual", peers.parallel, settings={"alpha": 0.5, "beta": 0.1}),
            )
        ],
        FIT.replace("{file}", "{parallel_file}") + " --parallel greek",
    ),
    "hierarchy": Feature(
        fit(n_topics=None, levels=[6, 24], n_jobs=1),
        [scaled("tomotopy's hLDA, one thread each", 300, peers.tree)],
        RUN + " --levels 6,24",
    ),
    "short-texts": Feature(
        lambda x: partial(x.unfitted().fit, x.corpus(x.titles_file)),
        [
            whole(
                f"topica's {name}, {n} passes", fitter("topica", "topica_short", peers.titles, model=name), n
            )
            for name, n in (("BTM", 100), ("GSDMM", 30))
        ],
        FIT.replace("{file}", "{titles_file}"),
    ),
    "word-vectors": Feature(
        lambda x: partial(lambda fit: fit().word_vectors(), fit(n_topics=None, for_vectors=True)(x)),
        [whole("gensim's CBOW", fitter("gensim", "gensim_word2vec", sg=0))],
        RUN + " --for-vectors",
    ),
    "word-order": Feature(
        fit(bigram_model=True),
        [scaled("topica's Topical N-Grams", 100, fitter("topica", "topica_ngrams"))],
        FIT + " --bigram-model",
    ),
    "segmentation": Feature(
        lambda x: partial(x.model.segment, x.joined), [peers.tiling], "segment {results} {joined_file}"
    ),
}
