"""A Vowpal Wabbit file to batches on disk, with the vocabulary: `FILE`."""

import tempfile
from pathlib import Path

from artm_engine import Corpus
from experiments.benchmarks.fitters.our_reading import read
from experiments.benchmarks.fitters.reading_job import report

if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        # BigARTM's imports are not timed either.
        small = Path(name) / "small.vw"
        small.write_text("a red sun:2 |who sky\n")
        Corpus.read(small, cache=name)
        report(lambda: read(Path(name)))
