"""tomotopy's LDA with its defaults, which include learning α. Adding the documents is not timed."""

import numpy as np
import tomotopy

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    model = tomotopy.LDAModel(k=job.options["topics"], seed=job.options["seed"])
    for text in job.documents.texts():
        model.add_doc(text)
    with job.measure():
        model.train(job.options["passes"], workers=job.options["threads"])
    phi = np.array([model.get_topic_word_dist(t) for t in range(model.k)])
    job.finish(phi, [int(word) for word in model.used_vocabs])


if __name__ == "__main__":
    main()
