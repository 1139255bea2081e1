"""topica's Topics over Time with its defaults. A document's label is its day's number."""

import numpy as np
import topica

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    model, texts = topica.TopicsOverTime(job.options["topics"], seed=0), job.documents.texts()
    days = job.documents.labels.astype(float).tolist()
    with job.measure():
        model.fit(texts, days, iters=job.options["passes"], progress=False)
    job.finish(np.asarray(model.topic_word), [int(word) for word in model.vocabulary])


if __name__ == "__main__":
    main()
