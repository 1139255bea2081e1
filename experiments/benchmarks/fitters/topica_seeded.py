"""topica's SeededLDA with its defaults. In place of Φ, the result is the training documents' Θ."""

from pathlib import Path

import numpy as np
import topica

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    options, texts = job.options, job.documents.texts()
    seeds = {"guided": list(map(str, options["seeds"]))}
    model = topica.SeededLDA(seeds, residual=options["topics"] - 1, seed=0, num_threads=options["threads"])
    with job.measure():
        model.fit(texts, iters=options["passes"], keep_theta_draws=False, progress=False)
    job.result.phi = np.asarray(model.doc_topic, np.float32)
    job.result.save(Path("result.npz"))


if __name__ == "__main__":
    main()
