"""Combined regularizers against PLSA on the NIPS papers (Vorontsov and Potapenko, 2014, section 6)."""

from typing import Any

from matplotlib.figure import Figure

from artm_engine import ARTM, Corpus
from experiments.benchmarks import corpora
from experiments.benchmarks.scorer import Scorer
from experiments.record import Run, Scores, mean, parser, print_table, record

# Each has 100 topics in all.
MODELS: dict[str, dict[str, Any]] = {
    "PLSA": {"n_topics": 100, "recipe": "plsa"},
    "sparse": {"n_topics": 99, "recipe": "sparse"},
    "default": {"n_topics": 100},
}
CURVES = {
    "perplexity": "Training perplexity",
    "sparsity_phi": "Zeros in Φ",
    "sparsity_theta": "Zeros in Θ",
    "kernel_purity": "Kernel purity",
    "kernel_contrast": "Kernel contrast",
    "npmi": "NPMI",
}
TABLE = {
    "scorer_perplexity": "Perplexity, benchmark scorer",
    "heldout_perplexity": "Perplexity, the model's own θ",
    "scorer_npmi": "NPMI, benchmark scorer",
    **{score: title for score, title in CURVES.items() if score.startswith(("sparsity", "kernel"))},
    "kernel_size": "Kernel size",
    "background_ratio": "Background ratio",
    "dead_topics": "Dead topics",
}


def fit(name: str, seed: int, scorer: Scorer) -> Run:
    training, held_out = (Corpus.from_matrix(part.matrix()) for part in corpora.split(corpora.load("nips")))
    history: list[Scores] = []
    model = ARTM(random_state=seed, **MODELS[name]).fit(training, on_pass=history.append)
    scores = {"background_ratio": 0.0} | model.scores_
    scores["heldout_perplexity"] = model.evaluate(held_out)["heldout_perplexity"]
    scores |= {f"scorer_{score}": value for score, value in scorer(model.components_).items()}
    return Run(name, {"seed": seed, **MODELS[name]}, history, scores)


def draw(runs: list[Run]) -> Figure:
    """The first seed's passes."""
    figure = Figure(figsize=(10, 5.2), layout="constrained")
    for axes, (score, title) in zip(figure.subplots(2, 3, sharex=True).flat, CURVES.items(), strict=True):
        for run in (run for run in runs if run.parameters["seed"] == 0):
            rows = [row for row in run.history if score in row]
            axes.plot([row["pass"] for row in rows], [row[score] for row in rows], label=run.model)
        axes.set(title=title, xscale="log")
    figure.supxlabel("Pass", fontsize="medium")
    figure.axes[0].set(ylim=(0, 3000))
    figure.axes[0].legend(frameon=False)
    return figure


def main(arguments: list[str] | None = None) -> None:
    options, scorer = parser(__doc__, "nips.png").parse_args(arguments), Scorer("nips")
    runs = [fit(name, seed, scorer) for name in MODELS for seed in range(options.seeds)]
    rows = [[title, *(_number(mean(runs, score, name)) for name in MODELS)] for score, title in TABLE.items()]
    print_table(["Score", *MODELS], rows)
    record("nips", runs, draw(runs), options.figure)


def _number(value: float) -> str:
    return f"{value:.3f}" if 0 < value < 10 else f"{value:.0f}"


if __name__ == "__main__":
    main()
