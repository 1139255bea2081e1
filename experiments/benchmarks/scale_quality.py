"""Raw text to a model, against online BigARTM: `python -m experiments.benchmarks.scale_quality FOLDER`.

Every Φ is scored on the same unseen documents, over the words that our vocabulary has. BigARTM is slow, so
its results stay in the folder.
"""

import argparse
import os
import tempfile
import time
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine import ARTM, Corpus
from artm_engine.em.blocks import Weighting
from artm_engine.em.hooks import Regularization
from artm_engine.em.initialisation import blank_state
from artm_engine.em.workers import Workers
from artm_engine.scores.perplexity import HeldOut
from experiments.benchmarks import libraries
from experiments.benchmarks.scale import text_file
from experiments.benchmarks.scorer import MIXING, PASSES, SMOOTHING
from experiments.benchmarks.tables import print_header, print_row

UNSEEN_TOKENS = 5e5


def perplexity(topics_by_words: NDArray[Any], training: Corpus, unseen: Corpus) -> float:
    """With the model's best Θ smoothing and mixing with the word frequencies, as in `scorer`."""
    n, frequencies = len(topics_by_words), training.word_counts / training.word_counts.sum()
    phi = topics_by_words.T / topics_by_words.sum(axis=1, dtype=np.float64).clip(1e-30)
    state, halves = blank_state(training, n, 0, Weighting({}, None)), HeldOut(unseen, frequencies > 0)
    found: list[float] = []
    with Workers() as workers:
        for mixing, smoothing in product(MIXING, SMOOTHING):
            state.phi[:, :n] = (1 - mixing) * phi + mixing * frequencies[:, None]
            state.n_t[:], state.alpha = 1, smoothing
            found += halves.perplexities(state, Regularization([], n, 0), PASSES, workers).values()
    return min(found)


def bigartm(path: Path, topics: int, passes: int, threads: int) -> Path:
    folder = path.with_name(f"{path.stem}-bigartm-{topics}-{threads}")
    if not (folder / f"bigartm-{passes}.npz").exists():
        folder.mkdir(exist_ok=True)
        libraries.install("sklearn")
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            before = os.times()
            libraries.execute("sklearn", "vowpal_lines", Path(scratch), str(path), "bags.vw")
            (folder / "stemming.txt").write_text(str(sum(os.times()[2:4]) - sum(before[2:4])))
            arguments = map(str, ("bags.vw", topics, passes, threads))
            libraries.execute("bigartm", "bigartm_online", Path(scratch), *arguments)
            for result in Path(scratch).glob("*.npz"):
                result.replace(folder / result.name)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tokens", type=float, default=1e8)
    parser.add_argument("--topics", type=int, default=100)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--passes", type=int, default=3, help="BigARTM's; 0 leaves it out")
    parser.add_argument("--usual", action="store_true", help="also fit as for a small collection")
    given = parser.parse_args()
    path = text_file(given.folder.resolve(), given.tokens)
    print_header("Fit", "CPU seconds from text", "Of which reading", "Held-out perplexity")
    with tempfile.TemporaryDirectory(dir=given.folder) as cache:
        start, corpus = time.process_time(), Corpus.read(path, cache=cache)
        reading = time.process_time() - start
        unseen = corpus.encoder.read(text_file(given.folder, UNSEEN_TOKENS, seed=1))
        starts: list[Any] = [None, "clusters"]
        for init in starts[: 1 + given.usual]:
            start = time.process_time()
            model = ARTM(given.topics, init=init, n_jobs=given.threads).fit(corpus)
            seconds, name = reading + time.process_time() - start, f"Ours, {model.settings_.init}"
            score = perplexity(model.components_, corpus, unseen)
            print_row(f"{name}, {model.n_passes_} passes", f"{seconds:.1f}", f"{reading:.1f}", f"{score:.0f}")
        for done in range(1, given.passes + 1):
            folder = bigartm(path, given.topics, given.passes, given.threads)
            fit, stemming = (
                np.load(folder / f"bigartm-{done}.npz"),
                float((folder / "stemming.txt").read_text()),
            )
            ids = corpus.vocabulary.ids[corpus.vocabulary.main]
            # A last column takes the words that we lack.
            phi = np.zeros((given.topics, len(ids) + 1), np.float32)
            phi[:, [ids.get(word, -1) for word in fit["words"].tolist()]] = fit["phi"]
            times = (f"{stemming + fit[part]:.1f}" for part in ("seconds", "reading"))
            print_row(f"BigARTM, {done} passes", *times, f"{perplexity(phi[:, :-1], corpus, unseen):.0f}")
        print(
            f"\nOf our {len(corpus.vocabulary):,} words, BigARTM has {phi[:, :-1].any(axis=0).sum():,}."
            if given.passes
            else ""
        )


if __name__ == "__main__":
    main()
