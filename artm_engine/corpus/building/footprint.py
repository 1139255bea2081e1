"""The memory that a collection takes however it is streamed, since its words and ids stay at hand."""

from artm_engine.budget import MB, current

# Python, the libraries and the kernels.
PROGRAM = 450 * MB
BYTES_A_DOCUMENT, BYTES_A_TERM = 200, 500
# The work on the chunks and the batch in hand stops growing once a batch is full.
BYTES_A_TOKEN, TOKENS_IN_HAND = 15, 9_000_000


def footprint(n_documents: int, n_terms: int) -> int:
    return PROGRAM + BYTES_A_DOCUMENT * n_documents + BYTES_A_TERM * n_terms


def work_in_hand(n_tokens: int, with_phrases: bool) -> int:
    return BYTES_A_TOKEN * min(n_tokens, TOKENS_IN_HAND) * (1 + with_phrases)


def check_reading(n_documents: int, n_terms: int, other_bytes: int) -> None:
    """Only reading tells how many documents and words there are, so it stops as soon as they are too many."""
    budget = current()
    budget.require(PROGRAM, "any run", [])
    job = f"reading the first {n_documents:,} documents, with {n_terms:,} distinct words,"
    budget.require(footprint(n_documents, n_terms) + other_bytes, job, ["read a part of the input"])
