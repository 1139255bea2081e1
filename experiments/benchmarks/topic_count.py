"""How well and how fast auto finds planted topics: `python -m experiments.benchmarks.topic_count [PART...]`.

The parts are `hdp`, `selection`, `robust`, `fading` and `real`. `hdp-128`, in which HDP starts from as many
topics as auto does, takes minutes and runs only if named. Everything runs on one thread.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine import ARTM
from artm_engine.regularizers import SelectTopics
from experiments.benchmarks import libraries
from experiments.benchmarks.corpora import FILES, load
from experiments.benchmarks.fitters.job import Documents
from experiments.benchmarks.tables import print_header, print_row

Counts = NDArray[np.int64]

SEEDS = 10
SWEEPS = 1000
SELECTING = 0.1, 0.2, 0.3
# Smaller topics of HDP's are not counted.
LEAST_SHARE = 0.001
OTHER_SETTINGS: dict[str, dict[str, Any]] = {
    "2 topics": {"topics": 2},
    "3 topics": {"topics": 3},
    "100 topics, 2,000 documents": {"topics": 100, "documents": 2000},
    "Sizes falling as 1/rank": {"topics": 25, "skew": 1},
    "5,000 documents of 8 to 20 words": {"topics": 15, "documents": 5000, "lengths": (8, 20)},
    "60 documents": {"topics": 5, "documents": 60},
    "200 words": {"topics": 12, "words": 200},
    "10,000 words, β = 0.01": {"topics": 40, "words": 10_000, "beta": 0.01},
    "β = 1": {"topics": 20, "beta": 1},
    "α = 0.01": {"topics": 60, "alpha": 0.01},
    "α = 0.3": {"topics": 60, "alpha": 0.3},
    "α = 1": {"topics": 30, "alpha": 1},
    "No topics": {"topics": 1},
}


def plant(
    seed: int,
    topics: int,
    documents: int = 500,
    words: int = 1000,
    lengths: tuple[int, int] = (100, 600),
    alpha: float = 0.1,
    beta: float = 0.1,
    skew: float = 0,
) -> Counts:
    """The defaults are the setting of Vorontsov and Potapenko (2014)."""
    rng, sizes = np.random.default_rng(seed), np.arange(1.0, topics + 1) ** -skew
    phi = rng.dirichlet(np.full(words, beta), topics)
    theta = rng.dirichlet(alpha * sizes / sizes.mean(), documents)
    return rng.multinomial(rng.integers(*lengths, documents, endpoint=True), theta @ phi)


def auto(counts: Any, seed: int) -> tuple[dict[str, Any], float]:
    """The choice, and the seconds for it and the fit that follows."""
    start = time.perf_counter()
    model = ARTM("auto", random_state=seed, n_jobs=1).fit(counts)
    return model.fitted_.progress.topic_count, time.perf_counter() - start


def shown(choice: dict[str, Any]) -> str:
    forms = {"clear": "{number}", "range": "{number} ({low}–{high})", "none": "none"}
    return forms[choice["verdict"]].format(**choice)


def hdp(counts: Counts, start: int) -> tuple[int, float]:
    rng, words = np.random.default_rng(0), np.arange(counts.shape[1], dtype=np.int32)
    tokens = np.concatenate([rng.permutation(words.repeat(row)) for row in counts])
    documents = Documents(np.cumsum([0, *counts.sum(axis=1)]), tokens, words.astype(str), np.array([""]))
    options = {"passes": SWEEPS, "threads": 1, "seed": 0, "topics": start}
    result = libraries.run("tomotopy", "tomotopy_hdp", documents, options)
    sizes = result.phi.sum(axis=1)
    return int(np.count_nonzero(sizes >= LEAST_SHARE * sizes.sum())), float(result.seconds)


def against_hdp(start: int = 2) -> None:
    """By default HDP starts from 2 topics, as it comes, which is also when it is fastest."""
    print_header(
        "Planted", "Chosen", "Within 10%", "Seconds", f"HDP from {start}: topics", "Seconds", "Ratio"
    )
    for topics in (10, 30, 60):
        choices, times = zip(*(auto(plant(seed, topics), seed) for seed in range(SEEDS)), strict=True)
        near, seconds = sum(abs(each["number"] - topics) <= topics / 10 for each in choices), np.median(times)
        found, theirs = hdp(plant(0, topics), start)
        cells = found, f"{theirs:.1f}", f"{theirs / seconds:.0f}×"
        print_row(topics, ", ".join(map(shown, choices)), f"{near} of {SEEDS}", f"{seconds:.2f}", *cells)


def selection(start: int = 128) -> None:
    """The regularizer alone, as in Vorontsov's textbook: one fit from too many topics, with no choosing."""
    print_header("Planted", *(f"Left at τ = {tau}, three seeds" for tau in SELECTING), "Seconds a fit")
    for topics in (10, 30, 60):
        left, times = [], []
        for tau in SELECTING:
            found = []
            for seed in range(3):
                counts, own = plant(seed, topics), [SelectTopics(tau=tau, start=10)]
                began = time.perf_counter()
                model = ARTM(start, regularizers=own, random_state=seed, n_jobs=1).fit(counts)
                times.append(time.perf_counter() - began)
                found.append(start - model.scores_["dead_topics"])
            left.append(", ".join(map(str, found)))
        print_row(topics, *left, f"{np.median(times):.2f}")


def robust() -> None:
    print_header("Change from the setting", "Planted", "Chosen, three seeds")
    for name, setting in OTHER_SETTINGS.items():
        choices = (auto(plant(seed, **setting), seed)[0] for seed in range(3))
        print_row(name, setting["topics"], ", ".join(map(shown, choices)))


def fading(topics: int = 30) -> None:
    """NIPS's papers are drawn again from a model of them. Each token is then real with some probability."""
    real = load("nips").matrix().toarray().astype(np.int64)
    model, rng = ARTM(topics, distinctness=0, n_jobs=1), np.random.default_rng(0)
    words = model.fit_transform(real).astype(np.float64) @ model.components_
    drawn = rng.multinomial(real.sum(axis=1), words / words.sum(axis=1, keepdims=True))
    print_header(
        "Share of real text", f"Chosen, of {topics} planted", "Gain added by twice the planted topics"
    )
    for share in (0, 0.25, 0.5, 0.75, 0.9, 1):
        choice, _ = auto(rng.binomial(real, share) + rng.binomial(drawn, 1 - share), 0)
        at, twice = np.interp([topics, 2 * topics], choice["curve"]["topics"], choice["curve"]["gain"])
        print_row(f"{share:.0%}", shown(choice), f"{twice / at - 1:+.1%}")


def real_text() -> None:
    print_header("Corpus", "Documents", "Chosen", "Seconds")
    for name in FILES:
        choice, seconds = auto(load(name).matrix(), 0)
        print_row(name, f"{len(load(name)):,}", shown(choice), f"{seconds:.1f}")


USUAL: dict[str, Callable[[], None]] = {
    "hdp": against_hdp,
    "selection": selection,
    "robust": robust,
    "fading": fading,
    "real": real_text,
}
PARTS = USUAL | {"hdp-128": lambda: against_hdp(128)}


def main() -> None:
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        raise SystemExit(f"There is no part {min(unknown)!r}; there are: {', '.join(PARTS)}.")
    # Loads the kernels.
    auto(plant(0, 3, documents=50), 0)
    for name in sys.argv[1:] or USUAL:
        PARTS[name]()
        print()


if __name__ == "__main__":
    main()
