"""The tests that a version must pass to become the champion."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from artm_engine import Corpus
from artm_engine.em.workers import Workers
from artm_engine.models.artm import ARTM
from artm_engine.scores.perplexity import HeldOut
from artm_engine.scores.summary import slices
from artm_flows.refresh.sample import Reading

Vector = NDArray[np.float64]

# In standard errors: a loss that a handful of documents could show by chance fails no version.
SURE = 2
MOST_NEW_DEAD = 0.1


@dataclass(frozen=True)
class Gate:
    name: str
    passed: bool
    detail: str
    champion: float | None = None
    candidate: float | None = None


def perplexity_gate(name: str, champion: ARTM, candidate: ARTM, sample: Corpus, tolerance: float) -> Gate:
    """Both predict the same half of each document from the other, over the words that either has learned.

    A word that a model lacks counts as seen half a time, and none counts as less. So to learn one is a gain.
    """
    models = champion, candidate
    learned = np.any([model.fitted_.memory.knows(sample.identities) for model in models], axis=0)
    sample = sample.subset(~learned)
    ours, theirs = readings = [Reading.of(model, sample) for model in models]
    halves = HeldOut(sample, ((ours.ids >= 0) | (theirs.ids >= 0)) & ~(ours.ignored | theirs.ignored))
    lengths = np.asarray(halves.scored.matrix().sum(axis=1), np.float64)
    if not lengths.any():
        return Gate(name, True, "none are held out")
    floor = 0.5 / max(model.fitted_.state.n_w.sum() for model in models)
    before, after = (_losses(*pair, halves, floor) for pair in zip(models, readings, strict=True))
    loss = (after - before).sum() / lengths.sum()
    error = np.linalg.norm(after - before - loss * lengths) / lengths.sum()
    was, now = (float(np.exp(each.sum() / lengths.sum())) for each in (before, after))
    detail = f"perplexity {now:,.1f} against {was:,.1f} ({now / was - 1:+.1%}) on {len(sample):,} held out"
    return Gate(name, bool(loss <= max(np.log1p(tolerance), SURE * error) + 1e-9), detail, was, now)


def topics_gate(champion: ARTM, candidate: ARTM) -> Gate:
    was, now = (
        float(np.mean(model.fitted_.state.n_t[: model.settings_.n_topics] == 0))
        for model in (champion, candidate)
    )
    return Gate("topics", now <= was + MOST_NEW_DEAD, f"{now:.0%} are dead, against {was:.0%}", was, now)


def _losses(model: ARTM, reading: Reading, halves: HeldOut, floor: float) -> Vector:
    """Each document's negative log-likelihood."""
    encoder, phi = model.encoder_, model.phi_
    bags = halves.given.recoded(encoder.renumbered(halves.given.batches, reading.ids), encoder)
    with Workers(model.n_jobs) as workers:
        theta = model.fitted_.infer_bags(bags, workers).theta
    scored = halves.scored.matrix().tocoo()
    words, p = reading.ids[scored.col], np.zeros(scored.nnz)
    for part in slices(len(p), phi.shape[1]):
        p[part] = np.einsum("nt,nt->n", theta[scored.row[part]], phi[words[part]])
    p = np.maximum(np.nan_to_num(p) * (words >= 0), floor)
    return np.asarray(np.bincount(scored.row, -scored.data * np.log(p), len(theta)), np.float64)
