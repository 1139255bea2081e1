"""The public corpora as token ids, the same for every library.

The preprocessing is fixed here and does not use the product's, so that the peers' stored scores stay valid.
"""

import json
import lzma
import re
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pymorphy3
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from experiments.benchmarks.fitters.job import Documents

ROOT = Path(__file__).resolve().parents[2]
SCRATCH = ROOT / ".peers"
SHARED = ROOT.parent / "shared" / "corpora"

FILES = {
    "20ng": "20ng/20ng.jsonl.xz",
    "nips": "nips/nips.jsonl.xz",
    "ru_rt": "ru_rt/ru_rt.jsonl.xz",
    "searchsnippets": "short_texts/searchsnippets.jsonl.xz",
    "stackoverflow": "short_texts/stackoverflow.jsonl.xz",
    "ru_lenta_titles": "ru_lenta_titles/ru_lenta_titles.jsonl.xz",
    "reuters": "reuters21578/reuters21578.jsonl.xz",
}
FUNCTION_WORD_TAGS = {"PREP", "CONJ", "PRCL", "INTJ", "NPRO"}


@cache
def load(name: str) -> Documents:
    """Stems or lemmas that occur in at least 5 documents and at most half of them; no empty documents."""
    path = SCRATCH / "corpora" / f"{name}.npz"
    if not path.exists():
        if not SHARED.is_dir():
            raise SystemExit("The benchmarks need the public corpora in ../shared/corpora.")
        path.parent.mkdir(parents=True, exist_ok=True)
        _prepare(name).save(path)
    return Documents.load(path)


def _prepare(name: str) -> Documents:
    with lzma.open(SHARED / FILES[name], "rt", encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    texts = [
        [term for form in re.findall(r"[a-zа-яё]{3,}", record["text"].lower()) if (term := _normal(form))]
        for record in records
    ]
    frequency = Counter(term for text in texts for term in set(text))
    words = sorted(term for term, n in frequency.items() if 5 <= n <= len(texts) / 2)
    number = {word: i for i, word in enumerate(words)}
    rows = [[number[term] for term in text if term in number] for text in texts]
    return Documents(
        indptr=np.cumsum([0, *(len(row) for row in rows if row)]),
        tokens=np.array([token for row in rows for token in row], np.int32),
        words=np.array(words),
        labels=np.array(
            [str(record.get("label", "")) for record, row in zip(records, rows, strict=True) if row]
        ),
    )


@cache
def _normal(form: str) -> str:
    if form.isascii():
        return "" if form in ENGLISH_STOP_WORDS else str(Stemmer.Stemmer("english").stemWord(form))
    parse = _analyzer().parse(form)[0]
    return "" if parse.tag.POS in FUNCTION_WORD_TAGS or "Apro" in parse.tag else str(parse.normal_form)


@cache
def _analyzer() -> pymorphy3.MorphAnalyzer:
    return pymorphy3.MorphAnalyzer()


def split(documents: Documents) -> tuple[Documents, Documents]:
    """Nine tenths for training and one held out, the same for every library and seed."""
    order = np.random.default_rng(0).permutation(len(documents))
    cut = len(documents) // 10
    return documents.take(np.sort(order[cut:])), documents.take(np.sort(order[:cut]))
