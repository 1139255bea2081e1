"""Telling a batch of documents from garbage, before anything is learned from it.

Perplexity cannot: a model that learns garbage predicts the rest of that garbage better.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from artm_engine import Corpus
from artm_engine.em.hooks import ratio
from artm_engine.models.artm import ARTM
from artm_engine.text.documents import counted
from artm_flows.refresh import symptoms
from artm_flows.refresh.gates import Gate, Vector
from artm_flows.refresh.sample import MOST_DOCUMENTS, Reading, sample_of

NAME = "input"
LEAST_USUAL_DOCUMENTS = 5
# Of what old documents have.
LEAST_KNOWN, LEAST_AGREEMENT = 1 / 2, 1 / 5
MOST_COPIES = 10
NEXT_TO_NONE = 0.01
# In standard errors, so that a few odd documents are not taken for garbage.
SURE = 2
# For words that the model cannot tell from shuffled ones.
LEAST_SHUFFLED, DOUBTFUL_AGREEMENT, SOME_KINSHIP, CLEAR_KINSHIP = 50, 1 / 3, 1.1, 1.2
LEAST_COMMON_GROUND = 0.1
# A subject is a few words, each in several documents, that are this much rarer in the collection.
SUBJECT_WORDS, SUBJECT_DOCUMENTS, SUBJECT_RATIO = 50, 3, 2


def screen(model: ARTM, usual: Corpus, documents: Corpus) -> Gate:
    """The documents pass if they read like `usual`, which `model` has not learned, or are on one subject."""
    batch = sample_of((documents, np.ones(len(documents), np.bool_)))
    reading, old_reading = Reading.of(model, batch), Reading.of(model, usual)
    known, agreement = _measures(model, reading, batch)
    if not len(known):
        return Gate(NAME, False, "it has no words to learn from")
    counts = _counts(reading, batch)
    distinct, sampled = symptoms.distinct_bags(counts), len(batch) == MOST_DOCUMENTS
    if (counts.shape[0] if sampled else len(documents)) > MOST_COPIES * distinct:
        return Gate(NAME, False, f"its {len(documents):,} documents are copies of {distinct:,}")
    if n_words := symptoms.repeated_words(model, counts):
        return Gate(NAME, False, f"its documents repeat the same {counted(n_words, 'word')}")
    old_known, old_agreement = _measures(model, old_reading, usual)
    if len(old_known) < LEAST_USUAL_DOCUMENTS:
        strange = len(known) >= symptoms.LEAST_DOCUMENTS and known.mean() < NEXT_TO_NONE
        if strange and (_is_foreign(model, 1, 0) or not _is_one_subject(model, reading, batch)):
            return Gate(NAME, False, "next to none of its words are known")
        return Gate(NAME, True, "too few old documents are held out to compare it with")
    shares = float(old_known.mean()), float(known.mean())
    detail = f"{shares[1]:.0%} of its words are known, against the usual {shares[0]:.0%}"
    fault = None
    if _falls_short(known, old_known, LEAST_KNOWN):
        fault = f"only {detail}"
    elif _is_shuffled(agreement, old_agreement, counts, _counts(old_reading, usual)):
        fault = "the words of a document do not share topics, as they usually do"
    if fault and _is_one_subject(model, reading, batch) and not _is_foreign(model, *shares):
        return Gate(NAME, True, "it is on one subject, which is new", *shares)
    return Gate(NAME, not fault, fault or detail, *shares)


def _counts(reading: Reading, sample: Corpus) -> Any:
    counts = sample.matrix()[:, ~reading.ignored]
    return counts[np.diff(counts.indptr) > 0]


def _measures(model: ARTM, reading: Reading, sample: Corpus) -> tuple[Vector, Vector]:
    """Each document's share of known words, and how much likelier than chance two of them share a topic."""
    shares, known = model.fitted_.state.shares, reading.ids >= 0
    joint = model.phi_[reading.ids] * shares * known[:, None]
    p = ratio(joint, joint.sum(axis=1, keepdims=True)) * np.sqrt(ratio(1, shares))
    holds = sample.matrix().sign()
    n_words, n_known = holds @ (~reading.ignored).astype(float), holds @ p.any(axis=1).astype(float)
    pairs = ((holds @ p) ** 2).sum(axis=1) - holds @ (p**2).sum(axis=1)
    # A pair in a small topic is thousands of times likelier than chance, and would swamp the mean.
    agreement = np.arcsinh(ratio(pairs, n_known * (n_known - 1)) - 1)
    return ratio(holds @ known.astype(float), n_words)[n_words > 0], agreement[n_known > 1]


def _falls_short(values: Vector, usual: Vector, part: float) -> bool:
    """Below this part of the usual, even if both samples were lucky."""
    if not (len(values) and len(usual) >= LEAST_USUAL_DOCUMENTS):
        return False
    spread = values.std() if len(values) >= symptoms.LEAST_DOCUMENTS else usual.std()
    least = _least(usual)
    return bool(values.mean() + SURE * spread / np.sqrt(len(values)) < part * least and least > 0)


def _least(values: Vector) -> float:
    return float(values.mean() - SURE * values.std() / np.sqrt(len(values)))


def _is_shuffled(agreement: Vector, usual: Vector, counts: Any, usual_counts: Any) -> bool:
    """A small model, or one that lacks the subject, tells little; so the documents are asked as well."""
    if _falls_short(agreement, usual, LEAST_AGREEMENT):
        return _least(agreement) <= 0 or symptoms.kinship(counts) < CLEAR_KINSHIP
    if len(agreement) < LEAST_SHUFFLED or len(usual) < LEAST_USUAL_DOCUMENTS:
        return False
    return bool(
        agreement.mean() < DOUBTFUL_AGREEMENT * usual.mean()
        and symptoms.kinship(counts) < SOME_KINSHIP
        and (_least(usual) > 0 or symptoms.kinship(usual_counts) >= SOME_KINSHIP)
    )


def _is_foreign(model: ARTM, usual_known: float, known: float) -> bool:
    """A new subject still has the ordinary words of the language, if the old ones have any in common."""
    common = symptoms.common_ground(model)
    return common > LEAST_COMMON_GROUND and known < LEAST_KNOWN**2 * common * usual_known


def _is_one_subject(model: ARTM, reading: Reading, batch: Corpus) -> bool:
    """Whether half of the tokens are a few words that are common here and rare in the collection."""
    n_w, counts = model.fitted_.state.n_w, batch.word_counts * ~reading.ignored
    frequency: NDArray[np.intp] = np.bincount(batch.matrix().indices, minlength=len(counts))
    before = n_w[reading.ids] * (reading.ids >= 0) / n_w.sum()
    own = (frequency >= SUBJECT_DOCUMENTS) & (counts / counts.sum() >= SUBJECT_RATIO * before)
    return bool(np.sort(counts[own])[-SUBJECT_WORDS:].sum() >= counts.sum() / 2)
