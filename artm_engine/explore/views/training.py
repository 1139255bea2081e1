"""The scores by pass, and the regularizers' trajectory."""

from collections import Counter
from typing import Any

import numpy as np

from artm_engine.explore.views.numbers import short
from artm_engine.models.artm import ARTM
from artm_engine.regularizers.trajectory import Trajectory

MOST_POINTS = 200
TITLES = {
    "perplexity": "Perplexity",
    "heldout_perplexity": "Held-out perplexity",
    "npmi": "Coherence (NPMI)",
    "cohesion": "Cohesion",
    "diversity": "Diversity",
    "sparsity_phi": "Sparsity of Φ",
    "sparsity_theta": "Sparsity of Θ",
    "kernel_size": "Kernel size",
    "kernel_purity": "Kernel purity",
    "kernel_contrast": "Kernel contrast",
    "background_ratio": "Background share",
    "dead_topics": "Dead topics",
    "wiped_documents": "Wiped documents",
}


def score_title(name: str) -> str:
    score, _, modality = name.partition("/")
    return TITLES.get(score, score) + (f", {modality}" if modality else "")


def training_view(model: ARTM) -> dict[str, Any]:
    """`scores` and `trajectory` are series with a `name`, a `title`, `passes` and `values`."""
    history = model.history_
    names = list(dict.fromkeys(name for row in history for name in row))
    scores = []
    for name in [
        *(name for name in TITLES if name in names),
        *(name for name in names if name not in TITLES),
    ]:
        points = [(row["pass"], row[name]) for row in history if np.isfinite(row.get(name, np.nan))]
        if name not in ("pass", "heldout_unknown_share") and any(value for _, value in points):
            # The passes after held-out documents join may go unscored; the finished model never does.
            last = model.fitted_.progress.scores.get(name, np.nan)
            if points[-1][0] < model.n_passes_ and np.isfinite(last) and not name.startswith("heldout"):
                points.append((model.n_passes_, last))
            scores.append(_series(name, score_title(name), points))
    trajectory, seen = [], Counter[str]()
    for each in model.settings_.regularizers if history else ():
        # A loaded model's regularizers are descriptions, whose classes may not be imported.
        fields = each if isinstance(each, dict) else {"kind": each.kind, **dict(each)}
        course = Trajectory(**{key: fields[key] for key in Trajectory.model_fields if key in fields})
        kind = fields["kind"]
        seen[kind] += 1
        title = f"τ of {kind}" + (f" ({seen[kind]})" if seen[kind] > 1 else "")
        taus = [(row["pass"], course.tau_at(int(row["pass"]) - 1)) for row in history]
        trajectory.append(_series(kind, title, taus))
    return {
        "passes": model.n_passes_,
        "converged": model.converged_,
        "scores": scores,
        "trajectory": trajectory,
    }


def _series(name: str, title: str, points: list[tuple[float, float]]) -> dict[str, Any]:
    kept = np.unique(np.linspace(0, len(points) - 1, MOST_POINTS).round().astype(int))
    passes, values = np.array(points, np.float64)[kept].T
    return {"name": name, "title": title, "passes": passes.astype(int).tolist(), "values": short(values, 6)}
