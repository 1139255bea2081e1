"""The steps of a run. They take and return paths, and know nothing of Prefect or MLflow."""

import hashlib
import json
import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from itertools import chain
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import polars as pl
from filelock import FileLock, Timeout

from artm_engine import ARTM, Corpus
from artm_engine.budget import limited
from artm_engine.corpus import build
from artm_engine.corpus.split import Rows
from artm_engine.errors import StorageError
from artm_engine.models import extensions, tables
from artm_engine.models.holdout import Holdout
from artm_engine.models.judging.consensus import fit_consensus
from artm_engine.models.sheets import write_sheet
from artm_flows.analyses import judging, segmenting
from artm_flows.browsing import exploring
from artm_flows.edits.repeated import repeat_edits
from artm_flows.edits.step import apply_edits
from artm_flows.experiment import Experiment
from artm_flows.home import state_folder
from artm_flows.interruption import deferred_interrupt
from artm_flows.outputs import save_or_rescue
from artm_flows.plugins import plugin_code
from artm_flows.refresh import drift
from artm_flows.report import Report

log = logging.getLogger(__name__)

MODEL_FOLDER = "model"
# These are written only by a run with several seeds, with concepts, or that chooses the number of topics.
STABILITY, CONCEPT_MATCHES, TOPIC_COUNT = "stability.csv", "concept-matches.csv", "topic-count.csv"
TABLES = (*tables.FILES, *extensions.FILES, STABILITY, CONCEPT_MATCHES, TOPIC_COUNT)
RESULTS = (MODEL_FOLDER, *TABLES, drift.FILE, *exploring.RESULTS)

P = ParamSpec("P")
R = TypeVar("R")
OnPass = Callable[[dict[str, float]], None]


def budgeted(step: Callable[P, R]) -> Callable[P, R]:
    """A step keeps to its experiment's budget. Its working files go in the home, as /tmp may be memory."""

    @wraps(step)
    def within(*arguments: P.args, **keywords: P.kwargs) -> R:
        experiment = cast(Experiment, arguments[0] if arguments else keywords["experiment"])
        with limited(experiment.model.memory_budget, state_folder("cache")):
            return step(*arguments, **keywords)

    return within


@budgeted
def preprocess(experiment: Experiment) -> Path:
    return build.preprocess(
        experiment.input, experiment.reading, experiment.preprocessing, state_folder("cache")
    )


@budgeted
def batch(experiment: Experiment, tokens: Path, on_reuse: Callable[[], None]) -> Path:
    return build.make_batches(tokens, experiment.preprocessing, state_folder("cache"), on_hit=on_reuse)


@budgeted
def train(
    experiment: Experiment,
    batches: Path,
    results: Path,
    on_pass: OnPass,
    previous: Callable[[], ARTM | None] = lambda: None,
) -> Path:
    """Fit a model, going on from an interrupted fit if there is one, and save it in `results`.

    It takes the ids of the model that `previous` gives, before any edits, which name topics by those ids.
    """
    corpus = Corpus.open(batches)
    judging.check_concepts(experiment, corpus)
    n_topics = experiment.model.n_topics
    task = f"Training {n_topics} topics" if n_topics else "Training"
    if levels := experiment.model.levels:
        task = f"Training levels of {', '.join(map(str, levels))} topics"
    elif n_topics == "auto":
        task = "Choosing the number of topics, then training"
    log.info(f"{task} on {len(corpus):,} documents and {len(corpus.vocabulary):,} words")

    @cache
    def announce(place: int) -> None:
        log.info(f"Seed {place + 1} of {seeds}" if place < seeds else "Training the seeds' consensus")

    def after_seed_pass(place: int, row: dict[str, float]) -> None:
        announce(place)
        log_pass(row)
        raise_if_interrupted()

    def after_pass(row: dict[str, float]) -> None:
        if seeds > 1:
            announce(seeds)
        on_pass(row)
        # A fit saves its checkpoint when this callback raises.
        raise_if_interrupted()

    model, seeds = ARTM(**vars(experiment.model)), experiment.seeds
    holdout: Holdout = experiment.holdout
    if experiment.holdout_by or experiment.holdout_latest:
        holdout = held_out_rows(experiment, corpus)
    with _checkpoint(experiment, corpus) as checkpoint:
        options: dict[str, Any] = {
            "holdout": holdout,
            "on_pass": after_pass,
            "checkpoint": checkpoint,
        }
        with deferred_interrupt() as raise_if_interrupted:
            if seeds == 1:
                model.fit(corpus, **options)
            else:
                consensus = fit_consensus(model, corpus, seeds, on_seed_pass=after_seed_pass, **options)
                model = consensus.model
        if earlier := previous():
            experiment = repeat_edits(experiment, model, earlier, corpus)
        columns, heirs = model.topic_ids_, model.fitted_.roster.heirs
        if earlier:
            model.inherit(earlier, same_topic_threshold=experiment.refreshing.same_topic_threshold)
        if seeds > 1:
            changed = [*heirs, *chain(*heirs.values())]
            table = consensus.stability.topics.filter(~pl.col("id").is_in(changed))
            table = table.with_columns(pl.col("id").replace_strict(columns, model.topic_ids_))
            write_sheet(table, results / STABILITY)
        apply_edits(
            experiment, model, corpus, results / STABILITY if seeds > 1 else None, results / STABILITY
        )
        save_or_rescue(model.save, results / MODEL_FOLDER, experiment.out)
    return results / MODEL_FOLDER


def reported_topics(model: ARTM) -> pl.DataFrame:
    """Those of all levels, with their `status`. Health is judged in the last level alone."""
    topics = model.hierarchy() if model.settings_.levels else model.topics()
    topics = topics.join(model.health().select("id", "status"), on="id", how="left", maintain_order="left")
    return topics.with_columns(pl.col("status").fill_null("ok"))


def held_out_rows(experiment: Experiment, corpus: Corpus) -> Rows:
    """The documents that `train` scores on before it learns from them, given a seed."""
    return corpus.split(experiment.holdout, *experiment.split_rule)[1]


def log_pass(row: dict[str, float]) -> None:
    log.debug("pass", extra={"scores": row})


@budgeted
def evaluate(experiment: Experiment, batches: Path, saved: Path, earlier: str | Path | None = None) -> Report:
    """Infer every document's θ with the model as it was saved, and write the tables beside it.

    The documents in the index of the model `earlier` stay searchable.
    """
    log.info("Writing the tables")
    read, model = Corpus.open(batches), ARTM.load(saved)
    # An update has read its documents over the vocabulary from before it.
    corpus = model.encoder_.encode(read)
    inference = model.infer(corpus)
    tables.write_tables(saved.parent, model, corpus, inference)
    topics = reported_topics(model)
    scores, notes = dict(model.scores_), [*corpus.notes, *model.notes_]
    notes += exploring.write(experiment, model, corpus, inference, saved.parent, earlier=earlier)
    notes += segmenting.write(experiment, model, corpus, inference, saved.parent)
    if experiment.seeds > 1:
        stability = pl.read_csv((saved.parent / STABILITY).read_bytes(), columns=["id", "stability"])
        # Edits may have left it no row to tell the types from.
        stability = stability.cast({"id": pl.Int64, "stability": pl.Float64})
        topics = topics.join(stability, on="id", how="left", maintain_order="left")
    if chosen := model.fitted_.progress.topic_count:
        write_sheet(pl.DataFrame(chosen["curve"]), saved.parent / TOPIC_COUNT)
    if alignment := judging.align(experiment, model, corpus):
        write_sheet(alignment.table, saved.parent / CONCEPT_MATCHES)
        scores |= {f"concepts/{name}": n for name, n in alignment.counts.items()}
        notes += alignment.notes
    return Report(
        documents=len(corpus),
        vocabulary=len(corpus.vocabulary),
        empty_documents=int(inference.empty.sum()),
        wiped_documents=int(inference.wiped.sum()),
        scores=scores,
        topics=topics.to_dicts(),
        passes=model.n_passes_,
        converged=model.converged_,
        data_hash=read.key,
        model_version=model.version_,
        out=saved.parent,
        notes=notes,
    )


@contextmanager
def _checkpoint(experiment: Experiment, corpus: Corpus) -> Iterator[Path | None]:
    """The folder that every attempt at this fit shares; it is removed once one succeeds."""
    code = plugin_code(experiment.plugins)
    settings = experiment.model_dump(
        mode="json", include={"model", "holdout", "holdout_by", "holdout_latest", "seeds"}
    )
    del settings["model"]["n_jobs"], settings["model"]["memory_budget"]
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
