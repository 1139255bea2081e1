"""topica's relational topic model with its defaults, by either method. It gives Θ in place of Φ."""

from pathlib import Path

import numpy as np
import topica

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    options = job.options
    texts, links = job.documents.texts(), list(map(tuple, options["links"]))
    thetas = []
    for seed in options["seeds"]:
        model = topica.RTM(options["topics"], inference=options["inference"], seed=seed)
        with job.measure():
            model.fit(texts, links, iters=options["passes"], progress=False)
        thetas.append(np.asarray(model.doc_topic, np.float32))
    job.result.phi = np.stack(thetas)
    job.result.save(Path("result.npz"))


if __name__ == "__main__":
    main()
