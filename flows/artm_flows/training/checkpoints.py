"""Where an interrupted fit is kept, so that the same command goes on from it."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from artm_engine import Corpus
from artm_engine.errors import StorageError
from artm_engine.models import extensions
from artm_engine.models.artm import ARTM
from artm_flows.experiment import Experiment
from artm_flows.home import state_folder
from artm_flows.plugins import plugin_code

log = logging.getLogger(__name__)


@contextmanager
def checkpoint_folder(experiment: Experiment, corpus: Corpus) -> Iterator[Path | None]:
    """The folder that every attempt at this fit shares; it is removed once one succeeds."""
    code = plugin_code(experiment.plugins)
    settings = experiment.model_dump(
        mode="json", include={"model", "holdout", "holdout_by", "holdout_latest", "seeds"}
    )
    for name in ("n_jobs", "memory_budget", "device"):
        del settings["model"][name]
    side = extensions.side_digest(experiment.model, corpus)
    key = hashlib.sha256(json.dumps([corpus.key, settings, side], sort_keys=True).encode() + code)
    folder = state_folder("checkpoints") / key.hexdigest()[:32]
    lock = FileLock(state_folder("locks") / f"{folder.name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        # The same fit is under way in another process, and the checkpoint is that one's.
        yield None
        return
    try:
        _salvage(folder, experiment.seeds)
        yield folder
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        lock.release()


def _salvage(folder: Path, seeds: int) -> None:
    """Keep the checkpoints that can be read; drop any other, and the drafts that a killed save left."""
    passes = 0
    for checkpoint in [folder] if seeds == 1 else list(folder.glob("[!.]*")):
        useless = list(checkpoint.parent.glob(f".{checkpoint.name}.*"))
        try:
            passes += ARTM.load(checkpoint).n_passes_
        except StorageError:
            useless.append(checkpoint)
        for each in useless:
            shutil.rmtree(each, ignore_errors=True)
    if passes:
        log.info(f"Resuming an interrupted run after pass {passes:,}")
