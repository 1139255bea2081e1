"""The steps of a run. They take and return paths, and know nothing of Prefect or MLflow."""

import logging
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import polars as pl

from artm_engine import Corpus
from artm_engine.models import extensions
from artm_engine.models.artm import ARTM
from artm_engine.models.exports import tables
from artm_engine.models.sheets import write_sheet
from artm_flows.analyses import judging, segmenting
from artm_flows.browsing import exploring
from artm_flows.edits.repeated import repeat_edits
from artm_flows.edits.step import apply_edits
from artm_flows.experiment import Experiment
from artm_flows.outputs import save_or_rescue
from artm_flows.preparing import budgeted
from artm_flows.refresh import drift, row_ids
from artm_flows.report import Report
from artm_flows.training.checkpoints import checkpoint_folder
from artm_flows.training.fitting import OnPass, fit, task_of
from artm_flows.training.fitting import held_out_rows as held_out_rows
from artm_flows.training.fitting import log_pass as log_pass

log = logging.getLogger(__name__)

MODEL_FOLDER = "model"
# These are written only by a run with several seeds, with concepts, or that chooses the number of topics.
STABILITY, CONCEPT_MATCHES, TOPIC_COUNT = "stability.csv", "concept-matches.csv", "topic-count.csv"
TABLES = (*tables.FILES, *extensions.FILES, STABILITY, CONCEPT_MATCHES, TOPIC_COUNT)
RESULTS = (MODEL_FOLDER, *TABLES, drift.FILE, *exploring.RESULTS)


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
    log.info(task_of(experiment, corpus))
    # The checkpoint stays until the model is saved.
    with checkpoint_folder(experiment, corpus) as checkpoint:
        model, stability = fit(experiment, corpus, on_pass, checkpoint)
        if earlier := previous():
            experiment = repeat_edits(experiment, model, earlier, corpus)
        columns, heirs = model.topic_ids_, model.fitted_.roster.heirs
        if earlier:
            model.inherit(earlier, same_topic_threshold=experiment.refreshing.same_topic_threshold)
        sheet = results / STABILITY
        if stability is not None:
            unchanged = stability.filter(~pl.col("id").is_in([*heirs, *chain(*heirs.values())]))
            write_sheet(unchanged.with_columns(pl.col("id").replace_strict(columns, model.topic_ids_)), sheet)
        apply_edits(experiment, model, corpus, None if stability is None else sheet, sheet)
        save_or_rescue(model.save, results / MODEL_FOLDER, experiment.out)
    return results / MODEL_FOLDER


def reported_topics(model: ARTM) -> pl.DataFrame:
    """Those of all levels, with their `status`. Health is judged in the last level alone."""
    topics = model.hierarchy() if model.settings_.levels else model.topics()
    topics = topics.join(model.health().select("id", "status"), on="id", how="left", maintain_order="left")
    return topics.with_columns(pl.col("status").fill_null("ok"))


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
    scores, notes = dict(model.scores_), [*corpus.notes, *model.notes_]
    texts = exploring.table_texts(experiment, model, corpus, inference, notes)
    notes += exploring.write(experiment, model, corpus, inference, saved.parent, earlier=earlier)
    shown = row_ids.as_indexed(corpus, saved.parent, notes) if earlier else corpus
    tables.write_tables(saved.parent, model, shown, inference, texts, as_read=corpus)
    topics = reported_topics(model)
    notes += segmenting.write(experiment, model, shown, inference, saved.parent)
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
