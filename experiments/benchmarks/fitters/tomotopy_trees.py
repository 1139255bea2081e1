"""tomotopy's hLDA or PA on one thread. The tree after each number of `sweeps` goes to the folder `out`.

Adding the documents and reading the trees are not timed.
"""

import time
from pathlib import Path
from typing import Any

import numpy as np
import tomotopy

from experiments.benchmarks.fitters.job import Job
from experiments.benchmarks.fitters.tree_job import Tree


def main() -> None:
    job = Job()
    options, seconds, done = job.options, 0.0, 0
    kind, read = {"hlda": (tomotopy.HLDAModel, _hlda), "pa": (tomotopy.PAModel, _pa)}[options["model"]]
    model = kind(seed=0, **options["settings"])
    for text in job.documents.texts():
        model.add_doc(text)
    for sweeps in options["sweeps"]:
        start = time.process_time()
        model.train(sweeps - done, workers=1)
        seconds, done = seconds + time.process_time() - start, sweeps
        *phis, upper, lower, parents = read(model)
        wide = [np.zeros((len(phi), len(job.documents.words)), np.float32) for phi in phis]
        for target, phi in zip(wide, phis, strict=True):
            target[:, [int(word) for word in model.used_vocabs]] = phi
        Tree(wide[0], wide[1], upper, lower, parents, seconds).save(Path(options["out"], f"{sweeps}.npz"))
    job.result.save(Path("result.npz"))


def _hlda(model: Any) -> tuple[Any, ...]:
    """A document has one path. The root, which every path has, is left out."""
    # In 0.14 the public `paths`, like PA's `get_sub_topic_dist`, raises an AttributeError.
    paths = np.array([document._path for document in model.docs])
    (tops, upper), (leaves, lower) = (np.unique(paths[:, level], return_inverse=True) for level in (1, 2))
    phis = [np.array([model.get_topic_word_dist(int(t)) for t in topics]) for topics in (tops, leaves)]
    return *phis, upper, lower, np.searchsorted(tops, [model.parent_topic(int(t)) for t in leaves])


def _pa(model: Any) -> tuple[Any, ...]:
    """A super-topic has no words of its own, so it gets the mixture of its sub-topics'."""
    phi = np.array([model.get_topic_word_dist(t) for t in range(model.k2)])
    psi = np.array([[p for _, p in sorted(model.get_sub_topics(t, model.k2))] for t in range(model.k1)])
    upper = np.array([np.argmax(document.get_topic_dist()) for document in model.docs])
    lower = np.array([np.argmax(document.get_sub_topic_dist()) for document in model.docs])
    sizes = np.array(model.get_count_by_super_topic())
    return psi @ phi, phi, upper, lower, (sizes[:, None] * psi).argmax(axis=0)


if __name__ == "__main__":
    main()
