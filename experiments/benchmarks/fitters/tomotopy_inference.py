"""tomotopy's inference for the first `documents`, after a short fit. Making them is not timed."""

import numpy as np
import tomotopy

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    options, texts = job.options, job.documents.texts()
    model = tomotopy.LDAModel(k=options["topics"], seed=0)
    for text in texts:
        model.add_doc(text)
    model.train(options["passes"], workers=1)
    documents = [model.make_doc(text) for text in texts[: options["documents"]] if text]
    with job.measure():
        model.infer(documents, iterations=options["sweeps"], tolerance=-1, workers=1)
    job.finish(np.zeros((1, len(job.documents.words))))


if __name__ == "__main__":
    main()
