"""tomotopy's Labeled LDA and sLDA with their defaults, on one thread. Adding the documents is not timed."""

from functools import partial
from typing import Any

import numpy as np
import tomotopy

from experiments.benchmarks.fitters.supervised_job import Supervised, timed


def main() -> None:
    job = Supervised()
    labels = job.options["labels"]
    model = tomotopy.LLDAModel(seed=1) if labels else tomotopy.SLDAModel(k=20, vars="l", seed=1)
    for text, answer in zip(job.training, job.answers, strict=True):
        model.add_doc(text, **({"labels": answer} if labels else {"y": [answer]}))

    def predict(documents: list[Any], sweeps: int) -> Any:
        theta, _ = model.infer(documents, sweeps, workers=1)
        if not labels:
            return np.array([model.estimate(document)[0] for document in documents])
        own = list(model.topic_label_dict)
        return np.array(theta)[:, [own.index(label) for label in labels]]

    seconds = 0.0
    for sweeps, inference in job.options["ladder"]:
        seconds += timed(partial(model.train, sweeps - model.global_step, workers=1))[1]
        documents = [model.make_doc(text) for text in job.test]
        job.report(f"{sweeps} sweeps, {inference} to infer", seconds, partial(predict, documents, inference))


if __name__ == "__main__":
    main()
