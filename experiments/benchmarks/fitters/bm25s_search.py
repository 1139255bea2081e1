"""bm25s on the collection of `search_scale`, in the current folder: the seconds that each query takes."""

import json
import time
from pathlib import Path

import bm25s


def tokens(texts: list[str], as_ids: bool) -> object:
    # A generated word has one form, so no stemmer is needed.
    return bm25s.tokenize(texts, stopwords="en", return_ids=as_ids, show_progress=False)


if __name__ == "__main__":
    if not Path("bm25s.txt").exists():
        wall, cpu = time.perf_counter(), time.process_time()
        built = bm25s.BM25()
        built.index(tokens(Path("documents.txt").read_text("utf-8").splitlines(), True), show_progress=False)
        built.save("bm25s", show_progress=False)
        Path("bm25s.txt").write_text(
            f"{time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)"
        )
    index = bm25s.BM25.load("bm25s")
    index.backend = "numba"
    queries, times = Path("queries.txt").read_text("utf-8").splitlines(), []
    for query in queries[:3] + queries:
        wall, cpu = time.perf_counter(), time.process_time()
        index.retrieve(tokens([query], False), k=20, show_progress=False, n_threads=1)
        times.append([time.perf_counter() - wall, time.process_time() - cpu])
    print(json.dumps(times[3:]))
