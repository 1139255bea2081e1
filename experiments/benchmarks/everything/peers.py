"""Timing a peer on a workload. Its settings are those of the feature's own benchmark."""

import json
import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from experiments.benchmarks import libraries
from experiments.benchmarks.everything.workload import Workload, for_peers
from experiments.benchmarks.fitters.job import Documents
from experiments.benchmarks.fitters.tree_job import Tree

# A slow peer gets this long, but at least this share of its sweeps.
ENOUGH_SECONDS, LEAST_SHARE = 1.0, 0.04


class Timing(NamedTuple):
    seconds: float
    peer: str
    """The library and its settings."""


Peer = Callable[[Workload], Timing]
Sweeps = Callable[[Workload, int], float]
"""The seconds that so many sweeps take."""


def scaled(name: str, sweeps: int, seconds_of: Sweeps) -> Peer:
    """Time one sweep and then several, and draw the line on, so that the set-up counts only once."""

    def peer(x: Workload) -> Timing:
        one = seconds_of(x, 1)
        n = min(sweeps, max(3, int(ENOUGH_SECONDS / one), int(LEAST_SHARE * sweeps)))
        seconds = seconds_of(x, n)
        rest = (sweeps - n) * max(seconds - one, 0) / (n - 1)
        return Timing(
            seconds + rest, f"{name}, {sweeps:,} passes{f' (scaled from {n})' if n < sweeps else ''}"
        )

    return peer


def fitter(
    library: str, module: str, more: Callable[[Workload], dict[str, Any]] = lambda x: {}, **options: Any
) -> Sweeps:
    """`more` gives the options that depend on the workload, and may give other `documents`."""

    def seconds_of(x: Workload, sweeps: int) -> float:
        given: dict[str, Any] = {"topics": x.topics, "threads": x.threads, "seed": 0, "passes": sweeps}
        given |= options | more(x)
        return float(libraries.run(library, module, given.pop("documents", x.documents), given).seconds)

    return seconds_of


def whole(name: str, seconds_of: Sweeps, sweeps: int = 0) -> Peer:
    return lambda x: Timing(seconds_of(x, sweeps), name)


def trained(task: str, *names: str) -> list[Peer]:
    """What the libraries take for a `task` of `fitters.trained_models`."""

    def peer(library: str, x: Workload) -> Timing:
        kept = x.folder / f"{library}.json"
        if not kept.exists():
            for_peers(x.encoded(x.new_texts)).save(x.folder / "new.npz")
            np.save(x.folder / "n_wt.npy", x.model.components_ * len(x.documents.tokens) / x.topics)
            forms = {form: x.model.encoder_.word_id(form) for form in re.findall(r"\w+", x.text.lower())}
            options = {"library": library, "folder": str(x.folder), "text": x.text, "forms": forms}
            fitter(library, "trained_models", lambda x: options)(x, 0)
        return Timing(json.loads(kept.read_text())[task], f"{library}, defaults")

    return [partial(peer, library) for library in names]


def vectorizer(x: Workload) -> Timing:
    printed = libraries.execute("sklearn", "count_vectorizer", x.folder, str(x.file), "english")
    return Timing(json.loads(printed)["wall"], "CountVectorizer with cached stems")


def phrases(x: Workload) -> Timing:
    joined = libraries.run("gensim", "gensim_phrases", x.documents, {}).phi[1]
    return Timing(vectorizer(x).seconds + float(joined), "CountVectorizer, then gensim's bigrams")


def parser(x: Workload) -> Timing:
    printed = libraries.execute("bigartm", "bigartm_parsing", x.folder, str(x.vw_file))
    return Timing(json.loads(printed)["wall"], "BigARTM's parser, with no dictionary")


def coherence(library: str, x: Workload) -> Timing:
    lists = np.argsort(-x.model.components_)[:, :10].tolist()
    return Timing(
        float(libraries.score(library, x.documents, lists=lists, measures=["c_npmi"]).seconds), library
    )


def trials(x: Workload) -> Timing:
    passes = int(pl.read_csv(x.folder / "sweep" / "trials.csv")["passes"].sum())
    return scaled("BigARTM, the trials alone", passes, fitter("bigartm", "bigartm"))(x)


def viewer(x: Workload) -> Timing:
    corpus = x.corpus()
    theta = x.model.transform(corpus).astype(np.float64)
    np.savez(
        x.folder / "model.npz",
        topic_term_dists=x.model.components_,
        doc_topic_dists=theta / theta.sum(axis=1, keepdims=True),
        doc_lengths=np.diff(x.documents.indptr),
        vocab=x.documents.words,
        term_frequency=corpus.word_counts,
    )
    return Timing(
        float(libraries.execute("pyldavis", "pyldavis_page", x.folder).split()[0]), "pyLDAvis, one process"
    )


def bm25(task: str, x: Workload) -> Timing:
    if not (kept := x.folder / "bm25s.json").exists():
        kept.write_text(libraries.execute("bm25s", "bm25s_index", x.folder, str(x.file), x.text))
    return Timing(json.loads(kept.read_text())[task], "bm25s with numba, words alone and no stems")


def supervised(library: str, column: str, rung: Callable[[int], list[Any]]) -> Sweeps:
    """To fit, and to predict the new documents."""

    def seconds_of(x: Workload, sweeps: int) -> float:
        answers = x.table[column].to_list()
        labels = sorted(set(answers)) if isinstance(answers[0], str) else None
        options = {"answers": [[each] for each in answers] if labels else answers, "labels": labels}
        with tempfile.TemporaryDirectory() as name:
            for_peers(x.encoded([*x.table["text"], *x.new_texts])).save(Path(name, "documents.npz"))
            Path(name, "options.json").write_text(json.dumps(options | {"ladder": [rung(sweeps)]}))
            libraries.execute(library, f"{library}_supervised", Path(name))
            with np.load(Path(name, "rung-00.npz")) as result:
                return float(result["seconds"].sum())

    return seconds_of


def tree(x: Workload, sweeps: int) -> float:
    options = {"model": "hlda", "settings": {"depth": 3, "eta": 0.1, "gamma": 0.7}, "out": str(x.folder)}
    libraries.run("tomotopy", "tomotopy_trees", x.documents, options | {"sweeps": [sweeps]})
    return float(Tree.load(x.folder / f"{sweeps}.npz").seconds)


def effects(x: Workload) -> Timing:
    columns: dict[str, Any] = {
        "party": np.array(x.table["party"].to_list()),
        "year": x.table["rating"].to_numpy(),
    }
    theta, lengths = x.model.transform(x.corpus()), np.diff(x.documents.indptr)
    np.savez(x.folder / "job.npz", theta=theta, lengths=lengths, president=x.documents.labels, **columns)
    seconds = libraries.execute("topica", "topica_effects", x.folder).split()[0]
    return Timing(float(seconds), "topica, given θ, 25 draws")


def tiling(x: Workload) -> Timing:
    job = {"texts": x.joined, "settings": [(20, 10)], "stop_words": ["the"]}
    (x.folder / "job.json").write_text(json.dumps(job), "utf-8")
    printed = libraries.execute("nltk", "nltk_texttiling", x.folder)
    return Timing(json.loads(printed)[0]["seconds"], "NLTK's TextTiling")


def seeds(words: tuple[str, ...], x: Workload) -> dict[str, Any]:
    return {"seeds": [x.model.encoder_.word_id(word) for word in words]}


def links(x: Workload) -> dict[str, Any]:
    rows = x.table.with_row_index("row")
    pairs = rows.select("links", source="row").explode("links").join(rows, left_on="links", right_on="id")
    return {"links": pairs.select("source", "row").rows(), "seeds": [0]}


def titles(x: Workload) -> dict[str, Any]:
    return {"documents": for_peers(x.corpus(x.titles_file))}


def dated(x: Workload) -> dict[str, Any]:
    return {"documents": replace(x.documents, labels=np.array(x.table["date"].cast(int).cast(str).to_list()))}


def parallel(x: Workload) -> dict[str, Any]:
    corpus = x.corpus(x.parallel_file, parallel=["greek"])
    counts = corpus.matrix()
    uses = counts.data.astype(np.int64)
    indptr, words = np.append(0, uses.cumsum())[counts.indptr], np.array(corpus.vocabulary.tokens)
    return {
        "documents": Documents(indptr, counts.indices.repeat(uses), words, x.documents.labels),
        "second_language_from": corpus.vocabulary.modalities["greek"].start,
    }
