"""Telling a batch of documents from garbage, before anything is learned from it.

Perplexity cannot: a model that learns garbage predicts the rest of that garbage better.
"""

import numpy as np
from numpy.typing import NDArray

from artm_engine import ARTM, Corpus
from artm_engine.em.hooks import ratio
from artm_flows.refresh.gates import Gate, Vector
from artm_flows.refresh.sample import MOST_DOCUMENTS, Reading, sample_of

NAME = "input"
LEAST_USUAL_DOCUMENTS = 5
# Of what old documents have.
LEAST_KNOWN, LEAST_AGREEMENT = 1 / 2, 1 / 5
MOST_COPIES = 10
# In standard errors, so that a few odd documents are not taken for garbage.
SURE = 3
# A subject is a few words, each in several documents, that are this much rarer in the collection.
SUBJECT_WORDS, SUBJECT_DOCUMENTS, SUBJECT_RATIO = 50, 3, 2


def screen(model: ARTM, usual: Corpus, documents: Corpus) -> Gate:
    """The documents pass if they read like `usual`, which `model` has not learned, or are on one subject."""
    batch = sample_of((documents, np.ones(len(documents), np.bool_)))
    reading = Reading.of(model, batch)
    old_known, old_agreement = _measures(model, Reading.of(model, usual), usual)
    if len(old_known) < LEAST_USUAL_DOCUMENTS:
        return Gate(NAME, True, "too few old documents are held out to compare it with")
    known, agreement = _measures(model, reading, batch)
    if not len(known):
        return Gate(NAME, False, "it has no words to learn from")
    shares = float(old_known.mean()), float(known.mean())
    detail = f"{shares[1]:.0%} of its words are known, against the usual {shares[0]:.0%}"
    if len(documents) > MOST_COPIES * len(batch) and len(batch) < MOST_DOCUMENTS:
        return Gate(NAME, False, f"its {len(documents):,} documents are copies of {len(batch):,}", *shares)
    fault = None
    if _falls_short(known, old_known, LEAST_KNOWN):
        fault = f"only {detail}"
    elif _falls_short(agreement, old_agreement, LEAST_AGREEMENT):
        fault = "the words of a document do not share topics, as they usually do"
    if fault and _is_one_subject(model, reading, batch):
        return Gate(NAME, True, "it is on one subject, which is new", *shares)
    return Gate(NAME, not fault, fault or detail, *shares)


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
    if not (len(values) and len(usual) >= LEAST_USUAL_DOCUMENTS):
        return False
    error = usual.std() * np.sqrt(1 / len(values) + 1 / len(usual))
    return bool(values.mean() < min(part * usual.mean(), usual.mean() - SURE * error) and usual.mean() > 0)


def _is_one_subject(model: ARTM, reading: Reading, batch: Corpus) -> bool:
    """Whether half of the tokens are a few words that are common here and rare in the collection."""
    n_w, counts = model.fitted_.state.n_w, batch.word_counts * ~reading.ignored
    frequency: NDArray[np.intp] = np.bincount(batch.matrix().indices, minlength=len(counts))
    before = n_w[reading.ids] * (reading.ids >= 0) / n_w.sum()
    own = (frequency >= SUBJECT_DOCUMENTS) & (counts / counts.sum() >= SUBJECT_RATIO * before)
    return bool(np.sort(counts[own])[-SUBJECT_WORDS:].sum() >= counts.sum() / 2)
