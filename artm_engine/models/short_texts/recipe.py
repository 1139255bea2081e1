"""The `short-texts` recipe, and when the default takes it."""

from typing import Any

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import mean_length, weigh
from artm_engine.em.priors import SHORT_LENGTH, choose_beta
from artm_engine.em.scratch import Scratch
from artm_engine.models.settings import ModelSettings
from artm_engine.regularizers.one_topic import OneTopic
from artm_engine.regularizers.pair_counts import derived
from artm_engine.regularizers.pools import Pools
from artm_engine.regularizers.sharp_theta import SharpTheta, sizes
from artm_engine.regularizers.word_pairs import WordDocuments

SHORT_TEXTS, LONG_TEXTS = "short-texts", "long-texts"
# Five times the default fit's share, under the same cap.
PRIOR_SHARE = 0.5
# Topics are as good after 30 passes as after 200, while the perplexity creeps on.
TOL = 4e-4
AGREEABLE = SharpTheta.kind, "correlate_topics", "sparse_time", "smooth_time"
FEWEST_TEXTS = 200
# Shorter documents have little room for two subjects, and are spared the time of a pilot.
TITLE_LENGTH = 7
# Of held-out perplexity. Texts gain from `one_topic`, and counts that mix topics lose up to a tenth.
MOST_COST = 0.015


def suits(corpus: Corpus, dated: bool) -> bool:
    """Whether these are many short texts, with no modality but any dates, that each keep to one subject."""
    if len(corpus) < FEWEST_TEXTS or len(corpus.vocabulary.modalities) > 1 + dated or not are_short(corpus):
        return False
    if mean_length(corpus, {}) <= TITLE_LENGTH:
        return True
    from artm_engine.models.short_texts.pilot import one_topic_cost

    return derived(corpus, SHORT_TEXTS, lambda: one_topic_cost(corpus)) <= MOST_COST


def are_short(corpus: Corpus) -> bool:
    """Whether the average token's document is short, which a few long ones among many short rule out."""
    if mean_length(corpus, {}) > SHORT_LENGTH:
        return False
    n_tokens = squares = 0.0
    for batch in corpus.batches:
        lengths = sizes(weigh(batch, np.arange(batch.n_documents), None, None, Scratch())).astype(np.float64)
        n_tokens, squares = n_tokens + float(lengths.sum()), squares + float(lengths @ lengths)
    return squares <= SHORT_LENGTH * n_tokens


def choose_for_short_texts(
    chosen: dict[str, Any], given: dict[str, Any], corpus: Corpus, earlier: ModelSettings | None
) -> None:
    """Add the recipe's parts to `chosen`, which has the user's and the extensions' regularizers."""
    regularizers = chosen["regularizers"]
    if chosen["recipe"] == "default" and _is_plain(chosen, given):
        # A fit goes on as it began, whatever documents it is given.
        short = earlier.recipe == SHORT_TEXTS if earlier else suits(corpus, "time" in given)
        chosen["recipe"] = SHORT_TEXTS if short else "default"
        if short and not earlier and chosen["device"] == "cuda":
            chosen["recipe"] = LONG_TEXTS
    if chosen["recipe"] != SHORT_TEXTS:
        return
    # Whole texts would bring the background's words back into the subject topics.
    if not ("regularizers" in given or chosen["n_background"] or any(map(_adds_counts, regularizers))):
        regularizers = [*regularizers, OneTopic()]
        chosen["tol"] = given.get("tol", TOL)
    if "inference_passes" not in given and not any("e_step" in each.hooks() for each in regularizers):
        regularizers = [*regularizers, SharpTheta()]
    chosen["regularizers"] = regularizers


def short_text_beta(corpus: Corpus, n_topics: int, regularizers: list[Any]) -> float:
    """The main modality's. It keeps its size against the counts, which some regularizers multiply."""
    added = (each.tau_at(each.last_change) for each in regularizers if _adds_counts(each) and each.relative)
    beta = choose_beta(corpus, {}, n_topics, PRIOR_SHARE)[corpus.vocabulary.main]
    return beta * (1 + max(0, sum(added)))


def _adds_counts(regularizer: Any) -> bool:
    return isinstance(regularizer, OneTopic | WordDocuments | Pools)


def _is_plain(chosen: dict[str, Any], given: dict[str, Any]) -> bool:
    """The recipe is known to do better only for collapsed EM with these regularizers."""
    own = given.get("regularizers", [])
    return chosen["algorithm"] == "collapsed" and all(
        _adds_counts(each) or each.kind in AGREEABLE or (each in own and "e_step" not in each.hooks())
        for each in chosen["regularizers"]
    )
