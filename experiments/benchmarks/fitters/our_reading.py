"""Raw text to batches on disk, with the default settings: `FILE [memory]`."""

import sys
import tempfile
import threading
from pathlib import Path

import psutil

from artm_engine import Corpus
from experiments.benchmarks.fitters.reading_job import report


def own_memory() -> int:
    """Resident bytes, less the mapped files, which the system can take back at any time."""
    used = psutil.Process().memory_info()
    return int(used.rss - getattr(used, "shared", 0))


def read(cache: Path) -> dict[str, float]:
    before, done = own_memory(), threading.Event()
    seen = [before]

    def watch() -> None:
        while not done.wait(0.05):
            seen.append(own_memory())

    # Watching competes for the interpreter, so the race against the peer does without.
    if "memory" in sys.argv[2:]:
        threading.Thread(target=watch, daemon=True).start()
    corpus = Corpus.read(sys.argv[1], cache=cache)
    done.set()
    return {"documents": len(corpus), "words": len(corpus.vocabulary), "memory": max(seen) - before}


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        # The peer's imports are not timed either. This also loads the kernels, and no Russian dictionary.
        small = Path(name) / "small.jsonl"
        small.write_text("".join(f'{{"text": "a{i} b{i} c{i} red sun sky sea oak"}}\n' for i in range(9)))
        Corpus.read(small, cache=name)
        report(lambda: read(Path(name)))


if __name__ == "__main__":
    main()
