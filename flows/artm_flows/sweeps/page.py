"""A sweep's report as one web page, with no script."""

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from artm_flows.experiment import Experiment
from artm_flows.sweeps.figures import figures
from artm_flows.sweeps.finalists import mean
from artm_flows.sweeps.outcome import Outcome


def page(run: Experiment, outcome: Outcome, experiment_file: str) -> str:
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    pages.filters["score"] = lambda value: f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3f}"
    best = outcome.finalists[0]
    ours, default = mean(best.tests), mean(best.default_tests)
    named = [*outcome.criteria.signs, *(each.score for each in outcome.criteria.constraints)]
    comparison = [
        (name, ours[name], float(np.ptp([each[name] for each in best.tests])), default[name])
        for name in dict.fromkeys([*named, "sparsity_phi", "kernel_purity"])
        if name in ours and name in default
    ]
    return pages.get_template("page.html").render(
        dataset=run.dataset,
        outcome=outcome,
        best=best,
        comparison=comparison,
        figures=figures(outcome),
        experiment_file=experiment_file,
    )
