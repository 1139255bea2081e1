"""Raw text to a model, against online BigARTM: `python -m experiments.benchmarks.scale_quality FOLDER`.

Every Φ is scored on the same unseen documents, over the words that our vocabulary has. BigARTM is slow, so
its results stay in the folder; delete them to have it timed again. No time includes imports or compilation.
"""

import argparse
import tempfile
import time
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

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


class Row(NamedTuple):
    """Times are CPU and wall seconds, from raw text."""

    name: str
    seconds: NDArray[np.float64]
    reading: NDArray[np.float64]
    perplexity: float


def clocks() -> NDArray[np.float64]:
    return np.array([time.process_time(), time.perf_counter()])


def bigartm(path: Path, topics: int, passes: int, threads: int) -> Path:
    folder = path.with_name(f"{path.stem}-bigartm-{topics}-{threads}")
    if not (folder / f"bigartm-{passes}.npz").exists():
        folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            stemming = libraries.execute("sklearn", "vowpal_lines", Path(scratch), str(path), "bags.vw")
            (folder / "stemming.txt").write_text(stemming)
            arguments = map(str, ("bags.vw", topics, passes, threads))
            libraries.execute("bigartm", "bigartm_online", Path(scratch), *arguments)
            for result in Path(scratch).glob("*.npz"):
                result.replace(folder / result.name)
    return folder


def bigartm_row(folder: Path, passes: int, corpus: Corpus, unseen: Corpus) -> Row:
    fit, stemming = np.load(folder / f"bigartm-{passes}.npz"), np.loadtxt(folder / "stemming.txt")
    ids, theirs = corpus.vocabulary.ids[corpus.vocabulary.main], fit["phi"]
    # A last column takes the words that we lack.
    phi = np.zeros((len(theirs), len(ids) + 1), np.float32)
    phi[:, [ids.get(word, -1) for word in fit["words"].tolist()]] = theirs
    name = f"BigARTM after pass {passes}, with {phi[:, :-1].any(axis=0).mean():.1%} of our words"
    score = perplexity(phi[:, :-1], corpus, unseen)
    return Row(name, stemming + fit["seconds"], stemming + fit["reading"], score)


def show(ours: list[Row], theirs: list[Row]) -> None:
    def pair(values: NDArray[np.float64]) -> str:
        return f"{values[0]:.1f} / {values[1]:.1f}"

    print("Pairs are CPU / wall time.\n")
    print_header("Fit", "Seconds from text", "Of which reading", "Held-out perplexity")
    for row in ours + theirs:
        print_row(row.name, pair(row.seconds), pair(row.reading), f"{row.perplexity:.0f}")
    if not theirs:
        return
    print("\nTimes faster, where our perplexity is as good:\n")
    print_header("Fit", *(f"Than pass {n}" for n in range(1, len(theirs) + 1)))
    for row in ours:
        cells = (
            pair(peer.seconds / row.seconds) if row.perplexity <= peer.perplexity else "–" for peer in theirs
        )
        print_row(row.name, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tokens", type=float, default=1e8)
    parser.add_argument("--topics", type=int, default=100)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--passes", type=int, default=3, help="BigARTM's; 0 leaves it out")
    parser.add_argument("--usual", action="store_true", help="also fit as for a small collection")
    given = parser.parse_args()
    path, unseen_path = (
        text_file(given.folder.resolve(), given.tokens),
        text_file(given.folder, UNSEEN_TOKENS, 1),
    )
    fits: dict[str, dict[str, Any]] = {"default": {}, "fast": {"recipe": "fast"}}
    fits |= {"usual": {"init": "clusters"}} if given.usual else {}
    with tempfile.TemporaryDirectory(dir=given.folder) as cache:
        # Compiles the kernels, or loads them.
        ARTM(2, init="stages", max_passes=2).fit(Corpus.read(unseen_path, cache=cache))
        start, corpus = clocks(), Corpus.read(path, cache=cache)
        reading, unseen, ours = clocks() - start, corpus.encoder.read(unseen_path), []
        for name, settings in fits.items():
            # A corpus keeps what one fit has worked out, which would flatter the next.
            fresh = Corpus.read(path, cache=cache)
            start, model = clocks(), ARTM(given.topics, n_jobs=given.threads, **settings).fit(fresh)
            seconds, score = reading + clocks() - start, perplexity(model.components_, corpus, unseen)
            ours.append(Row(f"Ours, {name}: {model.n_passes_} passes", seconds, reading, score))
        theirs = [
            bigartm_row(bigartm(path, given.topics, given.passes, given.threads), done, corpus, unseen)
            for done in range(1, given.passes + 1)
        ]
    show(ours, theirs)


if __name__ == "__main__":
    main()
