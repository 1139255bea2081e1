"""Our Gibbs sampler against tomotopy's, on one thread: `python -m experiments.benchmarks.gibbs`.

Each time is a whole fit's. Ours includes a perplexity and an averaged Φ for every sweep, and the final
scores; tomotopy's includes learning α. Both sample the training part of a corpus.
`--exact SEEDS` instead compares the held-out perplexity of our chain with that of an exact one.
"""

import argparse
import time
from itertools import product
from statistics import geometric_mean, mean, stdev
from unittest.mock import patch

from artm_engine import ARTM
from artm_engine.em.gibbs import grid
from experiments.benchmarks import corpora, libraries
from experiments.benchmarks.scorer import Scorer
from experiments.benchmarks.tables import print_header, print_row

# Few, to keep the run short. That does not favour us: our sweeps get cheaper as the chain settles.
SWEEPS = {"20ng": 50, "searchsnippets": 200}
TOPICS = 20, 100, 400
HEADER = ["Corpus, topics", "Sweeps", "tomotopy, ns a token", "Ours, ns a token", "Times faster"]
INFERENCE = {"passes": 10, "documents": 500, "sweeps": 100}
SCORES = {"perplexity": ".0f", "npmi": ".3f"}


def compare(name: str, topics: int, sweeps: int, scored: bool) -> tuple[float, list[str]]:
    """How many times faster we are on one case, and its row of the table."""
    documents, _ = corpora.split(corpora.load(name))
    common = {"topics": topics, "passes": sweeps, "seed": 0, "threads": 1}
    peer = libraries.fit("tomotopy", documents, **common)
    ours = libraries.fit("artm", documents, **common, settings={"algorithm": "gibbs"})
    ratio = peer.seconds / ours.seconds
    times = (f"{each.seconds * 1e9 / sweeps / len(documents.tokens):.0f}" for each in (peer, ours))
    row = [f"{name}, {topics}", str(sweeps), *times, f"{ratio:.1f}"]
    if scored:
        scores = list(map(Scorer(name), (peer.phi, ours.phi)))
        row += [" / ".join(format(each[score], form) for each in scores) for score, form in SCORES.items()]
    return ratio, row


def compare_inference(name: str, topics: int) -> list[str]:
    documents, _ = corpora.split(corpora.load(name))
    peer = libraries.run("tomotopy", "tomotopy_inference", documents, {"topics": topics, **INFERENCE}).seconds
    matrix, sweeps = documents.matrix(), INFERENCE["sweeps"]
    model = ARTM(topics, algorithm="gibbs", max_passes=INFERENCE["passes"], inference_passes=sweeps, n_jobs=1)
    model.fit(matrix).transform(matrix[:1])
    some, started = matrix[: INFERENCE["documents"]], time.perf_counter()
    model.transform(some)
    ours = time.perf_counter() - started
    times = (f"{each * 1e9 / sweeps / some.sum():.0f}" for each in (peer, ours))
    return [f"{name}, {topics}", str(sweeps), *times, f"{peer / ours:.1f}"]


def compare_exact(name: str, topics: int, sweeps: int, n_seeds: int) -> list[str]:
    matrix, row = corpora.load(name).matrix(), [f"{name}, {topics}", str(sweeps)]
    for limit in (float("inf"), grid.EXACT_TOKENS):
        models = [ARTM(topics, algorithm="gibbs", max_passes=sweeps, random_state=s) for s in range(n_seeds)]
        with patch.object(grid, "EXACT_TOKENS", limit):
            scores = [model.fit(matrix, holdout=0.1).scores_["heldout_perplexity"] for model in models]
        row.append(f"{mean(scores):.0f} ± {stdev(scores):.0f}")
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweeps", type=int, help="the same number for every case")
    parser.add_argument("--scores", action="store_true", help="also score both models")
    parser.add_argument("--exact", type=int, metavar="SEEDS", help="compare with the exact chain instead")
    arguments = parser.parse_args()
    if arguments.exact:
        print_header(*HEADER[:2], "Exact chain", "With groups and tiles")
        for name, topics in product(SWEEPS, TOPICS):
            print_row(*compare_exact(name, topics, arguments.sweeps or SWEEPS[name], arguments.exact))
        return
    header = HEADER + [f"{score}, tomotopy / ours" for score in SCORES if arguments.scores]
    print_header(*header)
    ratios = []
    for name, topics in product(SWEEPS, TOPICS):
        ratio, row = compare(name, topics, arguments.sweeps or SWEEPS[name], arguments.scores)
        ratios.append(ratio)
        print_row(*row)
    print(f"\nGeometric mean {geometric_mean(ratios):.1f} times, least {min(ratios):.1f} times.")
    print("\nInference:")
    print_header(*HEADER)
    for name, topics in product(SWEEPS, TOPICS):
        print_row(*compare_inference(name, topics))


if __name__ == "__main__":
    main()
