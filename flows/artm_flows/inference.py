"""Using a trained model, wherever it is kept."""

import os
import tempfile
from pathlib import Path
from typing import Any

from artm_engine import ARTM
from artm_engine.errors import StorageError
from artm_engine.models import tables
from artm_engine.models.saving import MODEL
from artm_flows.environment import client_environment
from artm_flows.outputs import Destination
from artm_flows.steps import MODEL_FOLDER


def load_model(reference: str | os.PathLike[str]) -> ARTM:
    """From a saved folder, a run's `out` folder, an MLflow run id, or a name in MLflow's registry.

    A name may be `name/3` or `name@alias`; alone it means the `champion` alias, or else the last version.
    """
    folder = Path(reference).expanduser()
    for candidate in (folder, folder / MODEL_FOLDER, folder / "data" / MODEL_FOLDER):
        if MODEL.holds(candidate):
            return ARTM.load(candidate)
    if folder.exists() or folder.is_absolute() or str(reference).startswith("."):
        raise StorageError(f"there is no saved model in {folder}")
    with client_environment(), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        from artm_flows.tracking.fetch import download_model

        return ARTM.load(download_model(str(reference), Path(scratch)))


def transform(reference: str, source: Path, out: Path, **read_options: Any) -> list[str]:
    """Write θ for the documents in `source`; return what the user should be told."""
    write = tables.writer(out)
    destination = Destination.of_file(out)
    destination.check()
    model = load_model(reference)
    corpus = model.encoder_.read(source.expanduser(), **read_options)
    inference = model.infer(corpus)
    with destination.write() as draft:
        write(tables.theta_table(model, corpus, inference), draft / destination.names[0])
    unknown = f"; {inference.empty.sum():,} had no known word" if inference.empty.any() else ""
    return [*corpus.notes, f"Wrote the topics of {len(corpus):,} documents to {out}{unknown}"]
