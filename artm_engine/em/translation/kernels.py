"""Arrays over pairs are pairs × topics, in the order of `corpus.languages.pairs.Pairs`."""

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.simd import Floats
from artm_engine.jit import kernel

Places = NDArray[np.intp]

TINY = np.float32(1e-30)


@kernel
def attribute(
    bounds: Places, u: Places, w: Places, pi: Floats, phi: Floats, n_wt: Floats, z: Floats, out: Floats
) -> None:
    """n_ut·π_wut: each n_ut shared among the words w of one language, in proportion to π_uwt φ_wt."""
    for group in range(len(bounds) - 1):
        z[:] = 0
        for j in range(bounds[group], bounds[group + 1]):
            own, given, joint = pi[j], phi[w[j]], out[j]
            for t in range(len(z)):
                joint[t] = own[t] * given[t]
                z[t] += joint[t]
        counts = n_wt[u[bounds[group]]]
        for t in range(len(z)):
            z[t] = counts[t] / max(z[t], TINY)
        for j in range(bounds[group], bounds[group + 1]):
            joint = out[j]
            for t in range(len(z)):
                joint[t] *= z[t]


@kernel
def normalise(bounds: Places, reverse: Places, prior: Floats, z: Floats, counts: Floats) -> None:
    """In place, π_uwt = norm_u(counts_uwt + prior_uw), over the words u of one language."""
    for group in range(len(bounds) - 1):
        z[:] = 0
        for j in range(bounds[group], bounds[group + 1]):
            own, added = counts[reverse[j]], prior[reverse[j]]
            for t in range(len(z)):
                own[t] += added
                z[t] += own[t]
        for j in range(bounds[group], bounds[group + 1]):
            own = counts[reverse[j]]
            for t in range(len(z)):
                own[t] /= max(z[t], TINY)


@kernel
def best_partners(
    word_bounds: Places,
    documents: Places,
    document_bounds: Places,
    others: Places,
    frequencies: Places,
    least: int,
    together: Places,
    met: Places,
    partners: Places,
    scores: Floats,
) -> None:
    """For each word, the other language's words with the highest Dice coefficient over documents."""
    last = partners.shape[1] - 1
    for w in range(len(word_bounds) - 1):
        n_met, own = 0, word_bounds[w + 1] - word_bounds[w]
        for d in documents[word_bounds[w] : word_bounds[w + 1]]:
            for u in others[document_bounds[d] : document_bounds[d + 1]]:
                met[n_met] = u
                n_met += together[u] == 0
                together[u] += 1
        for u in met[:n_met]:
            shared, together[u] = together[u], 0
            dice = 2 * shared / (own + frequencies[u])
            if shared >= least and dice > scores[w, last]:
                k = last
                while k and dice > scores[w, k - 1]:
                    scores[w, k], partners[w, k] = scores[w, k - 1], partners[w, k - 1]
                    k -= 1
                scores[w, k], partners[w, k] = dice, u
