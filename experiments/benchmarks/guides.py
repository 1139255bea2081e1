"""Whether four seed words find a newsgroup that is cut down to 0.5% of the collection."""

import time
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, f1_score

from artm_engine import ARTM, Corpus
from artm_engine.models.guides.settings import Guide
from experiments.benchmarks import corpora, libraries
from experiments.benchmarks.tables import print_header, print_row

SHARE, TOPICS, THREADS, SWEEPS = 0.005, 20, 2, 200
# None of these groups had a part in choosing the method's constants. The words are stems.
SEEDS = {
    "sci.crypt": "encrypt cryptographi clipper cipher",
    "rec.sport.baseball": "basebal pitcher inning homer",
    "talk.politics.mideast": "israel arab palestinian armenian",
    "rec.autos": "car sedan toyota ford",
}


def found(theta: Any, wanted: Any, topics: range) -> str:
    """Average precision of the ranking by θ, and F1 of the largest topic, for the best of these topics."""
    best = max(topics, key=lambda t: average_precision_score(wanted, theta[:, t]))
    largest = theta.argmax(axis=1) == best
    return f"{average_precision_score(wanted, theta[:, best]):.2f} / {f1_score(wanted, largest):.2f}"


def main() -> None:
    whole = corpora.load("20ng")
    words = whole.words.tolist()
    print_header("Group", "Unguided, best topic", "Guided", "s", "topica", "s")
    ARTM(2, guides=[Guide(name="warm", words=("car",))], max_passes=2).fit(
        Corpus.from_matrix(whole.matrix()[:500], words)
    )
    for group, text in SEEDS.items():
        seeds = [word for word in text.split() if word in words]
        others, own = (np.flatnonzero((whole.labels == group) == side) for side in (False, True))
        kept = np.random.default_rng(0).choice(own, round(len(others) * SHARE / (1 - SHARE)), replace=False)
        documents = whole.take(np.sort(np.append(others, kept)))
        corpus, wanted = Corpus.from_matrix(documents.matrix(), words), documents.labels == group
        plain = ARTM(TOPICS, n_jobs=THREADS).fit_transform(corpus)
        started = time.perf_counter()
        guided = ARTM(TOPICS, guides=[Guide(name=group, words=tuple(seeds))], n_jobs=THREADS).fit_transform(
            corpus
        )
        seconds = time.perf_counter() - started
        options = {
            "topics": TOPICS,
            "threads": THREADS,
            "passes": SWEEPS,
            "seeds": list(map(words.index, seeds)),
        }
        peer = libraries.run("topica", "topica_seeded", documents, options)
        ours = found(plain, wanted, range(TOPICS)), found(guided, wanted, range(1)), f"{seconds:.1f}"
        print_row(group, *ours, found(peer.phi, wanted, range(1)), f"{peer.seconds:.1f}")


if __name__ == "__main__":
    main()
