"""What the default fit's quality costs: `python -m experiments.benchmarks.quality_time`.

Times it beside tomotopy on every case of the quality benchmark, and plots quality against time for all.
"""

import argparse
from statistics import geometric_mean
from typing import Any

from matplotlib.figure import Figure

from experiments.benchmarks import corpora, libraries
from experiments.benchmarks.fitters.job import Result
from experiments.benchmarks.quality import CASES, NAMES, PASSES, scorer
from experiments.benchmarks.tables import print_header, print_row

PLOTTED = "20ng", 20
SWEEPS = 30, 100, 300, 1000
CURVES: dict[str, list[dict[str, Any]]] = {
    "artm": [{"settings": {"recipe": "fast"}}, {"passes": 10}, {}],
    "bigartm": [{"passes": n} for n in (5, 15, 30)],
    **{library: [{"passes": n} for n in SWEEPS] for library in ("tomotopy", "mallet", "topica")},
}
AXES = {"perplexity": "Held-out perplexity (lower is better)", "npmi": "NPMI", "nmi": "NMI with the labels"}


def fit(library: str, name: str, topics: int, **options: Any) -> Result:
    usual = {"topics": topics, "passes": PASSES[library], "seed": 0, "threads": 2}
    return libraries.fit(library, scorer(name).training, **usual | options)


def table() -> None:
    print_header("Corpus, topics", "tomotopy, s", "Ours, s", "Times faster")
    ratios = []
    for name, topics in CASES:
        peer, ours = (fit(library, name, topics).seconds for library in ("tomotopy", "artm"))
        ratios.append(peer / ours)
        print_row(f"{name}, {topics}", f"{peer:.1f}", f"{ours:.2f}", f"{peer / ours:.1f}")
    print(f"\nGeometric mean {geometric_mean(ratios):.1f} times.")


def plot() -> None:
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    axes = dict(zip(AXES, figure.subplots(1, len(AXES)), strict=True))
    for library, budgets in CURVES.items():
        results = [fit(library, *PLOTTED, **budget) for budget in budgets]
        scores = [scorer(PLOTTED[0])(result.phi) for result in results]
        for score, each in axes.items():
            each.semilogx(
                [r.seconds for r in results], [s[score] for s in scores], "o-", label=NAMES[library]
            )
            each.set(xlabel="Seconds on two threads", title=AXES[score])
    axes["perplexity"].legend()
    figure.savefig(corpora.ROOT / "docs" / "quality-time.png", dpi=90)


def main() -> None:
    parts = {"table": table, "plot": plot}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for name, part in parts.items():
        if only in (None, name):
            part()


if __name__ == "__main__":
    main()
