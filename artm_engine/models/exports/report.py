"""A fitted model in words: its topics, and what the user should know."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from artm_engine.errors import SettingsError
from artm_engine.models.extensions import extensions_of
from artm_engine.models.fitted import Fitted
from artm_engine.models.fitting.scoring import kept_scores
from artm_engine.models.languages.shown import shown_phi
from artm_engine.models.names.naming import topic_names
from artm_engine.scores.coherence import WINDOW
from artm_engine.scores.health import diagnose
from artm_engine.scores.summary import Measured
from artm_engine.scores.topics import top_words

if TYPE_CHECKING:
    import polars as pl

MOST_LISTED = 30


def topic_table(fitted: Fitted, n_words: int, modality: str | None) -> pl.DataFrame:
    import polars as pl

    state, vocabulary = fitted.delivered, fitted.encoder.vocabulary
    if modality is not None and modality not in vocabulary.modalities:
        raise SettingsError(
            f"there is no modality {modality!r}; there are: {', '.join(vocabulary.modalities)}"
        )
    if n_words < 1:
        raise SettingsError(f"n_words={n_words}: give at least 1")

    shown, roster = shown_phi(fitted), fitted.roster
    ids = vocabulary.modalities[modality or vocabulary.main]
    ranked = top_words(state.phi[ids] if modality else shown, state.width, n_words)
    leading = top_words(shown, state.width, 1) if modality else ranked
    labels, first = vocabulary.labels, ids.start
    # Polars is several times slower with a list of lists, or a column whose type it must find.
    flat = pl.Series(
        "words", [labels[first + w] if w >= 0 else None for w in ranked.ravel().tolist()], pl.String
    )
    words = flat.reshape(ranked.shape).cast(pl.List(pl.String))
    return pl.DataFrame(
        [
            pl.Series("id", roster.ids, pl.Int64),
            pl.Series("name", topic_names(fitted), pl.String),
            words.list.drop_nulls() if flat.has_nulls() else words,
            pl.Series("share", state.shares),
            pl.Series("background", np.arange(state.width) >= state.n_topics),
            pl.Series("dead", leading[:, 0] < 0),
            pl.Series("hidden", [topic in roster.hidden for topic in roster.ids], pl.Boolean),
        ]
    )


def score_table(fitted: Fitted, measured: Measured) -> pl.DataFrame:
    return _beside_names(fitted, _require_topics(measured).each_topic)


def health_table(fitted: Fitted, measured: Measured) -> pl.DataFrame:
    table = _beside_names(fitted, _diagnosis(fitted, _require_topics(measured)))
    return table.cast({"reason": str, "resembles": int})


def _beside_names(fitted: Fitted, columns: dict[str, Any]) -> pl.DataFrame:
    import polars as pl

    return pl.DataFrame({"id": fitted.roster.ids, "name": topic_names(fitted)}).hstack(pl.DataFrame(columns))


def _require_topics(measured: Measured) -> Measured:
    if not measured.each_topic:
        raise SettingsError("this model's fit did not end, so its topics have no scores yet: give documents")
    return measured


def _diagnosis(fitted: Fitted, measured: Measured) -> dict[str, Any]:
    state = fitted.delivered
    phi = shown_phi(fitted)[:, : state.width]
    n_tokens = state.n_w[fitted.encoder.is_word].sum()
    short = bool(n_tokens <= WINDOW * len(fitted.memory.documents))
    cohesion = measured.each_topic["cohesion"]
    return diagnose(phi, state.shares, state.n_topics, cohesion, fitted.roster.ids, short_texts=short)


def _health_notes(fitted: Fitted) -> list[str]:
    measured = kept_scores(fitted)
    statuses = _diagnosis(fitted, measured)["status"] if measured.each_topic else []
    roster = fitted.roster
    shown = sorted(pair for pair in zip(roster.ids, statuses, strict=False) if pair[0] not in roster.hidden)
    found = [
        f"{flag}: {_first_of(topics)}"
        for flag in ("junk", "duplicate")
        if (topics := [str(topic) for topic, status in shown if status == flag])
    ]
    return [f"The health table flags topics as {'; and as '.join(found)}."] if found else []


def _first_of(topics: list[str]) -> str:
    more = f" and {len(topics) - MOST_LISTED:,} more" if len(topics) > MOST_LISTED else ""
    return ", ".join(topics[:MOST_LISTED]) + more


def notes(fitted: Fitted) -> list[str]:
    state, progress, settings = fitted.delivered, fitted.progress, fitted.settings
    lines = [progress.topic_count["note"]] if progress.topic_count else []
    if note := progress.facts.get("recipe_note"):
        lines.append(note)
    if progress.scores.get("dead_topics"):
        first_words = top_words(shown_phi(fitted), state.width, 1)[:, 0]
        dead = [str(topic) for topic, w in sorted(zip(fitted.roster.ids, first_words, strict=True)) if w < 0]
        lines.append(f"{len(dead)} of {state.width} topics are dead, with no words left: {_first_of(dead)}.")
    if wiped := progress.scores.get("wiped_documents"):
        lines.append(
            f"Regularization wiped out {wiped:,} documents; each keeps its largest topic, if it has one."
        )
    if "heldout_unknown_share" in progress.scores and not any(
        name.startswith("heldout_perplexity") for name in progress.scores
    ):
        lines.append("There is no held-out perplexity: the held-out documents have too few known words.")
    # A fit in stages is meant to end after a few passes.
    if settings.tol and not progress.converged and settings.init != "stages":
        lines.append("The fit ran out of passes before it converged; a higher max_passes may improve it.")
    lines += [note for each in extensions_of(settings) for note in each.notes(fitted)]
    return [*fitted.roster.notes, *lines, *_health_notes(fitted)]
