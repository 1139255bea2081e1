"""gensim's word2vec with its defaults, as CBOW or skip-gram. In place of Φ, the result is the vectors."""

import numpy as np
from gensim.models import Word2Vec

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    texts = job.documents.texts()
    with job.measure():
        vectors = Word2Vec(texts, sg=job.options["sg"], min_count=1, workers=job.options["threads"]).wv
    job.finish(np.asarray(vectors.get_normed_vectors()).T, list(map(int, vectors.index_to_key)))


if __name__ == "__main__":
    main()
