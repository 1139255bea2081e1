"""Giving an update's documents the ids that search knows them by."""

from pathlib import Path

from artm_engine import Corpus
from artm_engine.corpus.identity import CONTENT, ID
from artm_engine.explore.search import ids
from artm_engine.explore.search.store import INDEX, stored_documents
from artm_flows.browsing.indexes import INDEX_FOLDER

AS_READ = "id_input"


def as_indexed(corpus: Corpus, results: Path, notes: list[str]) -> Corpus:
    """Row numbers start again in each input, while those in the index of the `results` go on."""
    numbered, folder = corpus.identities[:, ID] == 0, results / INDEX_FOLDER
    if not (numbered.any() and INDEX.holds(folder)):
        return corpus
    shelf, read = stored_documents(folder), corpus.documents
    documents = ids.as_indexed(
        read, corpus.identities[:, CONTENT], numbered, shelf.documents, shelf.stacked("contents")
    )
    if documents["id"].equals(read["id"]):
        return corpus
    column = AS_READ
    while column in read.columns:
        column += "_input"
    notes.append(
        f"The documents have the ids that search gives them; {column} in documents.csv has the input's own."
    )
    renamed = corpus.recoded(corpus.batches, corpus.encoder)
    renamed.documents = documents.insert_column(1, read["id"].alias(column))
    return renamed
