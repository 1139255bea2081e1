"""Many topics: `python -m experiments.benchmarks.many_topics {passes,fit,peers}`, in CPU time on one thread.

`passes` times a pass at each number of topics and `fit` scores a whole default fit, each with Θ dense and
as chosen. `peers` finds how soon the default fit reaches each sampler's held-out perplexity. The samplers
take hours at the full size, so only those in `--peers` are fitted, and every fit that is kept is scored.
"""

import argparse
import json
from contextlib import AbstractContextManager
from pathlib import Path
from time import process_time
from typing import Any
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from artm_engine import ARTM, Corpus
from artm_engine.em.slots import choice, layout
from artm_engine.em.workers import Workers
from artm_engine.models.fitting.training import Training
from artm_engine.models.settings import MAX_TOPICS, ModelSettings
from artm_engine.scores.perplexity import HeldOut
from experiments.benchmarks import corpora, large, libraries
from experiments.benchmarks.fitters.job import Documents, Result
from experiments.benchmarks.scorer import MIXING, SMOOTHING, Scorer
from experiments.benchmarks.tables import print_header, print_row

PEERS = {"topica": "topica's WarpLDA", "mallet": "MALLET", "tomotopy": "tomotopy"}
STORED = Path(__file__).with_name("many_topics_scores.json")
FITS = corpora.SCRATCH / "fits"
SCORED_DOCUMENTS, SCORED_PASSES = 2000, (1, 3, 5, 7, 10, 15, 20, 30, 40, 80, 160)
SETTLING_PASSES, TIMED_PASSES, PLANTED_TOPICS = 5, 5, 1000


class Perplexity(Scorer):
    """The scorer's perplexity on the first held-out documents. It tunes the mixing, then the smoothing."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        held_out = corpora.split(corpora.load(name))[1].matrix()[:SCORED_DOCUMENTS]
        self._halves = HeldOut(Corpus.from_matrix(held_out), self._frequencies > 0)
        self._scored, self.corpus = self._halves.scored.matrix().tocoo(), self._training

    def tuned(self, topics_by_words: Any) -> float:
        phi = np.ascontiguousarray(topics_by_words.T, np.float32)
        best, mixing = min((self._perplexity(phi, SMOOTHING[0], each), each) for each in MIXING)
        return min(best, *(self._perplexity(phi, each, mixing) for each in SMOOTHING[1:3]))

    def untuned(self, phi: Any) -> float:
        return self._perplexity(np.ascontiguousarray(phi), SMOOTHING[0], MIXING[1])


def generate(tokens: float) -> str:
    """The name of a corpus of `large`'s stems, with at least so many for training."""
    name = f"generated{tokens:.0f}"
    if (path := corpora.SCRATCH / "corpora" / f"{name}.npz").exists():
        return name
    generator, rng = large.Generator(PLANTED_TOPICS), np.random.default_rng(0)
    stems: list[pa.Array] = []
    lengths: list[int] = []
    while sum(lengths) < tokens * 1.12:
        words = pc.split_pattern(pa.array(generator.texts(large.AT_ONCE, rng)[0]), " ")
        forms = words.flatten().dictionary_encode()
        found = pc.extract_regex(forms.dictionary, "^(?P<stem>(?:[a-z][aeiou]){3}k)")
        kept = found.is_valid().take(forms.indices)
        stems.append(found.field("stem").take(forms.indices.filter(kept)))
        lengths += np.bincount(pc.list_parent_indices(words).filter(kept)).tolist()
    coded, bounds = pa.concat_arrays(stems).dictionary_encode(), np.unique(np.cumsum([0, *lengths]))
    path.parent.mkdir(parents=True, exist_ok=True)
    vocabulary, labels = np.array(coded.dictionary.to_pylist()), np.full(len(bounds) - 1, "")
    Documents(bounds, coded.indices.to_numpy(), vocabulary, labels).save(path)
    return name


def theta_dense(dense: bool) -> AbstractContextManager[Any]:
    return patch.object(choice, "FEWEST_TOPICS", MAX_TOPICS if dense else choice.FEWEST_TOPICS)


def training(corpus: Corpus, topics: int, **settings: Any) -> Training:
    return Training(ModelSettings(n_topics=topics, **settings), corpus, Workers(1))


def passes(name: str, given: argparse.Namespace) -> None:
    corpus = Corpus.from_matrix(corpora.split(corpora.load(name))[0].matrix())
    print_header("Topics", "Dense, ms", "Θ, MB", "Chosen, ms", "Θ, MB", "Packed")
    for topics in given.topics or (100, 300, 1000, 3000):
        fit, cells = training(corpus, topics, init="kmeans", tol=0), []
        start = fit.start()
        for dense in (True, False):
            with theta_dense(dense):
                rows = fit.passes(fitted := fit.adopt(start))
            times = [process_time() for _ in zip(range(SETTLING_PASSES + TIMED_PASSES), rows, strict=False)]
            size = sum(theta.nbytes for theta in fitted.state.thetas)
            cells += [f"{1e3 * np.median(np.diff(times)[-TIMED_PASSES:]):.0f}", f"{size / 1e6:.1f}"]
        print_row(topics, *cells, layout.is_packed(fitted.state.thetas[0], topics))


def fit(name: str, given: argparse.Namespace) -> None:
    scorer = Scorer(name)
    print_header("Topics", "Θ", "Passes", "Seconds", "Perplexity", "NPMI", "Diversity")
    for topics in given.topics or (200,):
        for dense in (True, False):
            with theta_dense(dense):
                start, model = process_time(), ARTM(topics, n_jobs=1).fit(scorer.training.matrix())
            seconds, scores = process_time() - start, scorer(model.components_)
            figures = (f"{scores[each]:.4g}" for each in ("perplexity", "npmi", "diversity"))
            print_row(topics, "dense" if dense else "chosen", model.n_passes_, f"{seconds:.1f}", *figures)


def fit_peer(library: str, name: str, topics: int, sweeps: int, perplexity: Perplexity) -> None:
    key = f"{library}-{name}-{topics}-{sweeps}"
    if key not in json.loads(STORED.read_text()) and not (kept := FITS / f"many-{key}.npz").exists():
        FITS.mkdir(exist_ok=True)
        options = {"library": library, "topics": topics, "passes": sweeps}
        libraries.run(library, "many_topics_peer", perplexity.training, options).save(kept)


def score_peers(name: str, topics: int, perplexity: Perplexity) -> None:
    """Store the scores of every fit that is kept, whatever its sweeps."""
    stored = json.loads(STORED.read_text())
    for kept in FITS.glob(f"many-*-{name}-{topics}-*.npz"):
        if (key := kept.stem.removeprefix("many-")) not in stored:
            result = Result.load(kept)
            score = perplexity.tuned(result.phi)
            stored[key] = {"perplexity": round(score, 1), "seconds": round(result.seconds, 1)}
            STORED.write_text(json.dumps(stored, indent=1, sort_keys=True) + "\n")


def peers(name: str, given: argparse.Namespace) -> None:
    """Our times include the start and a read-out, and our perplexity is not tuned."""
    perplexity, (topics,) = Perplexity(name), given.topics or (1000,)
    for library in given.peers:
        fit_peer(library, name, topics, given.sweeps, perplexity)
    score_peers(name, topics, perplexity)
    fit, curve = training(perplexity.corpus, topics, max_passes=given.passes), []
    print(f"{len(perplexity.training.tokens):,} tokens, {len(perplexity.training.words):,} words")
    print_header("Passes", "Seconds", "Of which read-out", "Perplexity")
    start, fitted = process_time(), fit.start()
    print_row(0, f"{process_time() - start:.1f}", "", "")
    for n, _ in enumerate(fit.passes(fitted), 1):
        if n in SCORED_PASSES or n == fitted.settings.max_passes or fitted.progress.converged:
            paused, phi, seconds = process_time(), fitted.delivered.phi, process_time() - start
            curve.append((seconds, perplexity.untuned(phi[:, :topics])))
            print_row(n, f"{seconds:.1f}", f"{start + seconds - paused:.1f}", f"{curve[-1][1]:.1f}")
            start += process_time() - paused
    print_header("Peer", "Sweeps", "Perplexity", "Seconds", "Ours to reach it", "Times faster")
    for key, row in json.loads(STORED.read_text()).items():
        library, *case, sweeps = key.split("-")
        if case == [name, str(topics)]:
            ours = next((seconds for seconds, value in curve if value <= row["perplexity"]), None)
            reached = (f"{ours:.1f}", f"{row['seconds'] / ours:.1f}") if ours else ("not reached", "–")
            print_row(PEERS[library], sweeps, row["perplexity"], row["seconds"], *reached)


def main() -> None:
    parts = {"passes": passes, "fit": fit, "peers": peers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--corpus", choices=corpora.FILES, help="in place of generated text")
    parser.add_argument("--tokens", type=float, default=2e7, help="of generated text, to train on")
    parser.add_argument("--topics", type=int, nargs="+")
    parser.add_argument("--peers", choices=PEERS, nargs="*", default=[], help="those to fit first")
    parser.add_argument("--sweeps", type=int, default=1000)
    parser.add_argument("--passes", type=int, help="at most, in our fit beside the peers")
    given = parser.parse_args()
    # Compiles the kernels, or loads them.
    ARTM(600, max_passes=2).fit(corpora.load("reuters").matrix()[:300, :1000])
    ARTM(2, max_passes=2).fit(corpora.load("reuters").matrix()[:300, :1000])
    parts[given.part](given.corpus or generate(given.tokens), given)


if __name__ == "__main__":
    main()
