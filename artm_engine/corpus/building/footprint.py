"""The memory that a collection takes however it is streamed, since its words and ids stay at hand."""

from artm_engine.budget import MB, current

# Python, the libraries and the kernels.
PROGRAM = 450 * MB
BYTES_A_DOCUMENT, BYTES_A_TERM = 200, 500


def footprint(n_documents: int, n_terms: int) -> int:
    return PROGRAM + BYTES_A_DOCUMENT * n_documents + BYTES_A_TERM * n_terms


def check_reading(n_documents: int, n_terms: int, metadata_bytes: int) -> None:
    """Only reading tells how many documents and words there are, so it stops as soon as they are too many."""
    budget = current()
    budget.require(PROGRAM, "any run", [])
    job = f"reading the first {n_documents:,} documents, with {n_terms:,} distinct words,"
    budget.require(footprint(n_documents, n_terms) + 2 * metadata_bytes, job, ["read a part of the input"])
