"""Where a fit keeps the working arrays that grow with the collection."""

from artm_engine.corpus.spill import Spill

MEMORY_LIMIT = 2**30


class Scratch(Spill):
    """Holds no more than `MEMORY_LIMIT` bytes in memory, however large the budget is."""

    def __init__(self) -> None:
        super().__init__(MEMORY_LIMIT)
