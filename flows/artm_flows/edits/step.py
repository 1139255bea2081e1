"""An experiment's edits, made in a model that has just been trained or loaded."""

import logging
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from artm_engine import Corpus
from artm_engine.explore.collection import read
from artm_engine.models.artm import ARTM
from artm_flows.edits.tables import restate
from artm_flows.experiment import Experiment

log = logging.getLogger(__name__)


def apply_edits(
    experiment: Experiment, model: ARTM, corpus: Corpus, stability: Path | None, restated: Path
) -> None:
    """The notes go to `model.notes_`. The table in the file `stability`, if any, is brought up to date."""
    roster = model.fitted_.roster

    def texts(rows: NDArray[np.int64]) -> list[str] | None:
        reading = experiment.reading.model_dump(exclude_unset=True)
        return read(model, corpus, texts=experiment.input, **reading).collection().texts(rows)

    if edits := experiment.editing.given():
        log.info("Editing the topics")
        model.edit(corpus, texts=texts, **edits)
    if stability:
        restate(model, roster, stability, restated)
