"""The results of a run that are for reading the collection."""

from pathlib import Path

from artm_engine import ARTM, Corpus
from artm_engine.em.inference import Inference
from artm_flows.experiment import Experiment

RESULTS: tuple[str, ...] = ()


def write(
    experiment: Experiment, model: ARTM, corpus: Corpus, inference: Inference, folder: Path
) -> list[str]:
    """Write `RESULTS` into `folder`, and return what the user should be told."""
    return []
