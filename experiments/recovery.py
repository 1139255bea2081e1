"""How well planted topics are found again (Vorontsov and Potapenko, 2014, section 2)."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from artm_engine import ARTM
from artm_engine.regularizers import SmoothPhi, SmoothTheta
from experiments.record import Run, Scores, mean, parser, print_table, record

N_WORDS, N_DOCUMENTS, N_TOPICS, LENGTHS, BETA = 1000, 500, 30, (100, 600), 0.1
ALPHAS = [0.01, 0.03, 0.1, 0.3, 1.0]
MATRICES = {"phi": "Φ", "theta": "Θ", "product": "ΦΘ"}

# The first two differ in their regularizers alone.
PLSA = {"recipe": "plsa", "max_passes": 300, "tol": 0}
# Smoothing that fades keeps every word within a topic's reach until the topics have formed.
REGULARIZERS = [SmoothPhi(tau={0: 0.3, 100: 0.01}), SmoothTheta(tau={0: 0.3, 100: 0})]
MODELS: dict[str, dict[str, Any]] = {
    "PLSA": PLSA,
    "regularized": PLSA | {"regularizers": REGULARIZERS},
    "default": {},
}

Matrix = NDArray[np.float64]


def plant(alpha: float, seed: int) -> tuple[NDArray[np.int64], Matrix, Matrix]:
    """Counts, and the Φ (topics × words) and Θ (documents × topics) that they were drawn from."""
    rng = np.random.default_rng(seed)
    phi = rng.dirichlet(np.full(N_WORDS, BETA), N_TOPICS)
    theta = rng.dirichlet(np.full(N_TOPICS, alpha), N_DOCUMENTS)
    return rng.multinomial(rng.integers(*LENGTHS, N_DOCUMENTS, endpoint=True), theta @ phi), phi, theta


def distances(phi: Matrix, theta: Matrix, true_phi: Matrix, true_theta: Matrix) -> Scores:
    """Mean Hellinger distances between rows, with the topics matched one to one."""
    _, order = linear_sum_assignment(_hellinger(np.sqrt(true_phi) @ np.sqrt(phi).T))
    pairs = (phi[order], true_phi), (theta[:, order], true_theta), (theta @ phi, true_theta @ true_phi)
    return {
        name: float(_hellinger(np.sqrt(found * true).sum(axis=1)).mean())
        for name, (found, true) in zip(MATRICES, pairs, strict=True)
    }


def _hellinger(overlap: Matrix) -> Matrix:
    """From Σ_i √(p_i q_i)."""
    return np.sqrt(np.maximum(0, 1 - overlap))


def fit(name: str, alpha: float, seed: int) -> Run:
    counts, *truth = plant(alpha, seed)
    model = ARTM(N_TOPICS, random_state=seed, n_jobs=1, **MODELS[name])
    theta = model.fit_transform(counts).astype(np.float64)
    return Run(name, {"alpha": alpha, "seed": seed}, [], distances(model.components_, theta, *truth))


def draw(runs: list[Run], alphas: list[float]) -> Figure:
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    for axes, (score, title) in zip(figure.subplots(1, 3, sharey=True), MATRICES.items(), strict=True):
        for name in MODELS:
            axes.plot(alphas, [mean(runs, score, name, alpha=alpha) for alpha in alphas], "o-", label=name)
        axes.set(title=title, xscale="log", xlabel="α of the planted Θ")
    figure.axes[0].set(ylabel="Hellinger distance", ylim=(0, None))
    figure.axes[-1].legend(frameon=False)
    return figure


def main(arguments: list[str] | None = None) -> None:
    command = parser(__doc__, "recovery.png")
    command.add_argument("--alphas", type=float, nargs="+", default=ALPHAS)
    options = command.parse_args(arguments)
    alphas = sorted(options.alphas)
    if alphas[0] <= 0:
        command.error("--alphas must be above 0")
    runs = [fit(name, alpha, seed) for name in MODELS for alpha in alphas for seed in range(options.seeds)]

    def cell(name: str, alpha: float) -> str:
        return " / ".join(f"{mean(runs, score, name, alpha=alpha):.3f}" for score in MATRICES)

    print_table(["α", *MODELS], [[f"{alpha:g}", *(cell(name, alpha) for name in MODELS)] for alpha in alphas])
    record("recovery", runs, draw(runs, alphas), options.figure)


if __name__ == "__main__":
    main()
