"""Two levels of 20 Newsgroups against tomotopy's hLDA and PA: `python -m experiments.benchmarks.hierarchy`.

The peers take minutes, so their scores and CPU times after each number of sweeps are stored; delete an entry
to have it fitted again. Each run times their first sweeps anew, and scales the stored times to match.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.metrics import normalized_mutual_info_score
from threadpoolctl import threadpool_limits

from artm_engine import ARTM, Corpus
from artm_engine.scores.coherence import count_together, npmi
from artm_engine.scores.topics import top_words
from experiments.benchmarks import corpora, libraries
from experiments.benchmarks.fitters.tree_job import Tree
from experiments.benchmarks.scorer import TOP_WORDS
from experiments.benchmarks.tables import print_header, print_row

LEVELS, SEEDS, SWEEPS = [6, 24], range(3), [25, 50, 100, 150, 200, 300]
# hLDA takes no numbers of topics. Its defaults give 2 and 3; γ = 0.7 comes near 6 and 24, and
# η = 0.1 did best of 0.01, 0.1 and 0.5 after 20 sweeps. PA has its defaults; priors of 0.01 did no better.
PEERS: dict[str, dict[str, Any]] = {
    "hLDA": {"model": "hlda", "settings": {"depth": 3, "eta": 0.1, "gamma": 0.7}},
    "PA": {"model": "pa", "settings": {"k1": 6, "k2": 24}},
}
STORED = Path(__file__).with_name("hierarchy_scores.json")
# A peer has had enough sweeps once no score is further than this below its last.
ENOUGH = 0.01
# Six subjects: comp, rec, sci, misc.forsale, and these two.
SUBJECTS = {"alt": "religion", "soc": "religion", "talk.religion": "religion", "talk.politics": "politics"}
TITLES = {
    "top": "NMI: top level, 6 subjects",
    "tree": "NMI: subtopic's parent, 6 subjects",
    "prefix": "NMI: subtopic's parent, 7 name prefixes",
    "leaves": "NMI: subtopics, 20 groups",
    "upper_npmi": "NPMI: top level",
    "lower_npmi": "NPMI: subtopics",
    "npmi": "NPMI: all topics",
    "upper_weighted": "NPMI: top level, by documents",
}

Scores = dict[str, float]


def subject(group: str) -> str:
    return next((name for start, name in SUBJECTS.items() if group.startswith(start)), group.split(".")[0])


def score(tree: Tree, corpus: Corpus) -> Scores:
    """Each document counts under its largest topic. NPMI is as in `scorer`."""
    groups = corpora.load("20ng").labels
    subjects, prefixes = [subject(each) for each in groups], [each.split(".")[0] for each in groups]
    pairs = {
        "top": (subjects, tree.upper),
        "tree": (subjects, tree.parents[tree.lower]),
        "prefix": (prefixes, tree.parents[tree.lower]),
        "leaves": (groups, tree.lower),
    }
    scores = {name: normalized_mutual_info_score(*pair) for name, pair in pairs.items()}
    each = {}
    for name, phi in ("upper", tree.upper_phi), ("lower", tree.lower_phi):
        words = top_words(np.ascontiguousarray(phi.T, np.float32), len(phi), TOP_WORDS)
        each[name] = npmi(count_together(words, corpus, None))
        scores |= {name: len(phi), f"{name}_npmi": each[name].mean()}
    scores["npmi"] = np.concatenate([*each.values()]).mean()
    scores["upper_weighted"] = each["upper"][tree.upper].mean()
    return {name: round(float(value), 4) for name, value in (scores | {"seconds": tree.seconds}).items()}


def ours(corpus: Corpus, seed: int, **settings: Any) -> Scores:
    model, start = ARTM(levels=LEVELS, random_state=seed, n_jobs=1, **settings), time.process_time()
    model.fit(corpus)
    seconds = time.process_time() - start
    parents = model.hierarchy().filter(level=2)["parents"]
    if (parents.list.len() == 0).any():
        raise SystemExit("A child has no parent.")
    largest = [model.level_theta(corpus, level).argmax(axis=1) for level in (1, 2)]
    phis = [model.level_phi(level).T for level in (1, 2)]
    tree = Tree(phis[0], phis[1], largest[0], largest[1], parents.list.first().to_numpy(), seconds)
    return score(tree, corpus)


def fit_peer(name: str, sweeps: list[int]) -> list[Tree]:
    with tempfile.TemporaryDirectory() as out:
        options = PEERS[name] | {"sweeps": sweeps, "out": out}
        libraries.run("tomotopy", "tomotopy_trees", corpora.load("20ng"), options)
        return [Tree.load(Path(out, f"{n}.npz")) for n in sweeps]


def stored_scores(name: str, corpus: Corpus) -> list[Scores]:
    stored = json.loads(STORED.read_text())
    if name not in stored:
        stored[name] = [score(tree, corpus) for tree in fit_peer(name, SWEEPS)]
        STORED.write_text(json.dumps(stored, indent=1) + "\n")
    return list(stored[name])


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    corpus, rows = Corpus.from_matrix(corpora.load("20ng").matrix()), {}
    with threadpool_limits(1):
        # Loads the kernels.
        ARTM(levels=[2, 3], n_jobs=1).fit(corpus.subset(np.arange(50)))
        for title, single in ("Ours", False), ("Ours, `single_parent`", True):
            each = [ours(corpus, seed, single_parent=single) for seed in SEEDS]
            rows[f"{title}, mean of {len(each)} seeds"] = {k: fmean(row[k] for row in each) for k in each[0]}
    for name in PEERS:
        curve = stored_scores(name, corpus)
        pace = fit_peer(name, SWEEPS[:1])[0].seconds / curve[0]["seconds"]
        enough = next(
            i for i, row in enumerate(curve) if all(row[k] >= curve[-1][k] - ENOUGH for k in TITLES)
        )
        for i in sorted({enough, len(curve) - 1}):
            rows[f"{name}, {SWEEPS[i]} sweeps"] = curve[i] | {"seconds": pace * curve[i]["seconds"]}
    print(
        f"CPU seconds on one thread. A peer's are those of its stored run, scaled by timing anew its first "
        f"{SWEEPS[0]} sweeps.\nIts first row has the fewest sweeps within {ENOUGH} of all its last scores."
    )
    print_header("Model", "Topics", *TITLES.values(), "Seconds", "Times ours")
    own = next(iter(rows.values()))["seconds"]
    for title, row in rows.items():
        cells = [f"{row[name]:.3f}" for name in TITLES]
        topics = f"{row['upper']:.0f} and {row['lower']:.0f}"
        print_row(title, topics, *cells, f"{row['seconds']:.1f}", f"{row['seconds'] / own:.1f}")


if __name__ == "__main__":
    main()
