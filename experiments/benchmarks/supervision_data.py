"""The labelled corpora, split and read with the product's defaults. Every library gets these counts."""

import json
import lzma
import random
from functools import cache
from typing import Any

from artm_engine import Corpus
from experiments.benchmarks.corpora import SHARED

Records = list[dict[str, Any]]


@cache
def load(name: str, seed: int = 0) -> tuple[Corpus, Corpus]:
    """Training and test documents. A corpus with no split of its own has a random fifth for the test."""
    records = _records(name)
    if name == "20ng":
        training, test = ([each for each in records if each["split"] == side] for side in ("train", "test"))
    elif name == "reuters21578":
        training, test = _mod_apte(records)
    else:
        records = random.Random(seed).sample(records, len(records))
        training, test = records[len(records) // 5 :], records[: len(records) // 5]
    corpus = Corpus.from_texts(training)
    return corpus, corpus.encoder.encode(Corpus.from_texts(test))


def _records(name: str) -> Records:
    with lzma.open(SHARED / name / f"{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _mod_apte(records: Records) -> list[Records]:
    """The usual 90 labels, which both sides have, and the documents with any of them."""
    sides = [[each for each in records if each["modapte"] == side] for side in ("train", "test")]
    usual = set.intersection(*({label for each in side for label in each["topics"]} for side in sides))
    return [
        [
            {"text": f"{each['title'] or ''}\n{each['text']}", "label": labels}
            for each in side
            if (labels := sorted(usual.intersection(each["topics"])))
        ]
        for side in sides
    ]
