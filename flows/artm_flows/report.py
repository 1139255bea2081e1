"""What a run hands back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of a run. `artm run --json` prints these fields."""

    documents: int
    vocabulary: int
    empty_documents: int
    """Documents with no known word. Their θ is the topics' shares of the collection."""
    wiped_documents: int
    """Documents whose θ the regularizers would have made all zero."""
    scores: dict[str, float]
    topics: list[dict[str, Any]]
    passes: int
    converged: bool
    data_hash: str
    out: Path
    """The folder with `model/` and the tables."""
    batches_reused: bool = False
    notes: list[str] = field(default_factory=list)
    run_id: str | None = None
    """The MLflow run, if it holds the model."""
    run_url: str | None = None
    registered: str | None = None
    """The registry's `name/version`."""
    promoted: bool = False
    """Whether that version became the champion."""
    champion: str | None = None
    """The champion's `name/version` as the run ended."""
    model_version: str | None = None
    """`ARTM.version_`, which the exported Θ names too."""
    drift: dict[str, Any] | None = None
    """For an update, a registered run or one that keeps a model's ids: what changed, and the gates."""

    @property
    def shown_topics(self) -> list[dict[str, Any]]:
        return [topic for topic in self.topics if not topic["hidden"]]
