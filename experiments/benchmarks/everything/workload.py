"""One size of the input, in each form that a feature or a peer starts from. None of this is timed."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from artm_engine import ARTM, Corpus, Index, export
from experiments.benchmarks.everything.docstrings import sample
from experiments.benchmarks.fitters.job import Documents

# Documents and topics. A tenth as many documents again are new to the model.
SIZES = {"small": (1_000, 20), "large": (14_000, 50)}
JOINED = 5


@dataclass
class Workload:
    size: str
    folder: Path
    threads: int

    def __post_init__(self) -> None:
        n, self.topics = SIZES[self.size]
        self.folder.mkdir()
        self.table, self.new_table = sample(0, n), sample(n, n // 10)
        self.new_texts: list[str] = self.new_table["text"].to_list()
        self.text = sorted(self.new_texts, key=len)[len(self.new_texts) // 2]
        self.file = self._written("documents", self.table.drop("greek", "title"))

    def __getitem__(self, name: str) -> str:
        """For the `{names}` in a command."""
        return str(getattr(self, name))

    @cached_property
    def new_file(self) -> Path:
        return self._written("new", self.new_table.drop("greek", "title"))

    @cached_property
    def titles_file(self) -> Path:
        return self._written("titles", self.table.select(text="title"))

    @cached_property
    def parallel_file(self) -> Path:
        return self._written("parallel", self.table.select("text", "greek"))

    @cached_property
    def vw_file(self) -> Path:
        return export(self.corpus(), self.folder / "documents.vw")[0]

    @cached_property
    def joined(self) -> list[str]:
        """Long texts, each of several documents, with a sentence a line."""
        starts = range(0, len(self.new_texts) // 10, JOINED)
        return ["\n".join(self.new_texts[i : i + JOINED]).replace(". ", ".\n") for i in starts]

    @cached_property
    def joined_file(self) -> Path:
        return self._written("joined", pl.DataFrame({"text": self.joined}))

    @property
    def out(self) -> Path:
        """A path with nothing at it."""
        shutil.rmtree(path := self.folder / "out", ignore_errors=True)
        return path

    def corpus(self, file: Path | None = None, **options: Any) -> Corpus:
        """A new object each time, so that no call finds what an earlier one has worked out."""
        return Corpus.read(file or self.file, cache=self.folder / "cache", **options)

    def unfitted(self, **options: Any) -> ARTM:
        usual: dict[str, Any] = {"n_topics": self.topics, "n_jobs": self.threads}
        return ARTM(**usual | options)

    @cached_property
    def results(self) -> Path:
        """A model and its index, as a run leaves them."""
        model = self.unfitted().fit(self.corpus())
        model.save(self.folder / "results" / "model")
        Index.build(model, self.file, self.folder / "results" / "index")
        return self.folder / "results"

    @property
    def copy_of_model(self) -> Path:
        return shutil.copytree(self.results / "model", self.out / "model")

    def loaded(self) -> ARTM:
        return ARTM.load(self.results / "model")

    @cached_property
    def model(self) -> ARTM:
        return self.loaded()

    @cached_property
    def index(self) -> Index:
        return Index.open(self.results / "index", self.model)

    def encoded(self, texts: Any) -> Corpus:
        return self.model.encoder_.encode(texts)

    @cached_property
    def documents(self) -> Documents:
        return for_peers(self.corpus(), self.table["author"])

    def _written(self, name: str, table: pl.DataFrame) -> Path:
        table.write_ndjson(path := self.folder / f"{name}.jsonl")
        return path


def for_peers(corpus: Corpus, labels: pl.Series | None = None) -> Documents:
    """The same tokens in the same order. Some peers refuse empty documents, so those get one word."""
    orders = [batch.order for batch in corpus.batches if batch.order]
    rows = [row for each in orders for row in np.split(each.words, each.indptr[1:-1])]
    rows = [row if len(row) else np.zeros(1, np.int32) for row in rows]
    return Documents(
        np.cumsum([0, *map(len, rows)]),
        np.concatenate(rows),
        np.array(corpus.vocabulary.tokens),
        np.array([""] * len(rows) if labels is None else labels.to_list()),
    )
