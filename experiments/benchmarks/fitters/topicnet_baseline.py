"""TopicNet's baseline recipe as it comes. Φ is that of every model that it trained, one after another."""

import csv
from pathlib import Path

import numpy as np
from topicnet.cooking_machine.recipes import BaselineRecipe

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    with Path("documents.csv").open("w", newline="") as file:
        rows = [
            [f"d{d}", f"d{d} |@word {' '.join(text)}"] for d, text in enumerate(job.documents.texts()) if text
        ]
        csv.writer(file).writerows([["id", "vw_text"], *rows])
    with job.measure():
        recipe = BaselineRecipe()
        recipe.format_recipe("documents.csv", modality_list=["@word"], topic_number=job.options["topics"])
        experiment, dataset = recipe.build_experiment_environment("experiments")
        experiment.run(dataset)
    trained = [each for each in experiment.models.values() if each.depth > 1]
    tables = [
        (each.restore() if hasattr(each, "restore") else each).get_phi().sort_index() for each in trained
    ]
    job.finish(np.hstack(tables).T, [int(token) for _, token in tables[0].index])


if __name__ == "__main__":
    main()
