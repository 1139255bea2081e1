"""The tables of an edited model that can be written without its documents."""

import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from artm_engine import Corpus
from artm_engine.em.inference import Inference
from artm_engine.models.artm import ARTM
from artm_engine.models.exports import tables
from artm_engine.models.exports.table_files import write_parquet
from artm_engine.models.exports.theta_table import provenance
from artm_engine.models.extensions import FILES, extensions_of
from artm_engine.models.names.roster import Roster
from artm_engine.models.sheets import write_sheet
from artm_engine.text.metadata import DocumentTable

TOPICS, DOCUMENTS, PHI, THETA, HEALTH = tables.FILES
LEVELS = "theta-levels.parquet"
_OUR_COLUMNS = r"^top\d+_(topic|name|share)$", "no_known_words", "^model_version$"


def write_topic_tables(model: ARTM, folder: Path) -> None:
    write_sheet(model.topics(), folder / TOPICS)
    write_sheet(tables.health_table(model), folder / HEALTH)
    write_parquet(tables.phi_table(model), folder / PHI)
    nothing = Corpus([], model.encoder_, DocumentTable(0).frame)
    flags = np.zeros(0, np.bool_)
    inference = Inference(np.zeros((0, len(model.topic_ids_)), np.float32), flags, flags)
    for extension in extensions_of(model.settings_):
        if not extension.tables_need_documents:
            made = extension.tables(model, nothing, inference)
            # `LEVELS` has a row for each document, and is carried over with Θ.
            tables.write_named(folder, model, {name: made[name] for name in made.keys() - {LEVELS}})


def carry_documents(model: ARTM, earlier: Path, folder: Path) -> tuple[int, int]:
    """New names and hidden topics leave Θ as it was. Gives the number of documents, and of empty ones.

    Tables that are missing, or that someone has changed beyond recognition, are not carried.
    """
    try:
        theta = pl.read_parquet((earlier / THETA).read_bytes())
        sheet = pl.read_csv((earlier / DOCUMENTS).read_bytes(), infer_schema=False)
        empty, documents = (sheet["no_known_words"] == "true").to_numpy(), sheet.drop(*_OUR_COLUMNS)
        # Predictions follow the top topics. Some need the documents' words, so they are kept as they are.
        later = sheet.columns[sheet.get_column_index("top1_share") :]
        predicted = {name: sheet[name] for name in later if name in documents.columns}
        # An id that looks like a formula has an apostrophe before it in the sheet.
        ids = [table["id"].fill_null("").str.strip_chars_start("'") for table in (sheet, theta)]
    except (OSError, pl.exceptions.PolarsError):
        return 0, 0
    if theta.columns[1:] != tables.topic_columns(model) or not ids[0].equals(ids[1]):
        return 0, 0
    inference = Inference(theta.drop("id").to_numpy(), empty, np.zeros_like(empty))
    corpus = Corpus([], model.encoder_, lambda: documents.drop(predicted))
    if model.settings_.levels:
        from artm_engine.models.hierarchy.tables import theta_table, top_topics

        predicted |= top_topics(model.fitted_, inference)
        levels = theta_table(model.fitted_, Corpus([], model.encoder_, lambda: theta), inference)
        write_parquet(levels, folder / LEVELS, provenance(model.fitted_))
    write_sheet(tables.documents_table(model, corpus, inference, predicted), folder / DOCUMENTS)
    shutil.copyfile(earlier / THETA, folder / THETA)
    return len(empty), int(empty.sum())


def carry_others(model: ARTM, earlier: Path, folder: Path) -> None:
    """The extensions' tables that need the documents, such as the effects, with the topics' new names."""
    names = {str(topic): name for topic, name in model.topics().select("id", "name").rows()}
    for file in (each for each in FILES if not (folder / each).exists()):
        with suppress(OSError, pl.exceptions.PolarsError):
            if not file.endswith(".csv"):
                shutil.copyfile(earlier / file, folder / file)
                continue
            table = pl.read_csv((earlier / file).read_bytes(), infer_schema=False)
            if "name" in table.columns:
                topic = pl.col("topic" if "topic" in table.columns else "id")
                table = table.with_columns(name=topic.replace_strict(names, default=pl.col("name")))
            write_sheet(table, folder / file)


def restate(model: ARTM, before: Roster, source: Path, target: Path) -> None:
    """The stability table with the present names, and without the topics that were merged or split."""
    heirs = model.fitted_.roster.heirs
    changed = [new for old, own in heirs.items() if old not in before.heirs for new in own]
    names = model.topics().select("id", "name").filter(~pl.col("id").is_in(changed))
    try:
        table = names.join(pl.read_csv(source.read_bytes()).drop("name"), on="id", maintain_order="left")
    except (OSError, pl.exceptions.PolarsError):
        return
    write_sheet(table, target)
