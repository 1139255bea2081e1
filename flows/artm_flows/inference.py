"""Using a trained model, wherever it is kept."""

import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

from artm_engine import ARTM
from artm_engine.budget import limited
from artm_engine.errors import StorageError
from artm_engine.models import tables
from artm_engine.models.saving import MODEL
from artm_flows.outputs import Destination
from artm_flows.steps import MODEL_FOLDER
from artm_flows.tracking.environment import client_environment


def load_model(reference: str | os.PathLike[str]) -> ARTM:
    """From a saved folder, a run's `out` folder, an MLflow run id, or a name in MLflow's registry.

    A name may be `name/3` or `name@alias`; alone it means the `champion` alias, or else the last version.
    """
    return _load(reference)[0]


def registry_name(reference: str) -> str | None:
    """The name in a reference that means its champion."""
    name = reference.removeprefix("models:/").removesuffix("@champion")
    is_name = re.fullmatch(r"(?!(m-)?[0-9a-f]{32}$)\w[\w. -]*", name) and not Path(reference).exists()
    return name if is_name else None


def _load(reference: str | os.PathLike[str]) -> tuple[ARTM, str | None]:
    """The model, and its `name/version` if it came from the registry."""
    folder = Path(reference).expanduser()
    for candidate in (folder, folder / MODEL_FOLDER, folder / "data" / MODEL_FOLDER):
        if MODEL.holds(candidate):
            return ARTM.load(candidate), None
    if folder.exists() or folder.is_absolute() or str(reference).startswith("."):
        raise StorageError(f"there is no saved model in {folder}")
    with client_environment(), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        from artm_flows.tracking import fetch

        found = fetch.registered(str(reference))
        model = ARTM.load(fetch.download_model(found.version if found else str(reference), Path(scratch)))
        return (model.retire_ids(found.next_id), found.version) if found else (model, None)


def transform(
    reference: str,
    source: Path,
    out: Path,
    *,
    suggest: str | None = None,
    n_suggestions: int | None = None,
    **read_options: Any,
) -> list[str]:
    """Write θ and any predictions for the documents in `source`; return what the user should be told."""
    write, in_file = tables.writer(out), out.suffix.lower() == ".parquet"
    # Θ's columns are fixed, and CSV and JSON lines have no other place for the model's version.
    destination = Destination.of_file(out, *([] if in_file else [out.with_name(f"{out.name}.model.json")]))
    destination.check()
    model, registered = _load(reference)
    with limited(model.memory_budget), destination.write() as draft:
        corpus = model.encoder_.read(source.expanduser(), **read_options)
        inference = model.infer(corpus)
        more, about = tables.predictions(model, corpus, inference), tables.provenance(model, registered)
        if suggest or n_suggestions is not None:
            more["suggested"] = model.suggestions(corpus, suggest, n_suggestions)["suggested"]
        table = tables.theta_pieces(model, corpus, inference, more)
        if in_file:
            tables.write_parquet(table, draft / destination.names[0], about)
        else:
            write(table, draft / destination.names[0])
            (draft / destination.names[1]).write_text(json.dumps(about) + "\n", "utf-8")
    unknown = f"; {inference.empty.sum():,} had no known word" if inference.empty.any() else ""
    return [
        *corpus.notes,
        f"Wrote the topics of {len(corpus):,} documents to {out}{unknown}",
        f"Model version {model.version_}{f' ({registered})' if registered else ''}",
    ]
