"""topica's `BTM` or `GSDMM`, by the option `model`, with its default priors. Θ goes in `theta.npy`."""

import numpy as np
import topica

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    options, texts = job.options, job.documents.texts()
    model = getattr(topica, options["model"])(options["topics"], seed=options["seed"])
    with job.measure():
        model.fit(texts, iters=options["passes"], progress=False)
    np.save("theta.npy", np.asarray(model.doc_topic))
    job.finish(np.asarray(model.topic_word), [int(word) for word in model.vocabulary])


if __name__ == "__main__":
    main()
