"""MALLET's LDA, learning its priors every 10 sweeps. Importing the documents is not timed."""

import subprocess
from pathlib import Path

import numpy as np

from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    options = job.options
    lines = (f"{d} x {' '.join(text)}\n" for d, text in enumerate(job.documents.texts()))
    Path("documents.txt").write_text("".join(lines))
    read = "mallet import-file --input documents.txt --output documents --keep-sequence --token-regex [0-9]+"
    subprocess.run(read.split(), check=True)
    train = (
        f"mallet train-topics --input documents --num-topics {options['topics']} --optimize-interval 10 "
        f"--num-iterations {options['passes']} --num-threads {options['threads']} "
        f"--random-seed {options['seed'] + 1} --show-topics-interval 0 --topic-word-weights-file weights"
    )
    with job.measure():
        subprocess.run(train.split(), check=True)
    topics, words, weights = np.loadtxt("weights", unpack=True)
    phi = np.zeros((options["topics"], len(job.documents.words)))
    phi[topics.astype(int), words.astype(int)] = weights
    job.finish(phi / phi.sum(axis=1, keepdims=True))


if __name__ == "__main__":
    main()
