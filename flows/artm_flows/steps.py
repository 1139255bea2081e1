"""The steps of a run. They take and return paths, and know nothing of Prefect or MLflow."""

import hashlib
import json
import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from artm_engine import ARTM, Corpus
from artm_engine.corpus import build
from artm_engine.errors import StorageError
from artm_engine.models import tables
from artm_flows.experiment import Experiment
from artm_flows.home import state_folder
from artm_flows.interruption import deferred_interrupt
from artm_flows.plugins import import_plugins
from artm_flows.report import Report

log = logging.getLogger(__name__)

MODEL_FOLDER = "model"
RESULTS = (MODEL_FOLDER, *tables.FILES)

OnPass = Callable[[dict[str, float]], None]


def preprocess(experiment: Experiment) -> Path:
    return build.preprocess(
        experiment.input, experiment.reading, experiment.preprocessing, state_folder("cache")
    )


def batch(experiment: Experiment, tokens: Path, on_reuse: Callable[[], None]) -> Path:
    return build.make_batches(tokens, experiment.preprocessing, state_folder("cache"), on_hit=on_reuse)


def train(experiment: Experiment, batches: Path, results: Path, on_pass: OnPass) -> Path:
    """Fit a model, going on from an interrupted fit if there is one, and save it in `results`."""
    corpus = Corpus.open(batches)
    log.info(
        f"Training {experiment.model.n_topics} topics on {len(corpus):,} documents "
        f"and {len(corpus.vocabulary):,} words"
    )

    def after_pass(row: dict[str, float]) -> None:
        on_pass(row)
        # A fit saves its checkpoint when this callback raises.
        raise_if_interrupted()

    model = ARTM(**vars(experiment.model))
    with _checkpoint(experiment, corpus) as checkpoint:
        with deferred_interrupt() as raise_if_interrupted:
            model.fit(corpus, holdout=experiment.holdout, on_pass=after_pass, checkpoint=checkpoint)
        model.save(results / MODEL_FOLDER)
    return results / MODEL_FOLDER


def evaluate(batches: Path, saved: Path) -> Report:
    """Infer every document's θ with the model as it was saved, and write the tables beside it."""
    log.info("Writing the tables")
    corpus, model = Corpus.open(batches), ARTM.load(saved)
    inference = model.infer(corpus)
    tables.write_tables(saved.parent, model, corpus, inference)
    return Report(
        documents=len(corpus),
        vocabulary=len(corpus.vocabulary),
        empty_documents=int(inference.empty.sum()),
        wiped_documents=int(inference.wiped.sum()),
        scores=model.scores_,
        topics=model.topics().to_dicts(),
        passes=model.n_passes_,
        converged=model.converged_,
        data_hash=corpus.key,
        out=saved.parent,
        notes=[*corpus.notes, *model.notes_],
    )


@contextmanager
def _checkpoint(experiment: Experiment, corpus: Corpus) -> Iterator[Path | None]:
    """The folder that every attempt at this fit shares; it is removed once one succeeds."""
    code = [
        Path(module.__file__).read_bytes() for module in import_plugins(experiment.plugins) if module.__file__
    ]
    settings = experiment.model_dump(mode="json", include={"model", "holdout"})
    del settings["model"]["n_jobs"]
    key = hashlib.sha256(json.dumps([corpus.key, settings], sort_keys=True).encode() + b"".join(code))
    folder = state_folder("checkpoints") / key.hexdigest()[:32]
    lock = FileLock(state_folder("locks") / f"{folder.name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        # The same fit is under way in another process, and the checkpoint is that one's.
        yield None
        return
    try:
        _salvage(folder)
        yield folder
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        lock.release()


def _salvage(checkpoint: Path) -> None:
    """Keep a checkpoint that can be read; drop any other, and the drafts that a killed save left."""
    useless = list(checkpoint.parent.glob(f".{checkpoint.name}.*"))
    try:
        log.info(f"Resuming an interrupted run after pass {ARTM.load(checkpoint).n_passes_:,}")
    except StorageError:
        useless.append(checkpoint)
    for folder in useless:
        shutil.rmtree(folder, ignore_errors=True)
