"""Segmentation beside NLTK's TextTiling: on Choi's documents, and on documents joined from unseen articles.

    python -m experiments.benchmarks.segmentation

Errors are counted in the documents' own lines, while we find the sentences for ourselves. Times are CPU
times, from raw text to offsets for us, and without the stemming that TextTiling is given.
"""

import json
import re
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from artm_engine import ARTM
from artm_engine.scores.segmentation import pk, window_diff
from experiments.benchmarks import libraries
from experiments.benchmarks.corpora import _normal
from experiments.benchmarks.joined import SEGMENTS, Joined, articles, choi, join
from experiments.benchmarks.tables import print_header, print_row

FOLDS = 10
TEST_DOCUMENTS, VALIDATION_DOCUMENTS = 50, 8
WAYS = [(method, number) for method in ("optimal", "tiling", "dominant") for number in (None, SEGMENTS)]
# The words in a pseudo-sentence and the size of a block; the first is NLTK's default.
TEXTTILING = [(20, 10), (20, 5), (20, 3), (10, 10), (10, 6), (30, 4)]
# TextTiling drops every other letter.
LATIN = {ord("а") + i: "q" * (i // 26) + chr(ord("a") + i % 26) for i in range(34)}

Found = list[list[int]]


def ours(model: ARTM, documents: list[Joined], method: str, number: int | None) -> tuple[Found, float]:
    start = time.process_time()
    table = model.segment([each.text for each in documents], method, n_segments=number)
    seconds = time.process_time() - start
    starts = table.group_by("id", maintain_order=True).agg("start")["start"].to_list()
    return list(map(Joined.lengths_from, documents, starts)), seconds


def texttiling(documents: list[Joined], settings: list[tuple[int, int]]) -> list[tuple[Found, float]]:
    def stems(line: str) -> str:
        # Any token that is not a word would shift its cuts, since it counts the words in two ways.
        words = re.findall("[a-zа-яё]+", line.lower()) or ["the"]
        return " ".join(_normal(word).translate(LATIN) or "the" for word in words)

    texts = ["\n".join(map(stems, each.text.strip("\n").split("\n"))) for each in documents]
    with tempfile.TemporaryDirectory() as folder:
        job = {"texts": texts, "settings": settings, "stop_words": ["the"]}
        Path(folder, "job.json").write_text(json.dumps(job), "utf-8")
        results: list[Any] = json.loads(libraries.execute("nltk", "nltk_texttiling", Path(folder)))
    return [([np.diff(np.union1d(0, ends)).tolist() for ends in r["ends"]], r["seconds"]) for r in results]


def mean_errors(documents: list[Joined], found: Found) -> list[float]:
    pairs = [(each.lengths, own) for each, own in zip(documents, found, strict=True)]
    return [float(np.mean([score(*pair) for pair in pairs])) for score in (pk, window_diff)]


def report(name: str, way: str, given: bool, documents: list[Joined], found: Found, seconds: float) -> None:
    figures = (f"{x:.3f}" for x in mean_errors(documents, found))
    size, each = f"{np.mean(list(map(len, found))):.1f}", f"{1000 * seconds / len(found):.1f}"
    print_row(name, len(found), way, "yes" if given else "no", *figures, size, each)


def compare(name: str, folds: list[tuple[list[str], list[Joined]]], validation: list[Joined]) -> None:
    """Each fold has the texts to train on and the documents to cut."""
    results: dict[tuple[str, int | None], list[tuple[Found, float]]] = {way: [] for way in WAYS}
    for training, test in folds:
        model = ARTM(segments="optimal", n_jobs=1).fit(training)
        model.segment([test[0].text])  # Loads the kernels.
        for way in WAYS:
            results[way].append(ours(model, test, *way))
    documents = [each for _, test in folds for each in test]
    for (method, number), own in results.items():
        found = [lengths for part, _ in own for lengths in part]
        report(name, method, bool(number), documents, found, sum(seconds for _, seconds in own))
    tried = [mean_errors(validation, found)[0] for found, _ in texttiling(validation, TEXTTILING)]
    best, some = TEXTTILING[int(np.argmin(tried))], documents[:TEST_DOCUMENTS]
    report(name, "TextTiling, w={}, k={}".format(*best), False, some, *texttiling(some, [best])[0])


def main() -> None:
    print_header("Corpus", "Documents", "Method", "Number given", "P_k", "WindowDiff", "Segments", "ms each")
    documents = choi("3-11")
    folds = [
        ([each.text for i, each in enumerate(documents) if i % FOLDS != fold], documents[fold::FOLDS])
        for fold in range(FOLDS)
    ]
    compare("Choi 3-11", folds, choi("3-15")[:VALIDATION_DOCUMENTS])
    for name in ("reuters", "ru_rt"):
        training, validation, test = articles(name)
        compare(
            f"{name}, unseen",
            [(training, join(test, TEST_DOCUMENTS))],
            join(validation, VALIDATION_DOCUMENTS),
        )


if __name__ == "__main__":
    main()
