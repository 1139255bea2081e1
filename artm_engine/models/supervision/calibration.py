"""From least-squares outputs, documents × labels, to probabilities and thresholds."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_softmax

from artm_engine.em.simd import Floats

Truth = NDArray[np.bool_]

ROUNDS, SETTLED = 30, 1e-2
# A weak prior on the slope, which would be endless if no document were mistaken.
USUAL_SLOPE, SLOPE_PRIOR = 5.0, 0.05
# A label with this many documents has a threshold halfway between its own best and that of all labels.
HALF_TRUSTED = 10
LEVELS = 1000


def fit_softmax(outputs: Floats, truth: Truth) -> tuple[float, float]:
    """The mean log-loss of softmax(slope·outputs) at its best slope, and that slope, by Newton's method."""
    slope, right = 1.0, float(outputs[truth].sum(dtype=np.float64))
    for _ in range(ROUNDS):
        logs = log_softmax(slope * outputs, axis=1)
        weighted = np.exp(logs) * outputs
        means = weighted.sum(axis=1, dtype=np.float64)
        gradient = means.sum() - right + SLOPE_PRIOR * (slope - USUAL_SLOPE)
        step = float(gradient / ((weighted * outputs).sum(dtype=np.float64) - means @ means + SLOPE_PRIOR))
        if abs(step) < SETTLED:
            break
        slope = max(slope - step, slope / 2)
    return -float(logs[truth].mean(dtype=np.float64)), slope


def fit_logistic(outputs: Floats, truth: Truth) -> tuple[float, NDArray[np.float64]]:
    """The mean log-loss of σ(slope·output + level), one curve for all labels; and its slope and level."""
    x, n, hits = _binned(outputs.ravel(), truth.ravel())
    design, prior = np.column_stack([x, np.ones_like(x)]), np.array([USUAL_SLOPE, -USUAL_SLOPE / 2])
    curve = np.zeros(2)
    for _ in range(ROUNDS):
        p = expit(design @ curve)
        gradient = design.T @ (n * p - hits) + SLOPE_PRIOR * (curve - prior)
        step = np.linalg.solve(design.T * (n * p * (1 - p)) @ design + SLOPE_PRIOR * np.eye(2), gradient)
        curve -= step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < SETTLED:
            break
    curve[0] = max(curve[0], SETTLED)
    logits = design @ curve
    return float((n @ np.logaddexp(0, logits) - hits @ logits) / n.sum()), curve


def choose_thresholds(outputs: Floats, truth: Truth) -> NDArray[np.float64]:
    """γ_c, as an output, for the best F1. A document's likeliest label is given whatever its threshold."""
    outputs = outputs.copy()
    outputs[np.arange(len(outputs)), outputs.argmax(axis=1)] = np.inf
    common, sizes = _best_cut(outputs.ravel(), truth.ravel()), truth.sum(axis=0)
    thresholds = np.full(len(sizes), common)
    for c in np.flatnonzero(sizes):
        trust = sizes[c] / (sizes[c] + HALF_TRUSTED)
        thresholds[c] += trust * (_best_cut(outputs[:, c], truth[:, c]) - common)
    return thresholds


def _best_cut(outputs: Floats, truth: Truth) -> float:
    """The middle of the cuts between 0 and 1 that give the best F1."""
    places = (np.clip(outputs, 0, 1) * LEVELS).astype(np.intp)
    given, hits = (np.bincount(each, minlength=LEVELS + 1)[::-1].cumsum() for each in (places, places[truth]))
    f1 = (hits / np.maximum(given + truth.sum(), 1))[::-1]
    return float(np.median(np.flatnonzero(f1 == f1.max())) / LEVELS)


def _binned(outputs: Floats, truth: Truth) -> tuple[NDArray[np.float64], NDArray[np.intp], NDArray[np.intp]]:
    """Each level of output, with its pairs and how many of them are true. Most pairs are near zero."""
    places = ((np.clip(outputs, -1, 2) + 1) * LEVELS).astype(np.intp)
    n = np.bincount(places)
    return (np.arange(len(n)) + 0.5) / LEVELS - 1, n, np.bincount(places[truth], minlength=len(n))
