"""BigARTM's parser, from a Vowpal Wabbit file to batches on disk, on all cores: `FILE`."""

import sys
import tempfile

import artm

from experiments.benchmarks.fitters.reading_job import report


def parse(folder: str) -> dict[str, float]:
    # Gathering the dictionary would be a second pass, which our time includes and this one does not.
    batches = artm.BatchVectorizer(
        data_path=sys.argv[1], data_format="vowpal_wabbit", target_folder=folder, gather_dictionary=False
    )
    return {"batches": batches.num_batches}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        report(lambda: parse(name))
