"""What a sweep gains over the default fit, and its front beside random search's and TopicNet's.

uv run python -m experiments.benchmarks.sweep_quality gains|fronts|topicnet [CORPUS ...]
"""

import argparse
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from optuna._hypervolume import compute_hypervolume

from artm_engine import ARTM
from artm_engine.em.simd import pad
from artm_engine.em.workers import Workers
from artm_flows.sweeps.finalists import mean
from artm_flows.sweeps.judge import Judge
from artm_flows.sweeps.outcome import Outcome
from experiments.benchmarks import libraries
from experiments.benchmarks.corpora import SCRATCH
from experiments.benchmarks.fitters.job import Result
from experiments.benchmarks.scorer import MIXING, SMOOTHING
from experiments.benchmarks.sweep_corpora import for_a_peer, splits, swept
from experiments.benchmarks.tables import print_header, print_row

SEEDS = range(5)
# About the time of the usual 100 trials, and half of it.
SECONDS = {"nips": (30, 15), "ru_rt": (45, 25), "reuters": (45, 25)}
TOPICNET_TOPICS = 20
MARGIN = 0.1

Points = NDArray[np.float64]


def gains(names: list[str]) -> None:
    """`artm sweep` with no options, on the test documents, as means over the finalists' seeds."""
    print_header("Corpus", "Topics", "NPMI, default", "NPMI, recommended", "Gain", "Perplexity", "Diversity")
    for name in names or ["20ng", "ru_rt", "nips", "reuters", "stackoverflow"]:
        best = swept(name).finalists[0]
        ours, default = mean(best.tests), mean(best.default_tests)
        print_row(
            name,
            best.trial.n_topics,
            *(f"{x:.3f}" for x in (default["npmi"], ours["npmi"], ours["npmi"] - default["npmi"])),
            f"{ours['heldout_perplexity'] / default['heldout_perplexity'] - 1:+.1%}",
            f"{ours['diversity'] - default['diversity']:+.3f}",
        )


def fronts(names: list[str]) -> None:
    """Both searches have the same space, early stopping, seed and time."""
    print_header("Corpus", "Seconds", "Hypervolume, TPE", "Random", "Seeds won")
    for budgets, name in product(range(2), names or SECONDS):
        seconds = SECONDS[name][budgets]
        budget = {"minutes": seconds / 60, "finalist_seeds": 1}
        volumes = np.array(
            [
                hypervolumes(
                    [_front(swept(name, seed=seed, sampler=each, **budget)) for each in ("tpe", "random")]
                )
                for seed in SEEDS
            ]
        )
        won = np.count_nonzero(volumes[:, 0] > volumes[:, 1])
        print_row(name, seconds, *(f"{x:.3f}" for x in volumes.mean(axis=0)), f"{won} of {len(SEEDS)}")


def topicnet(names: list[str]) -> None:
    """At the recipe's own number of topics. All its models count, with no constraint."""
    print_header("Corpus", "Hypervolume", "TopicNet's", "Its models")
    for name in names or ["nips"]:
        ours, theirs = _front(swept(name, topics=TOPICNET_TOPICS, finalist_seeds=1)), _topicnet_points(name)
        print_row(name, *(f"{x:.3f}" for x in hypervolumes([ours, theirs])), len(theirs))


def hypervolumes(sets: list[Points]) -> list[float]:
    """Each score is scaled to its span over all the sets; the corner is a tenth of it past the worst."""
    pooled = np.vstack(sets)
    losses = [(pooled.max(axis=0) - points) / np.ptp(pooled, axis=0) for points in sets]
    return [float(compute_hypervolume(each, np.full(3, 1 + MARGIN))) / (1 + MARGIN) ** 3 for each in losses]


def _point(scores: dict[str, Any]) -> list[float]:
    return [scores["npmi"], -scores["heldout_perplexity"], scores["diversity"]]


def _front(outcome: Outcome) -> Points:
    return np.array([_point(trial.test) for trial in outcome.front])


def _topicnet_points(name: str) -> Points:
    """As in the scorer, each Φ gets the smoothing and mixing that give it the best perplexity."""
    parts, stored = splits(name), SCRATCH / "fits" / f"topicnet-{name}.npz"
    if not stored.exists():
        stored.parent.mkdir(exist_ok=True)
        options = {"topics": TOPICNET_TOPICS}
        libraries.run("topicnet", "topicnet_baseline", for_a_peer(parts.training), options).save(stored)
    result, judge = Result.load(stored), Judge(parts.test, parts.training, [])
    fitted = ARTM(TOPICNET_TOPICS, 1, regularizers=[], max_passes=1).fit(parts.training).fitted_
    fitted.settings.regularizers = []
    frequencies = (parts.training.word_counts / parts.training.word_counts.sum())[:, None]

    def scored(phi: NDArray[Any], smoothing: float, mixing: float) -> list[float]:
        mixed = pad((1 - mixing) * phi + mixing * frequencies)
        fitted.read_out = replace(fitted.state.with_phi(mixed), alpha=smoothing)
        return _point(judge.plain(fitted, workers))

    with Workers() as workers:
        points = []
        for phi in result.phi.reshape(-1, TOPICNET_TOPICS + 1, len(frequencies)):
            npmi, _, diversity = scored(phi.T, 0, 0)
            points.append(
                [npmi, max(scored(phi.T, *each)[1] for each in product(SMOOTHING, MIXING)), diversity]
            )
    return np.array(points)


def main() -> None:
    parts = {"gains": gains, "fronts": fronts, "topicnet": topicnet}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("corpora", nargs="*")
    arguments = parser.parse_args()
    parts[arguments.part](arguments.corpora)


if __name__ == "__main__":
    main()
