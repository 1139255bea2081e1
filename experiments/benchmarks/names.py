"""What names and edits cost, and how edits move other topics: `python -m experiments.benchmarks.names`."""

import copy
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from artm_engine import ARTM, Corpus
from artm_engine.models.judging.matching import similarities
from artm_engine.models.names.collocations import find_collocations
from experiments.benchmarks.corpora import FILES, SHARED
from experiments.benchmarks.tables import print_header, print_row

CASES = [("20ng", 20), ("ru_rt", 50), ("nips", 50)]


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def measure(name: str, topics: int) -> None:
    corpus, model = Corpus.read(SHARED / FILES[name]), ARTM(topics, n_jobs=1)
    # The first fit loads the kernels.
    ARTM(2, max_passes=1).fit(corpus)
    fit = seconds(lambda: model.fit(corpus))
    bare = replace(model.fitted_, roster=replace(model.fitted_.roster, collocations=[]))
    bare.read_out = model.fitted_.delivered
    phrases, naming = seconds(lambda: find_collocations(bare, corpus)), seconds(model.topics)

    # The two topics that are most alike are merged, and the largest of the rest is split.
    alike = np.triu(similarities(model, model), 1)
    pair = [int(t) for t in np.unravel_index(alike.argmax(), alike.shape)]
    largest, *others = [t for t in np.argsort(-model.topics()["share"].to_numpy()).tolist() if t not in pair]
    edited = copy.copy(model)
    edit = seconds(lambda: edited.edit(corpus, merge=pair, split=largest))
    columns = [edited.topic_ids_.index(topic) for topic in others]
    kept = similarities(model, edited)[others, columns]
    same = (model.topics()["name"][others] == edited.topics()["name"][columns]).sum()
    print_row(
        f"{name}, {topics}",
        f"{fit:.2f}",
        f"{phrases * 1000:.0f} ({phrases / fit:.1%})",
        f"{naming * 1000:.0f}",
        f"{edit:.2f}",
        f"{kept.mean():.3f} / {kept.min():.3f}",
        f"{same} of {len(others)}",
    )


def main() -> None:
    times = "Fit, CPU s", "Finding phrases, ms", "Naming, ms", "Merge, split and train on, s"
    print_header("Corpus, topics", *times, "Other topics' similarity, mean / least", "Names kept")
    for case in CASES:
        measure(*case)


if __name__ == "__main__":
    main()
