"""Which scores there are, which a model always gets, and which way each is better."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, get_args

from artm_engine.errors import SettingsError
from artm_engine.scores import builtin
from artm_engine.scores.base import Direction, Score

# These come from passes over the documents or from several fits, not from a `Score`.
OTHERS: dict[str, Direction] = {
    "perplexity": "minimize",
    "heldout_perplexity": "minimize",
    "heldout_unknown_share": "minimize",
    "sparsity_theta": "maximize",
    "wiped_documents": "minimize",
    "empty_documents": "minimize",
    "stability": "maximize",
    "seeds_heldout_perplexity": "minimize",
}
# Those of a model's extensions. A score of the user's may have one of these names.
OF_PREDICTIONS: dict[str, Direction] = {
    "heldout_accuracy": "maximize",
    "heldout_f1_micro": "maximize",
    "heldout_f1_macro": "maximize",
    "heldout_r2": "maximize",
    "heldout_rmse": "minimize",
    "heldout_suggestion_recall": "maximize",
}
OF_EXTENSIONS: dict[str, Direction] = {
    **OF_PREDICTIONS,
    "author_accuracy": "maximize",
    "sparsity_psi": "maximize",
    "translation_first": "maximize",
    "time_sparsity": "maximize",
    "link_auc": "maximize",
    "place_auc": "maximize",
    "word_similarity": "maximize",
    "author_perplexity": "minimize",
    "time_perplexity": "minimize",
    "time_roughness": "minimize",
    "parents_per_topic": "minimize",
    "heldout_pk": "minimize",
    "heldout_window_diff": "minimize",
}
# The other columns of the tables that scores appear in.
COLUMNS = "pass", "id", "name", "status", "reason", "share", "commonness", "resembles", "similarity"
RESERVED = {*COLUMNS, *OTHERS}


@cache
def standard(background: bool = True, ranks_only: bool = False) -> tuple[Score, ...]:
    """The scores that are cheap enough for every fit: one count of pairs, and three passes over Φ."""
    of_words = builtin.NPMI(), builtin.Cohesion(), builtin.Diversity()
    if ranks_only:
        return of_words
    shape = builtin.SparsityPhi(), builtin.KernelSize(), builtin.KernelPurity(), builtin.KernelContrast()
    return *of_words, *shape, *([builtin.BackgroundRatio()] if background else []), builtin.DeadTopics()


def build_scores(descriptions: Iterable[Any] | None) -> list[Score]:
    """Scores from themselves, their kinds or mappings. No two may differ and have one label."""
    if isinstance(descriptions, str | Mapping | Score):
        raise SettingsError(f"scores={descriptions!r}: give a list, such as ['umass']")
    scores = [Score.build(each) for each in descriptions or ()]
    taken = {score.label: score for score in standard()}
    for score in scores:
        if getattr(score, "direction", None) not in get_args(Direction):
            raise SettingsError(f"the score {score.kind} needs direction = 'maximize' or 'minimize'")
        if score.label in RESERVED or taken.setdefault(score.label, score) != score:
            raise SettingsError(
                f"the name {score.label!r} is taken; give the score {score.kind} another `name`"
            )
    return scores


def direction(label: str, scores: Iterable[Any] | None = None) -> Direction:
    """Which way the score reported as `label` is better, for a model with this `scores` setting."""
    known = (
        OTHERS
        | OF_EXTENSIONS
        | {score.label: score.direction for score in (*standard(), *build_scores(scores))}
    )
    if (name := re.sub(r"^level\d+_(?=npmi$)", "", label.partition("/")[0])) not in known:
        raise SettingsError(f"no score is reported as {label!r}; there are: {', '.join(known)}")
    return known[name]
