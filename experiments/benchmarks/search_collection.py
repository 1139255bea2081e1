"""A large collection in the likeness of 20 Newsgroups, for timing search.

A document takes a real post's length and, loosely, its topics. Most words come from those topics; some repeat
an earlier word of the document, and some come from a Zipfian tail of names that the model does not know.
"""

import string
import time
from itertools import islice, product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from artm_engine import ARTM, ArtmError, Corpus
from artm_engine.explore.collection import main_lengths
from artm_engine.explore.search.index import Index
from experiments.benchmarks.corpora import FILES, SHARED

TOPICS, LONGEST = 100, 1000
NAMES, NAMES_SHARE, REPEATS_SHARE = 400_000, 0.06, 0.3
# How closely a document keeps to its real post's topics.
CONCENTRATION = 30
AT_ONCE = 20_000
TABLE_SIZE = 1 << 18


class Generator:
    def __init__(self, model: ARTM, corpus: Corpus) -> None:
        lengths = main_lengths(corpus)
        self._theta = model.transform(corpus)[lengths > 0]
        self._lengths = lengths[lengths > 0].clip(max=LONGEST).astype(np.int64)
        labels = list(model.encoder_.vocabulary.labels)
        names = ("zq" + "".join(letters) + "x" for letters in product(string.ascii_lowercase, repeat=4))
        self._words, self._first_name = pa.array([*labels, *islice(names, NAMES)]), len(labels)
        # A word is drawn by picking a place in its topic's table.
        grid = (np.arange(TABLE_SIZE) + 0.5) / TABLE_SIZE
        self._tables = np.array([phi.cumsum().searchsorted(grid) for phi in model.components_], np.int32)

    def texts(self, n: int, rng: np.random.Generator, length: int | None = None) -> pa.Array:
        posts = rng.integers(len(self._theta), size=n)
        theta = rng.gamma(CONCENTRATION * self._theta[posts].astype(np.float64))
        lengths = np.full(n, length) if length else self._lengths[posts]
        counts = rng.multinomial(lengths, theta / theta.sum(axis=1, keepdims=True))
        topics = np.tile(np.arange(theta.shape[1]), n).repeat(counts.ravel())
        words = self._tables[topics, rng.integers(TABLE_SIZE, size=len(topics))]
        kinds, bounds = rng.random(len(words)), np.append(0, lengths.cumsum())
        is_name, repeats = kinds < NAMES_SHARE, np.flatnonzero(kinds > 1 - REPEATS_SHARE)
        ranks = 100 * (NAMES / 100) ** rng.random(is_name.sum())
        words[is_name] = self._first_name + ranks.astype(np.int32) - 100
        owners = bounds.searchsorted(repeats, "right") - 1
        words[repeats] = words[rng.integers(bounds[owners], bounds[owners + 1])]
        return pc.binary_join(pa.ListArray.from_arrays(bounds, self._words.take(words)), " ")


def prepare(folder: Path, size: int) -> None:
    """Write `model`; and `documents.parquet`, `queries.parquet` and `index` unless they are there."""
    corpus = Corpus.read(SHARED / FILES["20ng"])
    model = ARTM(n_topics=TOPICS, recipe="fast").fit(corpus)
    model.save(folder / "model")
    if not (folder / "queries.parquet").exists():
        generator, rng = Generator(model, corpus), np.random.default_rng(0)
        schema = pa.schema({"id": pa.int64(), "year": pa.int64(), "text": pa.string()})
        with pq.ParquetWriter(folder / "documents.parquet", schema) as file:
            for rows in np.split(np.arange(size), range(AT_ONCE, size, AT_ONCE)):
                file.write_table(
                    pa.table([rows, 1990 + rows % 30, generator.texts(len(rows), rng)], schema=schema)
                )
        # A page has about 500 words, half of which are function words.
        pq.write_table(pa.table({"text": generator.texts(200, rng, length=250)}), folder / "queries.parquet")
    try:
        Index.open(folder / "index", model)
    except ArtmError:
        # So that loading the kernels is not timed.
        Index.build(model, folder / "queries.parquet")
        wall, cpu = time.perf_counter(), time.process_time()
        Index.build(model, folder / "documents.parquet", folder / "index")
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        (folder / "built.txt").write_text(f"{wall:.2f} s ({cpu:.2f} s of CPU)")
