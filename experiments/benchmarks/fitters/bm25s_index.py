"""bm25s: the seconds from a JSONL file to a saved index, and for one query's ten best: `FILE QUERY`."""

import json
import sys
from pathlib import Path

import bm25s

from experiments.benchmarks.fitters.trained_models import median_seconds


def main() -> None:
    path, query = sys.argv[1:]
    index = bm25s.BM25()

    def build() -> None:
        with Path(path).open(encoding="utf-8") as lines:
            texts = [json.loads(line)["text"] for line in lines]
        index.index(bm25s.tokenize(texts, stopwords="en", show_progress=False), show_progress=False)
        index.save("bm25s", show_progress=False)

    def search() -> None:
        words = bm25s.tokenize([query], stopwords="en", return_ids=False, show_progress=False)
        index.retrieve(words, k=10, show_progress=False, n_threads=1)

    building, index.backend = median_seconds(build), "numba"
    search()
    print(json.dumps({"index": building, "search": median_seconds(search)}))


if __name__ == "__main__":
    main()
