"""A corpus as a folder."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from artm_engine.corpus import identity
from artm_engine.corpus.batch_files import BatchFiles, write_batches
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.tokens import open_tokens
from artm_engine.storage import FolderFormat
from artm_engine.text.metadata import DOCUMENTS_FILE, read_table

CORPUS = FolderFormat("corpus", 1)


def open_corpus(folder: str | Path) -> Corpus:
    folder = Path(folder).resolve()
    manifest = CORPUS.read(folder)
    return Corpus(
        BatchFiles(folder, manifest["batches"]),
        Encoder.load(folder),
        partial(read_table, folder / DOCUMENTS_FILE),
        notes=manifest["notes"],
        key=manifest["key"],
        unfiltered=partial(open_tokens, folder / manifest["tokens"]) if manifest["tokens"] else None,
        identities=partial(np.load, folder / identity.FILE) if identity.FILE in manifest["files"] else None,
    )


def save_corpus(corpus: Corpus, folder: str | Path) -> None:
    unfiltered = corpus.unfiltered
    manifest: dict[str, Any] = {"key": corpus.key, "notes": corpus.notes, "tokens": unfiltered and "tokens"}
    with CORPUS.write(Path(folder), manifest) as draft:
        manifest["batches"] = write_batches(corpus.batches, draft)
        corpus.encoder.save(draft)
        corpus.documents.write_parquet(draft / DOCUMENTS_FILE)
        np.save(draft / identity.FILE, corpus.identities)
        if unfiltered:
            unfiltered.save(draft / "tokens")
