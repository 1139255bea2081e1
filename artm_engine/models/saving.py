"""The saved model: plain arrays and JSON in a folder. A checkpoint is the same thing."""

from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.updates.memory import SIGHTINGS, Memory
from artm_engine.em.blocks import Weighting
from artm_engine.em.learned import Learned
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, pad
from artm_engine.em.state import State
from artm_engine.errors import StorageError
from artm_engine.models.fitted import Fitted, Progress
from artm_engine.models.fitting.resolved import Resolved
from artm_engine.models.names.roster import Roster
from artm_engine.models.settings import ModelSettings
from artm_engine.models.stored_arrays import open_arrays, write_arrays
from artm_engine.schema import adapter, validate
from artm_engine.storage import FolderFormat

MODEL = FolderFormat("model", 2)
PACKED_COLUMNS = 32
SCALARS = "n_topics", "n_background", "alpha", "beta", "applied", "passes", "updates", "losses"


def save(folder: Path, given: ModelSettings, fitted: Fitted) -> None:
    state = fitted.state
    manifest = {
        "given": _portable(_settings(vars(given))),
        "settings": _portable(fitted.settings),
        "training_only": fitted.training_only,
        "state": {name: getattr(state, name) for name in SCALARS},
        "weighting": vars(state.weighting),
        "theta_blocks": len(state.thetas),
        "assignment_blocks": len(state.assignments),
        "learned": {name: each.axes for name, each in state.learned.items()},
        "progress": vars(fitted.progress),
        "roster": adapter(Roster).dump_python(fitted.roster, mode="json"),
    }
    matrices = {"phi": fitted.delivered.phi, "n_wt": state.n_wt}
    matrices |= {f"theta_{i}": theta for i, theta in enumerate(state.thetas)}
    if fitted.delivered.phi is not state.phi:
        matrices["working_phi"] = state.phi
    arrays: dict[str, NDArray[Any]] = {name: matrix[:, : state.width] for name, matrix in matrices.items()}
    arrays |= {name: getattr(state, name) for name in ("n_t", "n_w", "masses")}
    arrays |= {f"memory_{name}": values for name, values in vars(fitted.memory).items()}
    arrays |= {f"learned_{i}": each.values for i, each in enumerate(state.learned.values())}
    arrays |= {f"assignments_{i}": topics for i, topics in enumerate(state.assignments)}
    with MODEL.write(folder, manifest) as draft:
        fitted.encoder.save(draft)
        manifest |= write_arrays(draft, arrays)


def load(folder: Path) -> tuple[ModelSettings, Fitted]:
    """The settings as the user gave them, and the fit. Nothing in the folder is run."""
    manifest = MODEL.read(folder)
    encoder, scratch = Encoder.load(folder), Scratch()

    def array(name: str, *shape: int | None) -> Any:
        """Whatever is kept must be copied, so that the folder can be replaced or deleted."""
        values = stored(name)
        if any(n not in (None, actual) for n, actual in zip(shape, values.shape, strict=True)):
            raise ValueError(f"the array {name} has the shape {values.shape}")
        return values

    def matrix(name: str, n_rows: int | None) -> Floats:
        return scratch.keep(pad(array(name, n_rows, width)))

    def theta(name: str) -> Floats:
        """With many topics it may be packed into fewer columns."""
        values = array(name, None, None)
        if values.shape[1] not in (width, min(width, PACKED_COLUMNS)):
            raise ValueError(f"the array {name} has the shape {values.shape}")
        return scratch.keep(pad(values))

    def assignments(name: str) -> NDArray[np.uint16]:
        topics = array(name, None)
        if topics.dtype != np.uint16 or topics.max(initial=0) >= width:
            raise ValueError(f"the array {name} does not hold the numbers of topics")
        return scratch.keep(np.array(topics))

    def learned(name: str, axes: str) -> Learned:
        sizes = {"w": n_words, "t": width, "m": width}
        return Learned(np.array(array(name, *map(sizes.get, axes))), axes)

    def memory() -> Memory:
        if "memory_documents" not in names:
            return Memory()
        waiting = np.array(array("memory_waiting", None), np.uint64)
        frequencies = np.array(array("memory_frequencies", len(waiting)), np.uint32)
        topics = np.array(array("memory_topics", len(waiting), SIGHTINGS), np.uint16)
        return Memory(np.array(array("memory_documents", None, 2), np.uint64), waiting, frequencies, topics)

    try:
        names, stored = open_arrays(folder, manifest)
        scalars = manifest["state"]
        n_words, width = len(encoder.vocabulary), scalars["n_topics"] + scalars["n_background"]
        phi = matrix("phi", n_words)
        state = State(
            weighting=Weighting(**manifest["weighting"]),
            phi=matrix("working_phi", n_words) if "working_phi" in names else phi,
            n_wt=matrix("n_wt", n_words),
            n_t=np.array(array("n_t", width)),
            n_w=np.array(array("n_w", n_words)),
            masses=np.array(array("masses", len(encoder.vocabulary.modalities), width)),
            thetas=[theta(f"theta_{i}") for i in range(manifest["theta_blocks"])],
            assignments=[
                assignments(f"assignments_{i}") for i in range(manifest.get("assignment_blocks", 0))
            ],
            learned={
                name: learned(f"learned_{i}", axes)
                for i, (name, axes) in enumerate(manifest.get("learned", {}).items())
            },
            **scalars,
        )
        given, settings = _settings(manifest["given"]), cast(Resolved, _settings(manifest["settings"]))
        delivered = state.with_phi(phi)
        progress = Progress(**manifest["progress"])
        roster = validate(Roster, manifest.get("roster") or Roster.numbered(width))
        training_only = manifest["training_only"]
        return given, Fitted(settings, encoder, state, progress, training_only, roster, delivered, memory())
    except (OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise StorageError(f"the model in {folder} is damaged: {error}") from None


def describe(settings: ModelSettings) -> dict[str, Any]:
    """Settings as plain values."""
    values: dict[str, Any] = adapter(ModelSettings).dump_python(settings, mode="json")
    return values


def _portable(settings: ModelSettings) -> dict[str, Any]:
    """Without the device, so that a model opens on any machine."""
    values = describe(settings)
    del values["device"]
    return values


def _settings(values: dict[str, Any]) -> ModelSettings:
    """Parts that may be a user's own stay descriptions, so that a model opens without their code."""
    described: dict[str, Any] = {name: values[name] for name in ("regularizers", "scores") if name in values}
    settings = validate(ModelSettings, values | dict.fromkeys(described))
    vars(settings).update(described)
    return settings
