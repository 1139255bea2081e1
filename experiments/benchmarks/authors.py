"""Author-topic and correlated topics beside their peers: `python -m experiments.benchmarks.authors`.

Every library gets the same tokens, and keeps its default settings. The peers are stopped while they are still
improving, so where one is behind, it would need longer yet to draw level. `--sweeps` multiplies their sweeps.
"""

import argparse
import tempfile
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine import Corpus
from artm_engine.text.cells import read_values
from experiments.benchmarks import corpora, libraries
from experiments.benchmarks.fitters.job import Documents
from experiments.benchmarks.scorer import MIXING, Scorer
from experiments.benchmarks.tables import print_header, print_row

FILES = {"postnauka": "postnauka/postnauka.vw.xz", "movie_scale": "movie_scale/movie_scale.jsonl.xz"}
TOPICS = 20
SWEEPS = {True: {"gensim": 20, "topica": 100}, False: {"tomotopy": 100, "topica": 10}}
"""For the author-topic model, and for CTM."""
TOWARDS_THE_MEAN = 0.01, 0.03, 0.1, 0.3


@cache
def corpus_of(name: str) -> Corpus:
    return Corpus.read(
        corpora.SHARED / (corpora.FILES | FILES)[name], cache=corpora.SCRATCH / "corpora" / "batches"
    )


@cache
def scorer(name: str) -> Scorer:
    """Of the documents that have an author, with words in 5 documents to half of them."""
    # `corpora.load` takes a prepared file where there is one.
    if not (path := corpora.SCRATCH / "corpora" / f"{name}-authors.npz").exists():
        corpus = corpus_of(name)
        counts, spans = corpus.matrix(), corpus.vocabulary.modalities
        if "author" in spans:
            signed, names = counts[:, spans["author"]].tolil().rows, corpus.vocabulary.tokens[spans["author"]]
            labels = np.array(["|".join(names[c] for c in own) for own in signed])
        else:
            labels = read_values(corpus.documents["author"])["value"].to_numpy().astype(str)
        counts = counts[:, spans[corpus.vocabulary.main]]
        frequency = (counts > 0).sum(axis=0)
        words = np.flatnonzero((frequency >= 5) & (frequency <= len(corpus) / 2))
        rows = np.flatnonzero((labels != "") & (counts[:, words].sum(axis=1) > 0))
        counts = counts[rows][:, words].astype(np.int64)
        tokens, indptr = np.repeat(counts.indices, counts.data), np.append(0, counts.sum(axis=1).cumsum())
        Documents(indptr, tokens.astype(np.int32), words.astype(str), labels[rows]).save(path)
    return Scorer(f"{name}-authors")


def author_perplexity(name: str, phi: NDArray[Any], psi: NDArray[Any]) -> float:
    """Of held-out documents from their known authors alone, in equal shares, at the best mixing."""
    training, held_out = corpora.split(corpora.load(f"{name}-authors"))
    names = sorted({author for label in training.labels for author in label.split("|")})
    signed = csr_array(np.array([np.isin(names, label.split("|")) for label in held_out.labels], float))
    sizes, n_w = signed.sum(axis=1), training.matrix().sum(axis=0)
    rows, words = np.flatnonzero(sizes), np.flatnonzero(n_w)
    counts = held_out.matrix()[rows][:, words].tocoo()
    p = np.einsum(
        "et,te->e", ((signed @ psi)[rows] / sizes[rows, None])[counts.row], phi[:, words[counts.col]]
    )
    mean, frequency = (each[words[counts.col]] for each in (psi.mean(axis=0) @ phi, n_w / n_w.sum()))
    mixed = (
        (1 - mixing) * ((1 - share) * p + share * mean) + mixing * frequency
        for share, mixing in product(TOWARDS_THE_MEAN, MIXING)
    )
    return min(float(np.exp(-np.average(np.log(each), weights=counts.data))) for each in mixed)


def measure(name: str, library: str, authors: bool, **options: Any) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        extras = Path(folder, "extras.npz")
        options |= {"library": library, "authors": authors, "topics": TOPICS, "extras": str(extras)}
        result = libraries.run(library, "authors", scorer(name).training, options)
        with np.load(extras) as arrays:
            cpu, psi = float(arrays["cpu"]), arrays["psi"]
    scores = scorer(name)(result.phi) | {"seconds": result.seconds, "cpu": cpu}
    return scores | ({"by_authors": author_perplexity(name, result.phi, psi)} if authors else {})


def table(authors: bool, threads: int, sweeps: float) -> None:
    quality = {"perplexity": "Perplexity from Φ"} | ({"by_authors": "From the authors"} if authors else {})
    print_header(
        "Corpus",
        "Author-topic" if authors else "CTM",
        *quality.values(),
        "NPMI",
        "Seconds",
        "CPU seconds",
        "Times ours",
        "By CPU",
    )
    for name in FILES:
        fits = {"Ours": measure(name, "artm", authors, threads=threads)}
        if authors and name == "movie_scale":
            fits["Ours, exact_authors"] = measure(
                name, "artm", authors, threads=threads, settings={"exact_authors": True}
            )
        for library, passes in SWEEPS[authors].items():
            passes = round(passes * sweeps)
            fits[f"{library}, {passes} sweeps"] = measure(
                name, library, authors, threads=threads, passes=passes
            )
        for label, own in fits.items():
            times = [f"{own[each]:.2f}" for each in ("seconds", "cpu")]
            ratios = [f"{own[each] / fits['Ours'][each]:.1f}" for each in ("seconds", "cpu")]
            print_row(
                name, label, *(f"{own[each]:.0f}" for each in quality), f"{own['npmi']:.3f}", *times, *ratios
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--sweeps", type=float, default=1)
    arguments = parser.parse_args()
    for authors in (True, False):
        table(authors, arguments.threads, arguments.sweeps)


if __name__ == "__main__":
    main()
