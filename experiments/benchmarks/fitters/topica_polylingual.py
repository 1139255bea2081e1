"""topica's polylingual LDA. The words from `second_language_from` on are the other language's."""

import numpy as np
import topica

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    options, rows = job.options, job.documents.rows()
    first = options["second_language_from"]
    a = [[str(w) for w in row.tolist() if w < first] for row in rows]
    b = [[str(w) for w in row.tolist() if w >= first] for row in rows]
    model = topica.PolylingualLDA(options["topics"], seed=options["seed"], **options["settings"])
    with job.measure():
        model.fit({"a": a, "b": b}, iters=options["passes"])
    words = [int(word) for language in "ab" for word in model.vocabulary(language)]
    job.finish(np.hstack([model.topic_word(language) for language in "ab"]), words)


if __name__ == "__main__":
    main()
