"""Search quality on Cranfield: mean average precision beside BM25's.

    python -m experiments.benchmarks.cranfield [--tuning-only]

The ranking's constants were chosen on the queries with odd ids; those with even ids are the test.
"""

import argparse
import json
import lzma
from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from artm_engine import ARTM, Corpus
from artm_engine.explore.search.index import Index
from artm_engine.explore.search.query import MAX_RESULTS
from experiments.benchmarks.corpora import SHARED
from experiments.benchmarks.tables import print_header, print_row

FOLDER = SHARED / "cranfield"
SEEDS = range(3)
Precisions = NDArray[np.float64]


def records(name: str) -> dict[str, str]:
    with lzma.open(FOLDER / f"{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
        return {record["id"]: record["text"] for record in map(json.loads, lines)}


def judgements() -> dict[str, set[str]]:
    relevant = defaultdict(set)
    for query, document, grade in map(str.split, (FOLDER / "qrels.tsv").read_text().splitlines()):
        if int(grade) > 0:
            relevant[query].add(document)
    return relevant


def average_precision(found: list[str], relevant: set[str]) -> float:
    ranks = np.flatnonzero([name in relevant for name in found[:MAX_RESULTS]]) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / len(relevant))


def bm25(counts: NDArray[np.float32], asked: NDArray[np.float32], k1: float, b: float) -> NDArray[np.float64]:
    """Queries × documents, written here so that the baseline owes the index nothing."""
    lengths, frequencies = counts.sum(axis=1, keepdims=True), (counts > 0).sum(axis=0)
    idf = np.log(1 + (len(counts) - frequencies + 0.5) / (frequencies + 0.5))
    weights = idf * counts * (k1 + 1) / (counts + k1 * (1 - b + b * lengths / lengths.mean()))
    return np.asarray(asked @ csr_array(weights).T)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning-only", action="store_true", help="leave the test queries unseen")
    tuning_only = parser.parse_args().tuning_only
    documents, relevant = records("docs"), judgements()
    queries = {name: text for name, text in records("queries").items() if int(name) % 2 or not tuning_only}
    is_tuning = np.array([int(name) % 2 == 1 for name in queries])
    names, texts = list(documents), list(documents.values())

    def precisions(rankings: list[list[str]]) -> Precisions:
        return np.array(
            [average_precision(found, relevant[q]) for q, found in zip(queries, rankings, strict=True)]
        )

    # The same stems and function words as the index, with no word dropped for its frequency.
    whole = Corpus.from_texts(texts, min_df=1, max_df=1, drop_boilerplate=False)
    counts, asked = whole.matrix().toarray(), whole.encoder.encode(queries.values()).matrix().toarray()
    grid = {
        (k1, b): precisions(
            [[names[d] for d in np.argsort(-row, kind="stable")] for row in bm25(counts, asked, k1, b)]
        )
        for k1, b in product((0.9, 1.2, 1.5, 2.0, 3.0), (0.4, 0.6, 0.75, 0.9))
    }
    k1, b = max(grid, key=lambda constants: grid[constants][is_tuning].mean())
    baseline, half = grid[k1, b], is_tuning if tuning_only else ~is_tuning

    def report(title: str, values: Precisions) -> None:
        samples = np.random.default_rng(0).choice(np.flatnonzero(half), (10_000, half.sum()))
        low, high = np.quantile(
            values[samples].sum(axis=1) / baseline[samples].sum(axis=1) - 1, [0.025, 0.975]
        )
        gain = f"{values[half].mean() / baseline[half].mean() - 1:+.1%} ({low:+.1%} to {high:+.1%})"
        print_row(
            title,
            f"{values[is_tuning].mean():.3f}",
            "" if tuning_only else f"{values[half].mean():.3f}",
            gain,
        )

    print_header("Ranking", "MAP, tuning", "MAP, test", "Over tuned BM25 (95% interval)")
    report("BM25, k1=1.2, b=0.75", grid[1.2, 0.75])
    report(f"BM25, tuned: k1={k1}, b={b}", baseline)
    corpus = Corpus.from_texts(texts, ids=names)
    # With one topic, topics tell no document from another, and the rest of the ranking is left.
    for n_topics in (20, 100, 1):
        models = [ARTM(n_topics=n_topics, random_state=seed).fit(corpus) for seed in SEEDS]
        indexes = [Index.build(model, corpus) for model in models]
        for ranking, title in [("both", "Default ranking"), ("topics", "Topics alone")][
            : 1 + (n_topics != 1)
        ]:
            options: dict[str, Any] = {"limit": MAX_RESULTS, "ranking": ranking}
            each = [
                precisions([index.rank(text, **options)["id"].to_list() for text in queries.values()])
                for index in indexes
            ]
            report(f"{title}, n_topics={n_topics}, mean of {len(SEEDS)} seeds", np.mean(each, axis=0))


if __name__ == "__main__":
    main()
