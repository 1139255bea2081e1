"""The folder that a fit is saved to as it goes, and taken up from."""

import hashlib
import json
import logging
import math
import time
from dataclasses import dataclass, field
from pathlib import Path

from artm_engine.corpus.corpus import Corpus
from artm_engine.errors import StorageError
from artm_engine.models import saving
from artm_engine.models.extensions import side_digest
from artm_engine.models.fitted import Fitted
from artm_engine.models.settings import ModelSettings

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 30.0


@dataclass
class Checkpoint:
    """Without a folder, it holds and saves nothing."""

    folder: Path | None
    given: ModelSettings
    _saved_at: float = field(default_factory=time.monotonic)
    _warned: bool = False

    def job(self, corpus: Corpus, holdout: float | list[int]) -> str:
        """A hash of all that decides the result."""
        if not self.folder:
            return ""
        job = [
            corpus.key,
            holdout,
            saving.describe(self.given) | {"n_jobs": None, "device": None, "memory_budget": None},
            side_digest(self.given, corpus),
        ]
        return hashlib.sha256(json.dumps(job, sort_keys=True).encode()).hexdigest()

    def recover(self, job: str) -> Fitted | None:
        if not self.folder:
            return None
        saving.MODEL.check_replaceable(self.folder)
        if not saving.MODEL.holds(self.folder):
            return None
        _, fitted = saving.load(self.folder)
        if fitted.progress.job != job:
            raise StorageError(
                f"{self.folder} holds a fit with other data or settings; choose another checkpoint folder"
            )
        return fitted

    def save(self, fitted: Fitted) -> None:
        """The fit matters more than its checkpoint, so a full disk does not end it."""
        if not self.folder:
            return
        try:
            saving.save(self.folder, self.given, fitted)
        except StorageError as error:
            if not self._warned:
                log.warning(f"The fit goes on without a checkpoint: {error}")
            self._warned = True
        self._saved_at = time.monotonic()

    def make_due(self) -> None:
        self._saved_at = -math.inf

    def is_due(self) -> bool:
        return bool(self.folder) and time.monotonic() - self._saved_at > CHECKPOINT_SECONDS
