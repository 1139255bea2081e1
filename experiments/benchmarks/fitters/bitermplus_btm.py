"""bitermplus with α = 50/T, as in its `BTMClassifier`. Making the biterms is timed. Θ goes in `theta.npy`."""

import bitermplus
import numpy as np
from scipy.sparse import csr_matrix

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    options, documents = job.options, job.documents
    rows, topics = documents.rows(), options["topics"]
    counts = csr_matrix(documents.matrix(), dtype=np.int64)
    model = bitermplus.BTM(counts, documents.words, topics, alpha=50 / topics, seed=options["seed"] + 1)
    with job.measure():
        model.fit(bitermplus.get_biterms(rows, as_array=True), iterations=options["passes"], verbose=False)
    np.save("theta.npy", model.transform(rows, verbose=False))
    job.finish(np.asarray(model.matrix_topics_words_))


if __name__ == "__main__":
    main()
