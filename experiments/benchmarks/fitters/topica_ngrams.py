"""topica's Topical N-Grams with its defaults. It has one thread, and its time here is CPU time."""

import time

import numpy as np
import topica

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    model, texts = topica.TopicalNGrams(job.options["topics"], seed=0), job.documents.texts()
    start = time.process_time()
    model.fit(texts, iters=job.options["passes"])
    job.result.seconds = time.process_time() - start
    job.finish(np.asarray(model.topic_word), [int(word) for word in model.vocabulary])


if __name__ == "__main__":
    main()
