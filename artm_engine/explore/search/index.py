"""A model's documents, stored so that they can be searched and added to."""

from __future__ import annotations

import tempfile
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

import artm_engine
from artm_engine.budget import working_folder
from artm_engine.corpus.identity import CONTENT, ID
from artm_engine.corpus.spill import Spill
from artm_engine.errors import InputError
from artm_engine.explore.collection import Collection, main_lengths, read
from artm_engine.explore.search import ids, recount
from artm_engine.explore.search.kernels import Places
from artm_engine.explore.search.profiles import Profiler
from artm_engine.explore.search.query import Query
from artm_engine.explore.search.reasons import Topics
from artm_engine.explore.search.results import Answer
from artm_engine.explore.search.searcher import Searcher
from artm_engine.explore.search.segment_writing import Part
from artm_engine.explore.search.shelf import Shelf
from artm_engine.explore.search.store import INDEX, Store, fingerprint
from artm_engine.explore.search.strings import Strings
from artm_engine.explore.search.words import Analyser
from artm_engine.models import saving
from artm_engine.models.exports.report import topic_table
from artm_engine.models.settings import ModelSettings
from artm_engine.schema import validate
from artm_engine.text.documents import CHUNK_OF, Chunk

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM

Folder = str | PathLike[str]


@dataclass(frozen=True)
class Added:
    documents: int
    replaced: int
    """The earlier documents that had the same ids."""
    skipped: int
    """Those with no id that were there already."""
    empty: int
    """The new documents that have no word of the model's, and so are found by their words alone."""
    notes: list[str]


class Index:
    """Make one with `build` or `open`. `model` is an `ARTM`, or the folder that one is saved in.

    Any number of threads may search, while another adds.
    """

    def __init__(self, folder: Folder, model: ARTM | Folder) -> None:
        self._class: type[ARTM] | None = None
        if isinstance(model, str | PathLike):
            self._given, self.fitted = saving.load(Path(model))
        else:
            self.fitted = model._fitted
            self._given, self._class = ModelSettings(**model._options()), type(model)
        self.folder = Path(folder).expanduser().resolve()
        self.keeps_texts = True
        self._store = Store(self.folder, fingerprint(self.fitted), Profiler.of(self.fitted.delivered))
        self._analyser = Analyser(self.fitted)
        self._scratch: object = None

    @classmethod
    def open(cls, folder: Folder, model: ARTM | Folder) -> Index:
        """Map an index into memory. One that was made with another model is refused."""
        index = cls(folder, model)
        index.reload()
        return index

    @classmethod
    def build(
        cls,
        model: ARTM | Folder,
        X: Any,
        folder: Folder | None = None,
        *,
        keep_texts: bool = True,
        **options: Any,
    ) -> Index:
        """Index strings, a frame, a path, a `Corpus` or a matrix; `options` are as in `Collection.of`.

        The folder must be new, empty or an earlier index. Without one, the index lasts as long as the object.
        """
        return cls.start(model, X, folder, keep_texts=keep_texts, **options)[0]

    @classmethod
    def start(
        cls,
        model: ARTM | Folder,
        X: Any,
        folder: Folder | None,
        *,
        keep_texts: bool,
        added: float = 0,
        **options: Any,
    ) -> tuple[Index, Added]:
        """`build`, with an account of the documents."""
        index = cls._at(folder, model)
        part, notes = index._part(X, options, added, keep_texts)
        with index._store.locked():
            index._store.create([[part]], keep_texts)
        index.reload()
        return index, Added(len(index), 0, 0, int(part.empty.sum()), notes)

    @classmethod
    def rebuild(
        cls, source: Folder, model: ARTM | Folder, folder: Folder | None = None, *, keep_texts: bool = True
    ) -> Index:
        """Index another index's documents with this model, as after an update. The folders may be one."""
        index = cls._at(folder, model)
        earlier = replace(index._store, folder=Path(source).expanduser().resolve(), model=None)
        with index._store.locked():
            manifest, shelf = earlier.load()
            keep_texts = keep_texts and manifest["keeps_texts"]
            if manifest["model"] == index._store.model:
                lots = [[lot.part()] for lot in shelf.lots]
            else:
                spill = Spill()
                lots = [
                    [recount.part(index.model, index._analyser, lot, rows, spill) for rows in lot.slices()]
                    for lot in shelf.lots
                ]
            lots = [[part if keep_texts else replace(part, texts=None) for part in parts] for parts in lots]
            index._store.create(lots, keep_texts)
        index.reload()
        return index

    def add(self, X: Any, *, added: float = 0, **options: Any) -> Added:
        """Index more documents, given as to `build`.

        One whose id is known replaces the earlier one. One with no id is skipped if it is there already.
        An index of pieces splits new texts as the model's were. `added` is a time to mark them with.
        """
        if "texts" not in options and CHUNK_OF in self.documents.columns:
            options.setdefault("split_into", self.fitted.encoder.read_settings.split_into)
        part, notes = self._part(X, options, added, keep_texts=True)
        return replace(self._append(part), notes=notes)

    def take(self, shelf: Shelf, rows: Places) -> Added:
        """Add some documents of another index, whatever its model."""
        counts = np.zeros(4, int)
        for lot in shelf.lots:
            if len(own := rows[(rows >= lot.rows.start) & (rows < lot.rows.stop)] - lot.first):
                part = recount.part(self.model, self._analyser, lot, own, Spill())
                counts += astuple(self._append(part))[:4]
        documents, replaced, skipped, empty = counts.tolist()
        return Added(documents, replaced, skipped, empty, [])

    def search(self, query: str = "", *, exhaustive: bool = False, **options: Any) -> Answer:
        """`options` are the fields of `Query`. `exhaustive` scores every document, which is slow."""
        return self.searcher.search(validate(Query, {"query": query, **options}), exhaustive)

    def rank(self, query: str = "", **options: Any) -> pl.DataFrame:
        """The `id` and `score` of `search`'s results, without the work of explaining them."""
        return self.searcher.rank(validate(Query, {"query": query, **options}))

    def reload(self) -> None:
        """Take in what other processes have added."""
        # A folder that cannot be read is not tried again until it changes.
        self._stamp = self._store.stamp()
        manifest, shelf = self._store.load()
        self.keeps_texts = manifest["keeps_texts"]
        self.searcher = Searcher(self.fitted, self._analyser, self.topics, shelf)

    @property
    def is_current(self) -> bool:
        """False once another process has added documents, until `reload`."""
        return self._store.stamp() == self._stamp

    def __len__(self) -> int:
        return len(self.shelf)

    def __repr__(self) -> str:
        return f"Index({len(self):,} documents in {self.folder})"

    @property
    def shelf(self) -> Shelf:
        return self.searcher.shelf

    @property
    def documents(self) -> pl.DataFrame:
        """A row per document: `id`, then the metadata."""
        return self.shelf.documents

    @cached_property
    def model(self) -> ARTM:
        """The model that the documents were indexed with."""
        model = (self._class or artm_engine.ARTM)(**vars(self._given))
        model.fitted_ = self.fitted
        return model

    @cached_property
    def topics(self) -> Topics:
        """The topics' `ids`, `names` and `shares`, and which are `visible` to a search."""
        table = topic_table(self.fitted, 1, None)
        visible = self._store.profiler.subjects & ~table["hidden"].to_numpy()
        return Topics(table["id"].to_list(), table["name"].to_list(), table["share"].to_numpy(), visible)

    def collection(self) -> Collection:
        """The documents as they are now, for the explorer."""
        return recount.collection(self.model, self.shelf)

    @classmethod
    def _at(cls, folder: Folder | None, model: ARTM | Folder) -> Index:
        if folder is not None:
            INDEX.check_replaceable(Path(folder).expanduser())
            return cls(folder, model)
        scratch = tempfile.TemporaryDirectory(
            prefix="artm-", dir=working_folder(), ignore_cleanup_errors=True
        )
        index = cls(Path(scratch.name, "index"), model)
        index._scratch = scratch
        return index

    def _append(self, part: Part) -> Added:
        with self._store.locked():
            manifest, earlier = self._store.load()
            part = part if manifest["keeps_texts"] else replace(part, texts=None)
            known = ids.repeated(
                part.documents, part.contents, earlier.documents, earlier.stacked("contents")
            )
            if (skipped := known & part.numbered).any():
                part = part.where(~skipped)
            if size := len(part.documents):
                documents = ids.numbered_on(part.documents, part.numbered, earlier.documents)
                self._store.append(earlier, replace(part, documents=documents), manifest["keeps_texts"])
            self.reload()
            replaced = len(earlier) + size - len(self)
        return Added(size, replaced, int(skipped.sum()), int(part.empty.sum()), [])

    def _part(
        self, X: Any, options: dict[str, Any], added: float, keep_texts: bool
    ) -> tuple[Part, list[str]]:
        spill, kept = Spill(), list[Strings]()

        def keep(chunk: Chunk) -> Chunk:
            """Keeping a file's texts as they are counted saves reading it again."""
            own = Strings.of(chunk.texts or [""] * chunk.size)
            kept.append(Strings(spill.keep(np.frombuffer(own.data, np.uint8)).data, own.bounds))
            return chunk

        reading = read(self.model, X, witness=keep if keep_texts else None, **options)
        corpus, inference = reading.corpus, reading.inference
        if not len(corpus):
            raise InputError("there are no documents")
        has_texts = keep_texts and (any(own.data for own in kept) or reading.has_texts)
        part = Part(
            corpus.documents,
            corpus.identities[:, ID] == 0,
            corpus.identities[:, CONTENT],
            np.full(len(corpus), added, np.float64),
            inference.theta,
            inference.empty,
            main_lengths(corpus),
            self._analyser.count(corpus, reading.chunks),
            (lambda: kept or map(Strings.of, reading.texts())) if has_texts else None,
        )
        return part, corpus.notes
