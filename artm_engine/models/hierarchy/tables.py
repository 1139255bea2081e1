"""A hierarchy's topics, links and Θ as tables."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.hooks import ratio
from artm_engine.em.inference import Inference
from artm_engine.models.edits.bans import banned_rows
from artm_engine.models.exports import tables
from artm_engine.models.exports.report import topic_table
from artm_engine.models.fitted import Fitted
from artm_engine.models.hierarchy.levels import required_levels

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM


def link_table(fitted: Fitted) -> pl.DataFrame:
    """A row per link; a child's main parent comes first."""
    levels, parts = required_levels(fitted), []
    for level, below in zip(levels, [*(each.fitted for each in levels[1:]), fitted], strict=True):
        joint = level.links * below.state.n_t[: below.state.n_topics]
        parents, children = np.nonzero(level.links)
        order = np.lexsort((-level.links[parents, children], children))
        parents, children = parents[order], children[order]
        columns = {
            "level": np.full(len(order), level.number, np.int64),
            "parent": np.array(level.ids, np.int64)[parents],
            "child": np.array(below.roster.ids, np.int64)[children],
            "share_of_parent": ratio(joint[parents, children], joint.sum(axis=1)[parents]),
            "share_of_child": level.links[parents, children],
        }
        parts.append(pl.DataFrame(columns))
    return pl.concat(parts)


def hierarchy_table(fitted: Fitted, n_words: int = 10, modality: str | None = None) -> pl.DataFrame:
    """Level by level. Background topics are under none, so they count as the top level's."""
    flats = [*(level.fitted for level in required_levels(fitted)), fitted]
    table = pl.concat(
        topic_table(flat, n_words, modality).with_columns(level=pl.lit(number, pl.Int64))
        for number, flat in enumerate(flats, start=1)
    )
    subjects = table.filter(~pl.col("background"))
    background = table.filter("background", level=len(flats)).with_columns(level=pl.lit(1, pl.Int64))
    parents = link_table(fitted).group_by(id="child").agg(parents="parent")
    table = pl.concat([subjects, background]).join(parents, on="id", how="left", maintain_order="left")
    return table.with_columns(pl.col("parents").fill_null([]))


def theta_table(fitted: Fitted, corpus: Corpus, inference: Inference) -> pl.DataFrame:
    columns = {
        f"topic_{topic}": shares
        for level in required_levels(fitted)
        for topic, shares in zip(level.ids, level.theta(inference.theta).T, strict=False)
    }
    return corpus.documents.select("id").with_columns(**columns)


def phi_table(model: "ARTM") -> pl.DataFrame:
    fitted, words = model.fitted_, tables.phi_table(model).select("modality", "token", "word")
    banned = banned_rows(fitted.roster.banned, fitted.encoder.vocabulary)
    columns = {
        f"topic_{topic}": np.delete(phi, banned)
        for level in required_levels(fitted)
        for topic, phi in zip(level.ids, level.fitted.delivered.phi.T, strict=False)
    }
    return words.with_columns(**columns)


def top_topics(fitted: Fitted, inference: Inference) -> dict[str, pl.Series]:
    """Each document's largest topic in each upper level."""
    columns: dict[str, pl.Series] = {}
    for level in required_levels(fitted):
        topics = topic_table(level.fitted, 1, None)[: len(level.ids)]
        theta = level.theta(inference.theta)[:, : len(topics)] * ~topics["hidden"].to_numpy()
        chosen, shares = topics[theta.argmax(axis=1)], theta.max(axis=1)
        columns |= tables.chosen_columns(f"level{level.number}", chosen, shares, inference.empty)
    return columns
