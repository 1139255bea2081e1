"""gensim's Phrases, with its defaults and one layer, so bigrams only. Making its token lists is not timed.

The result has two CPU times in place of Φ: to find the phrases, and to find and join them.
"""

import time
from pathlib import Path

import numpy as np
from gensim.models.phrases import Phrases

from experiments.benchmarks.fitters.job import Job, Result


def main() -> None:
    documents = Job().documents
    words = documents.words.tolist()
    texts = [[words[token] for token in row.tolist()] for row in documents.rows()]
    start = time.process_time()
    model = Phrases(texts).freeze()
    found = time.process_time()
    for text in texts:
        model[text]
    Result(np.array([found, time.process_time()]) - start).save(Path("result.npz"))


if __name__ == "__main__":
    main()
