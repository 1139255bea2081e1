"""The `short-texts` recipe, and when the default takes it."""

from typing import Any

import numpy as np

from artm_engine.corpus.corpus import Corpus
from artm_engine.em.blocks import mean_length, weigh
from artm_engine.em.priors import choose_beta
from artm_engine.em.scratch import Scratch
from artm_engine.models.settings import ModelSettings
from artm_engine.regularizers.one_topic import OneTopic
from artm_engine.regularizers.pools import Pools
from artm_engine.regularizers.sharp_theta import SharpTheta
from artm_engine.regularizers.word_pairs import WordDocuments

SHORT_TEXTS = "short-texts"
# Five times the default fit's share, under the same cap.
PRIOR_SHARE = 0.5
# Topics are as good after 30 passes as after 200, while the perplexity creeps on.
TOL = 4e-4
LONGEST = 30
AGREEABLE = SharpTheta.kind, "correlate_topics"
FEWEST_TEXTS = 200


def are_short(corpus: Corpus) -> bool:
    """Whether the average token's document is short, which a few long ones among many short rule out."""
    if len(corpus) < FEWEST_TEXTS or mean_length(corpus, {}) > LONGEST:
        return False
    n_tokens = squares = 0.0
    for batch in corpus.batches:
        block = weigh(batch, np.arange(batch.n_documents), None, None, Scratch())
        # Weights such as tf-idf make a long document's sum small.
        lengths = np.maximum(block.lengths, np.diff(batch.indptr))
        n_tokens, squares = n_tokens + lengths.sum(), squares + lengths @ lengths
    return squares <= LONGEST * n_tokens


def choose_for_short_texts(
    chosen: dict[str, Any], given: dict[str, Any], corpus: Corpus, earlier: ModelSettings | None
) -> None:
    """Add the recipe's parts to `chosen`, which has the user's and the extensions' regularizers."""
    regularizers = chosen["regularizers"]
    if chosen["recipe"] == "default" and _is_plain(chosen, given, corpus):
        # A fit goes on as it began, whatever documents it is given.
        short = earlier.recipe == SHORT_TEXTS if earlier else are_short(corpus)
        chosen["recipe"] = SHORT_TEXTS if short else "default"
    if chosen["recipe"] != SHORT_TEXTS:
        return
    # Whole texts would bring the background's words back into the subject topics.
    if not ("regularizers" in given or chosen["n_background"] or any(map(_adds_counts, regularizers))):
        regularizers = [*regularizers, OneTopic()]
        chosen["tol"] = given.get("tol", TOL)
    if "inference_passes" not in given and not any("e_step" in each.hooks() for each in regularizers):
        regularizers, chosen["inference_passes"] = [*regularizers, SharpTheta()], 1
    chosen["regularizers"] = regularizers


def short_text_beta(corpus: Corpus, n_topics: int, regularizers: list[Any]) -> float:
    """The main modality's. It keeps its size against the counts, which some regularizers multiply."""
    added = (each.tau_at(each.last_change) for each in regularizers if _adds_counts(each) and each.relative)
    beta = choose_beta(corpus, {}, n_topics, PRIOR_SHARE)[corpus.vocabulary.main]
    return beta * (1 + max(0, sum(added)))


def _adds_counts(regularizer: Any) -> bool:
    return isinstance(regularizer, OneTopic | WordDocuments | Pools)


def _is_plain(chosen: dict[str, Any], given: dict[str, Any], corpus: Corpus) -> bool:
    """The recipe is known to do better only for collapsed EM on words alone."""
    own = given.get("regularizers", [])
    return (
        chosen["algorithm"] == "collapsed"
        and len(corpus.vocabulary.modalities) == 1
        and all(
            _adds_counts(each) or each.kind in AGREEABLE or (each in own and "e_step" not in each.hooks())
            for each in chosen["regularizers"]
        )
    )
