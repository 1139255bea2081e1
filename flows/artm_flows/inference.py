"""Using a trained model, wherever it is kept."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import artm_engine
from artm_engine.budget import limited, working_folder
from artm_engine.em.device import on_device
from artm_engine.em.workers import Workers
from artm_engine.models.artm import ARTM
from artm_engine.models.exports import tables
from artm_engine.models.exports.table_files import write_parquet, writer
from artm_engine.models.exports.theta_table import provenance, theta_pieces
from artm_flows.model_folders import saved_model
from artm_flows.outputs import Destination
from artm_flows.tracking.environment import client_environment

if TYPE_CHECKING:
    from artm_flows.tracking.fetch import Registered

M = TypeVar("M", bound=ARTM)


def load_model(reference: str | os.PathLike[str]) -> artm_engine.ARTM:
    """From a saved folder, a run's `out` folder, an MLflow run id, or a name in MLflow's registry.

    A name may be `name/3` or `name@alias`; alone it means the `champion` alias, or else the last version.
    """
    return _load(artm_engine.ARTM, reference)


def open_model(reference: str | os.PathLike[str]) -> ARTM:
    """`load_model` for our own use, which needs no scikit-learn."""
    return _load(ARTM, reference)


def _load(kind: type[M], reference: str | os.PathLike[str]) -> M:
    with _at_hand(reference) as (folder, found):
        model = kind.load(folder)
    return model.retire_ids(found.next_id) if found else model


def registry_name(reference: str) -> str | None:
    """The name in a reference that means its champion."""
    name = reference.removeprefix("models:/").removesuffix("@champion")
    is_name = re.fullmatch(r"(?!(m-)?[0-9a-f]{32}$)\w[\w. -]*", name) and not Path(reference).exists()
    return name if is_name else None


@contextmanager
def _at_hand(reference: str | os.PathLike[str]) -> Iterator[tuple[Path, Registered | None]]:
    """The model's folder, downloaded if need be, and what the registry says of it."""
    if folder := saved_model(reference):
        yield folder, None
        return
    scratch = tempfile.TemporaryDirectory(dir=working_folder(), ignore_cleanup_errors=True)
    with client_environment(), scratch as name:
        from artm_flows.tracking import fetch

        found = fetch.registered(str(reference))
        yield fetch.download_model(found.version if found else str(reference), Path(name)), found


def transform(
    reference: str,
    source: Path,
    out: Path,
    *,
    suggest: str | None = None,
    n_suggestions: int | None = None,
    device: Literal["cpu", "cuda"] = "cpu",
    **read_options: Any,
) -> list[str]:
    """Write θ and any predictions for the documents in `source`; return what the user should be told."""
    write, in_file = writer(out), out.suffix.lower() == ".parquet"
    # Θ's columns are fixed, and CSV and JSON lines have no other place for the model's version.
    destination = Destination.of_file(out, *([] if in_file else [out.with_name(f"{out.name}.model.json")]))
    destination.check()
    # A missing GPU is refused before the documents are read.
    on_device(Workers(1), device)
    with _at_hand(reference) as (folder, found):
        model = ARTM.load(folder)
    model.device, fitted = device, model.fitted_
    about = provenance(fitted, found.version if found else None)
    with limited(model.memory_budget), destination.write() as draft:
        corpus = fitted.encoder.read(source.expanduser(), **read_options)
        inference = model.infer(corpus)
        more = tables.predictions(model, corpus, inference)
        if suggest or n_suggestions is not None:
            more["suggested"] = model.suggestions(corpus, suggest, n_suggestions)["suggested"]
        table = theta_pieces(fitted, corpus, inference, more)
        if in_file:
            write_parquet(table, draft / destination.names[0], about)
        else:
            write(table, draft / destination.names[0])
            (draft / destination.names[1]).write_text(json.dumps(about) + "\n", "utf-8")
    unknown = f"; {inference.empty.sum():,} had no known word" if inference.empty.any() else ""
    return [
        *corpus.notes,
        f"Wrote the topics of {len(corpus):,} documents to {out}{unknown}",
        f"Model version {about['model_version']}{f' ({found.version})' if found else ''}",
    ]
