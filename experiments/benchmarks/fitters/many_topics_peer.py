"""A sampler with many topics on one thread, timed by the CPU. Reading the documents is not timed."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from experiments.benchmarks.fitters.job import Job


@contextmanager
def timed(job: Job) -> Iterator[None]:
    start = sum(os.times()[:4])
    yield
    job.result.seconds = sum(os.times()[:4]) - start


def tomotopy(job: Job) -> None:
    from tomotopy import LDAModel

    model = LDAModel(k=job.options["topics"], seed=0)
    for text in job.documents.texts():
        model.add_doc(text)
    with timed(job):
        model.train(job.options["passes"], workers=1)
    phi = np.array([model.get_topic_word_dist(t) for t in range(model.k)])
    job.finish(phi, [int(word) for word in model.used_vocabs])


def topica(job: Job) -> None:
    from topica import LDA

    model, texts = LDA(job.options["topics"], seed=0, sampler="warp"), job.documents.texts()
    with timed(job):
        model.fit(texts, iters=job.options["passes"], keep_theta_draws=False, progress=False)
    job.finish(np.asarray(model.topic_word), [int(word) for word in model.vocabulary])


def mallet(job: Job) -> None:
    """It writes the sparse counts, as writing all of Φ would take much of its time."""
    # Its script allows Java only 1 GB.
    os.environ["_JAVA_OPTIONS"] = "-Xmx8g"
    lines = (f"{d} x {' '.join(text)}\n" for d, text in enumerate(job.documents.texts()))
    Path("documents.txt").write_text("".join(lines))
    read = "mallet import-file --input documents.txt --output documents --keep-sequence --token-regex [0-9]+"
    subprocess.run(read.split(), check=True)
    train = (
        f"mallet train-topics --input documents --num-topics {job.options['topics']} --optimize-interval 10 "
        f"--num-iterations {job.options['passes']} --random-seed 1 --show-topics-interval 0 "
        "--word-topic-counts-file counts"
    )
    with timed(job):
        log = subprocess.run(train.split(), check=True, capture_output=True, text=True).stderr
    beta = float(["0.01", *re.findall(r"\[beta: ([\d.]+)\]", log)][-1])
    phi = np.full((job.options["topics"], len(job.documents.words)), beta)
    for line in Path("counts").read_text().splitlines():
        _, word, *cells = line.split()
        for topic, count in (cell.split(":") for cell in cells):
            phi[int(topic), int(word)] += int(count)
    job.finish(phi / phi.sum(axis=1, keepdims=True))


if __name__ == "__main__":
    job = Job()
    {"tomotopy": tomotopy, "topica": topica, "mallet": mallet}[job.options["library"]](job)
