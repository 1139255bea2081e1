"""The explorer's size, build time and time to first use: `python -m experiments.benchmarks.explorer`."""

import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from artm_engine import ARTM, Corpus
from artm_engine.explore.collection import Collection
from artm_engine.explore.page import Explorer
from artm_engine.explore.search.index import Index
from experiments.benchmarks.corpora import FILES, SHARED
from experiments.benchmarks.libraries import execute
from experiments.benchmarks.tables import print_header, print_row

CASES = [("20ng", 20), ("20ng", 200), ("ru_rt", 20)]
PASSES, REPEATS = 30, 3


def ours(collection: Collection, path: Path) -> tuple[float, float]:
    """Seconds and CPU seconds from Φ, Θ and the index to the file, as in a run."""
    start, cpu = time.perf_counter(), time.process_time()
    Explorer(collection).save(path)
    return time.perf_counter() - start, time.process_time() - cpu


def theirs(collection: Collection, corpus: Corpus, folder: Path) -> tuple[float, float]:
    """The same for pyLDAvis, from the same Φ and Θ, with its default settings."""
    theta = collection.rows(slice(None)).astype(np.float64)
    np.savez(
        folder / "model.npz",
        topic_term_dists=collection.model.components_,
        doc_topic_dists=theta / theta.sum(axis=1, keepdims=True),
        doc_lengths=collection.lengths,
        vocab=np.array(corpus.vocabulary.tokens),
        term_frequency=corpus.word_counts,
    )
    seconds, cpu = map(float, execute("pyldavis", "pyldavis_page", folder).split())
    return seconds, cpu


def first_use(browser: Browser, path: Path) -> float:
    """Seconds from opening the file until a click on the map has shown that topic's words."""
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.locator(".node circle").first.click()
        page.locator(".word-rows li").first.wait_for()
        return time.perf_counter() - start


def main() -> None:
    print_header(
        "Corpus, topics",
        "MB",
        "Built in, s (CPU)",
        "pyLDAvis, s (CPU)",
        "Times faster",
        "First click shown, s",
    )
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, path = Path(name), Path(name, "explorer.html")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for corpus_name, topics in CASES:
            source = SHARED / FILES[corpus_name]
            corpus = Corpus.read(source, cache=folder / "cache")
            model = ARTM(topics, max_passes=PASSES, random_state=0, n_jobs=1).fit(corpus)
            index = Index.build(model, corpus, folder / f"{corpus_name}-{topics}", texts=source)
            # A run still has the corpus at hand, and so does not count the listed documents again.
            collection = replace(index.collection(), counted=corpus.subset)
            seconds, cpu = min(ours(collection, path) for _ in range(REPEATS))
            peer, peer_cpu = theirs(collection, corpus, folder)
            print_row(
                f"{corpus_name}, {topics}",
                f"{path.stat().st_size / 1e6:.1f}",
                f"{seconds:.2f} ({cpu:.2f})",
                f"{peer:.1f} ({peer_cpu:.1f})",
                f"{peer / seconds:.1f} ({peer_cpu / cpu:.1f})",
                f"{np.median([first_use(browser, path) for _ in range(REPEATS)]):.2f}",
            )


if __name__ == "__main__":
    main()
