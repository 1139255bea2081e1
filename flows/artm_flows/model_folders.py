"""Finding the saved model that a path means."""

import os
from pathlib import Path

from artm_engine.errors import StorageError
from artm_engine.models.saving import MODEL

MODEL_FOLDER = "model"


def saved_model(reference: str | os.PathLike[str]) -> Path | None:
    """The folder itself, or the one in a run's results or in MLflow's model; None if this is no path."""
    folder = Path(reference).expanduser()
    for candidate in (folder, folder / MODEL_FOLDER, folder / "data" / MODEL_FOLDER):
        if MODEL.holds(candidate):
            return candidate
    if folder.exists() or folder.is_absolute() or str(reference).startswith("."):
        raise StorageError(f"there is no saved model in {folder}")
    return None
