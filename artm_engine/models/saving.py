"""The saved model: plain arrays and JSON in a folder. A checkpoint is the same thing."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from artm_engine.corpus.encoder import Encoder
from artm_engine.em.blocks import Weighting
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, pad
from artm_engine.em.state import State
from artm_engine.errors import StorageError
from artm_engine.models.fitted import Fitted, Progress
from artm_engine.models.settings import ModelSettings
from artm_engine.schema import adapter, validate
from artm_engine.storage import FolderFormat

MODEL = FolderFormat("model", 1)
SCALARS = "n_topics", "n_background", "passes", "updates", "losses"


def save(folder: Path, given: ModelSettings, fitted: Fitted) -> None:
    state = fitted.state
    manifest = {
        "given": describe(given),
        "settings": describe(fitted.settings),
        "training_only": fitted.training_only,
        "state": {name: getattr(state, name) for name in SCALARS},
        "weighting": asdict(state.weighting),
        "theta_blocks": len(state.thetas),
        "progress": vars(fitted.progress),
    }
    matrices = {"phi": state.phi, "n_wt": state.n_wt} | {f"theta_{i}": x for i, x in enumerate(state.thetas)}
    with MODEL.write(folder, manifest) as draft:
        fitted.encoder.save(draft)
        for name, matrix in matrices.items():
            np.save(draft / f"{name}.npy", np.ascontiguousarray(matrix[:, : state.width]))
        np.save(draft / "n_t.npy", state.n_t)
        np.save(draft / "n_w.npy", state.n_w)


def load(folder: Path) -> tuple[ModelSettings, Fitted]:
    """The settings as the user gave them, and the fit. Nothing in the folder is run."""
    manifest = MODEL.read(folder)
    encoder, scratch = Encoder.load(folder), Scratch()

    def array(name: str, *shape: int | None) -> Any:
        values = np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False)
        if any(n not in (None, actual) for n, actual in zip(shape, values.shape, strict=True)):
            raise ValueError(f"{name}.npy has the shape {values.shape}")
        return values

    def matrix(name: str, n_rows: int | None) -> Floats:
        return scratch.keep(pad(array(name, n_rows, width)))

    try:
        scalars = manifest["state"]
        n_words, width = len(encoder.vocabulary), scalars["n_topics"] + scalars["n_background"]
        state = State(
            weighting=Weighting(**manifest["weighting"]),
            phi=matrix("phi", n_words),
            n_wt=matrix("n_wt", n_words),
            n_t=np.array(array("n_t", width)),
            n_w=np.array(array("n_w", n_words)),
            thetas=[matrix(f"theta_{i}", None) for i in range(manifest["theta_blocks"])],
            **scalars,
        )
        given, settings = _settings(manifest["given"]), _settings(manifest["settings"])
        return given, Fitted(
            settings, encoder, state, Progress(**manifest["progress"]), manifest["training_only"]
        )
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        raise StorageError(f"the model in {folder} is damaged: {error}") from None


def describe(settings: ModelSettings) -> dict[str, Any]:
    """Settings as plain values."""
    values: dict[str, Any] = adapter(ModelSettings).dump_python(settings, mode="json")
    return values


def _settings(values: dict[str, Any]) -> ModelSettings:
    return replace(
        validate(ModelSettings, values | {"regularizers": None}), regularizers=values["regularizers"]
    )
