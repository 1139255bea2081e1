"""The peers' clusterings of short texts. They take ten minutes, so their scores and times are stored."""

import json
import lzma
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

from experiments.benchmarks import corpora, libraries
from experiments.benchmarks.fitters.job import Result
from experiments.benchmarks.quality import scorer

STORED = Path(__file__).with_name("short_text_scores.json")
# Each name's library, fitter, model, and the numbers of sweeps that are tried.
PEERS = {
    "bitermplus": ("bitermplus", "bitermplus_btm", "", (300,)),
    "topica BTM": ("topica", "topica_short", "BTM", (50, 100, 300)),
    "topica GSDMM": ("topica", "topica_short", "GSDMM", (30, 100)),
    "topica LDA": ("topica", "topica_lda", "", (1000,)),
    "tomotopy": ("tomotopy", "tomotopy_lda", "", (1000,)),
    "MALLET": ("mallet", "mallet", "", (1000,)),
}

Scores = dict[str, float]


def nmi(labels: Any, theta: NDArray[Any]) -> float:
    return float(normalized_mutual_info_score(labels, theta.argmax(axis=1)))


def peer_scores(peer: str, name: str, topics: int, passes: int, seed: int) -> Scores:
    """NMI by the peer's `own` Θ, or LDA's by the scorer's; by the `best` of that and two readings of Φ."""

    def compute() -> Scores:
        result, theta = _fit(peer, name, topics, passes, seed)
        training = scorer(name).training
        own = scorer(name)(result.phi)["nmi"] if theta is None else nmi(training.labels, theta)
        best = max(own, *(nmi(training.labels, each) for each in _readings(result.phi.T, training.matrix())))
        return {"own": own, "best": best, "seconds": result.seconds}

    return _stored(f"{peer}-{name}-{topics}-{passes}-{seed}", compute)


def embedding_scores(name: str, topics: int, seed: int) -> Scores:
    """k-means, the best of ten starts, on all the raw texts. The time is that of embedding them."""

    def compute() -> Scores:
        labels, vectors, seconds = _embedded(name)
        clusters = KMeans(topics, n_init=10, random_state=seed).fit_predict(vectors)
        return {"own": float(normalized_mutual_info_score(labels, clusters)), "seconds": seconds}

    return _stored(f"minilm-{name}-{topics}-{seed}", compute)


def _stored(key: str, compute: Callable[[], Scores]) -> Scores:
    stored = json.loads(STORED.read_text()) if STORED.exists() else {}
    if key not in stored:
        stored[key] = {score: round(value, 4) for score, value in compute().items()}
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in sorted(stored.items()))
        STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return dict(stored[key])


def _fit(peer: str, name: str, topics: int, passes: int, seed: int) -> tuple[Result, NDArray[Any] | None]:
    library, module, model, _ = PEERS[peer]
    # The quality benchmark's fit of the same documents.
    kept = corpora.SCRATCH / "fits" / f"{library}-{name}-{topics}-{seed}.npz"
    if module == libraries.FITTERS.get(library) and kept.exists():
        return Result.load(kept), None
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        scorer(name).training.save(folder / "documents.npz")
        options = {"topics": topics, "passes": passes, "seed": seed, "threads": 1, "model": model}
        (folder / "options.json").write_text(json.dumps(options))
        libraries.execute(library, module, folder)
        theta = folder / "theta.npy"
        return Result.load(folder / "result.npz"), np.load(theta) if theta.exists() else None


def _readings(phi: NDArray[Any], counts: Any) -> list[NDArray[Any]]:
    """Σ_w n_dw p(t|w), and the log-likelihood of one topic for the whole text."""
    return [counts @ (phi / (phi.sum(axis=1, keepdims=True) + 1e-30)), counts @ np.log(phi + 1e-6)]


@cache
def _embedded(name: str) -> tuple[list[str], NDArray[np.float32], float]:
    with lzma.open(corpora.SHARED / corpora.FILES[name], "rt", encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    folder = corpora.SCRATCH / "embeddings" / name
    if not (folder / "embeddings.npz").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "texts.json").write_text(json.dumps([record["text"] for record in records]))
        libraries.execute("minilm", "minilm", folder)
    with np.load(folder / "embeddings.npz") as kept:
        return [str(record["label"]) for record in records], kept["vectors"], float(kept["seconds"])
