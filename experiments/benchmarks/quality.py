"""The default fit's topics against the peers': `python -m experiments.benchmarks.quality`.

The peers take about an hour, so their scores are stored; delete an entry to have it fitted again.
"""

import argparse
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import fmean, geometric_mean

from experiments.benchmarks import corpora, libraries
from experiments.benchmarks.fitters.job import Result
from experiments.benchmarks.scorer import Scorer
from experiments.benchmarks.tables import print_header, print_row

# The last two corpora played no part in choosing the defaults.
CASES = [
    ("20ng", 20),
    ("nips", 100),
    ("ru_rt", 50),
    ("searchsnippets", 10),
    ("searchsnippets", 20),
    ("stackoverflow", 20),
    ("reuters", 200),
]
PASSES = {"artm": None, "bigartm": 30, "tomotopy": 1000, "mallet": 1000, "topica": 1000}
NAMES = {"artm": "Ours", "bigartm": "BigARTM", "tomotopy": "tomotopy", "mallet": "MALLET", "topica": "topica"}
SEEDS = range(3)
STORED = Path(__file__).with_name("peer_scores.json")

Scores = dict[str, float]

scorer = cache(Scorer)


def scores(library: str, name: str, topics: int, seed: int) -> Scores:
    key, stored = f"{library}-{name}-{topics}-{seed}", json.loads(STORED.read_text())
    if key in stored:
        return dict(stored[key])

    def fit(threads: int) -> Result:
        options = {"topics": topics, "passes": PASSES[library], "seed": seed, "threads": threads}
        return libraries.fit(library, scorer(name).training, **options)

    if library == "artm":
        return scorer(name)(fit(threads=2).phi)
    kept = corpora.SCRATCH / "fits" / f"{key}.npz"
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        # On one thread the samplers are exact, and at their best.
        fit(threads=1).save(kept)
    stored[key] = {score: round(value, 4) for score, value in scorer(name)(Result.load(kept).phi).items()}
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in sorted(stored.items()))
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return dict(stored[key])


def mean(rows: Iterable[Scores]) -> Scores:
    """Geometric for perplexity, whose scale differs between corpora. NMI is over the rows that have it."""
    rows = list(rows)
    return {
        score: (geometric_mean if score == "perplexity" else fmean)(values)
        for score in ("perplexity", "npmi", "nmi", "diversity")
        if (values := [row[score] for row in rows if score in row])
    }


def show(title: str, by_library: dict[str, Scores]) -> None:
    def cell(row: Scores) -> str:
        shares = (
            f"{row[score]:.3f}".replace("0.", ".") if score in row else "–"
            for score in ("npmi", "nmi", "diversity")
        )
        return " / ".join([f"{row['perplexity']:.0f}", *shares])

    print_row(title, *map(cell, by_library.values()))


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("Perplexity / NPMI / NMI / diversity\n")
    print_header("Corpus, topics", *NAMES.values())
    by_corpus: dict[str, list[dict[str, Scores]]] = {}
    for name, topics in CASES:
        row = {library: mean(scores(library, name, topics, seed) for seed in SEEDS) for library in NAMES}
        by_corpus.setdefault(name, []).append(row)
        show(f"{name}, {topics}", row)
    overall = {
        library: mean(mean(row[library] for row in rows) for rows in by_corpus.values()) for library in NAMES
    }
    show("Mean of the corpora", overall)


if __name__ == "__main__":
    main()
