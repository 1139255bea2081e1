"""topica's LDA with its defaults, which include learning its priors and averaging five samples."""

import numpy as np
import topica

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    model = topica.LDA(job.options["topics"], seed=job.options["seed"], num_threads=job.options["threads"])
    texts = job.documents.texts()
    with job.measure():
        model.fit(texts, iters=job.options["passes"], keep_theta_draws=False, progress=False)
    job.finish(np.asarray(model.topic_word), [int(word) for word in model.vocabulary])


if __name__ == "__main__":
    main()
