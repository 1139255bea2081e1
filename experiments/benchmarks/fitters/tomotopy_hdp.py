"""tomotopy's HDP, which starts from `topics`. Adding the documents is not timed. Φ holds counts."""

import numpy as np
import tomotopy

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    model = tomotopy.HDPModel(initial_k=job.options["topics"], seed=job.options["seed"])
    for text in job.documents.texts():
        model.add_doc(text)
    with job.measure():
        model.train(job.options["passes"], workers=job.options["threads"])
    sizes = model.get_count_by_topics()
    counts = [model.get_topic_word_dist(t) * sizes[t] for t in range(model.k) if model.is_live_topic(t)]
    job.finish(np.array(counts), [int(word) for word in model.used_vocabs])


if __name__ == "__main__":
    main()
