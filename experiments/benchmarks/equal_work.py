"""BigARTM's own algorithm on both engines: `python -m experiments.benchmarks.equal_work`."""

import argparse
import os
from statistics import geometric_mean
from typing import Any
from unittest.mock import patch

from experiments.benchmarks import corpora, libraries
from experiments.benchmarks.fitters.job import Result
from experiments.benchmarks.tables import print_header, print_row

CASES = [("20ng", 20), ("20ng", 100), ("nips", 100), ("nips", 400), ("searchsnippets", 20)]
EQUAL_WORK = {
    "n_background": 0,
    "regularizers": [],
    "algorithm": "em",
    "init": "random",
    "tol": 0,
    "document_passes": 10,
    "reuse_theta": False,
}
# Too weak to zero much of Φ or Θ, so that they cannot make the fit cheaper.
REGULARIZERS = [
    {"kind": "smooth_phi", "tau": 0.01},
    {"kind": "smooth_theta", "tau": 0.01},
    {"kind": "sparse_phi", "tau": 0.005},
    {"kind": "sparse_theta", "tau": 0.005},
    {"kind": "decorrelate", "tau": 0.005},
]
AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}
HEADER = [
    "Corpus, topics",
    "BigARTM, s",
    "Ours, s",
    "Times faster",
    "With AVX2 alone",
    "Regularizers add",
    "Two threads over one",
    "BigARTM, MB",
    "Ours, MB",
]


def compare(name: str, topics: int, passes: int, repeats: int) -> tuple[list[float], list[str]]:
    """How many times faster we are on one case, as usual and with AVX2 alone, and its row of the table."""

    def fit(library: str, threads: int = 2, **options: Any) -> Result:
        common = {"topics": topics, "passes": passes, "seed": 0, "threads": threads, "repeats": repeats}
        return libraries.fit(library, corpora.load(name), **common, **options)

    peer, ours = fit("bigartm"), fit("artm", settings=EQUAL_WORK)
    regularized = fit("artm", settings=EQUAL_WORK | {"regularizers": REGULARIZERS})
    alone = fit("artm", threads=1, settings=EQUAL_WORK)
    with patch.dict(os.environ, AVX2):
        narrow = fit("artm", settings=EQUAL_WORK)
    ratios = [peer.seconds / each.seconds for each in (ours, narrow)]
    return ratios, [
        f"{name}, {topics}",
        f"{peer.seconds:.2f}",
        f"{ours.seconds:.3f}",
        *(f"{ratio:.1f}" for ratio in ratios),
        f"{regularized.seconds / ours.seconds - 1:.0%}",
        f"{alone.seconds / ours.seconds:.2f}",
        f"{peer.megabytes:.1f}",
        f"{ours.megabytes:.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=3, help="each time is the best of this many fits")
    arguments = parser.parse_args()
    print_header(*HEADER)
    ratios = []
    for name, topics in CASES:
        pair, row = compare(name, topics, arguments.passes, arguments.repeats)
        ratios.append(pair)
        print_row(*row)
    for title, each in zip(("Geometric mean", "With AVX2 alone"), zip(*ratios, strict=True), strict=True):
        print(f"\n{title} {geometric_mean(each):.1f} times, least {min(each):.1f} times.")


if __name__ == "__main__":
    main()
