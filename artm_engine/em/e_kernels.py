"""The E-step's kernels.

p_tdw is never formed. With r_dw = n_dw / (φ_w·θ_d),

    n_td = θ_td Σ_w r_dw φ_wt    and    n_wt = φ_wt Σ_d r_dw θ_td,

which is one computation with the roles of Φ and Θ exchanged. The first runs over documents and the second
over words, so each row of either result has one writer.

The collapsed E-step first takes each token's own share p_tdw out of the counts behind φ_wt and θ_td, and
assigns it by what is left, so that a token cannot vote for itself. Nothing is stored per token.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.em.groups import (
    GROUP,
    first_rows,
    group_add,
    group_discount,
    group_dots,
    group_gather,
    group_rows,
    group_values,
    group_zero,
)
from artm_engine.em.simd import (
    Floats,
    above,
    below,
    load,
    log,
    maximum,
    minimum,
    row,
    store,
    total,
    where_not_negative,
    zero,
)
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import claimed
from artm_engine.jit import kernel

# Smaller probabilities become zero, so that a product of two is never denormal, which is very slow.
SMALLEST = 1e-16
# A larger r_dw means that φ_w·θ_d is zero or as good as zero: the token is assigned to no topic.
LARGEST_RATIO = 1e30
# Floats of Φ that stay in the first-level cache while neighbouring documents take turns.
TILE = 6144
# The share of φ_wt or θ_td that is left however large a token's own part in it.
LEAST_LEFT = 0.05
# A thread's buffer holds a discounted group, then a row of sums.
BUFFER_ROWS = GROUP + 1

Cuts = NDArray[np.int64]


class Rows(NamedTuple):
    """Row i holds `counts[j]` in column `index[j]`, for j from `indptr[i]` to `indptr[i + 1]`."""

    indptr: NDArray[np.int64]
    index: NDArray[np.int32]  # type: ignore[assignment]
    counts: Floats


class Addend(NamedTuple):
    """a_td + e_td·n_d + b_td·θ_td + c_td·n_td. Each matrix has a row per document, or one for all."""

    a: Floats
    e: Floats
    b: Floats
    c: Floats


class Shares(NamedTuple):
    """One token's share of θ_d is `of_document[d]`, and of φ_t `of_topic[0, t]·of_word[w]`.

    All are empty in the plain E-step.
    """

    of_document: Floats
    of_word: Floats
    of_topic: Floats


class Priors(NamedTuple):
    """Rows over topics: the pseudo-counts α, the θ of an empty document, and 1 for each subject topic."""

    alpha: Floats
    empty: Floats
    subject: Floats


@kernel
def update_documents(
    counter: Cuts,
    cuts: Cuts,
    documents: Rows,
    lengths: Floats,
    phi: Floats,
    theta: Floats,
    n_passes: int,
    addend: Addend,
    regularized: bool,
    priors: Priors,
    shares: Shares,
    n_used: Floats,
    wiped: NDArray[np.bool_],
    buffer: Floats,
) -> None:
    """Update each θ_d `n_passes` times in place.

    α goes only to the topics that the addend leaves. Every θ_d sums to 1: where regularization leaves
    nothing, it becomes the document's largest topic; where no token has a topic, that of an empty document.
    Both are marked in `wiped`, unless the document is empty.
    `n_used` gets the number of subject topics that each document keeps.
    """
    indptr, words, counts = documents
    a, e, b, c = addend
    of_document, of_word, of_topic = shares
    width, n_td, alpha = phi.shape[1], row(buffer, GROUP), row(priors.alpha, 0)
    for chunk in claimed(counter, len(cuts) - 1):
        first = cuts[chunk]
        while first < cuts[chunk + 1]:
            # One document's passes wait for each other, so short documents go through them side by side.
            last = first + 1
            while last < cuts[chunk + 1] and (indptr[last + 1] - indptr[first]) * width <= TILE:
                last += 1
            for _ in range(n_passes):
                for d in range(first, last):
                    theta_d, end = row(theta, d), indptr[d + 1]
                    for j in range(indptr[d], end, GROUP):
                        rows = group_rows(phi, words, j, end)
                        n_dw, p_dw = group_values(counts, j, end), group_dots(rows, theta_d, width)
                        if len(of_word):
                            own = below(minimum(n_dw, 1) / p_dw, LARGEST_RATIO)
                            from_theta = own * of_document[d], None
                            from_phi = own * group_gather(of_word, words, j, end), row(of_topic, 0)
                            left = first_rows(buffer)
                            p_dw = group_discount(
                                left, rows, theta_d, width, from_theta, from_phi, LEAST_LEFT
                            )
                            rows = left
                        group_add(n_td, below(n_dw / p_dw, LARGEST_RATIO), rows, width)
                    assigned, kept = zero(), zero()
                    for t in range(0, width, LANES):
                        old = load(theta_d, t)
                        n = load(n_td, t) * old
                        store(n_td, t, n)
                        if regularized:
                            assigned += n
                            extra = _part(a, d, t) + _part(e, d, t) * lengths[d] + _part(b, d, t) * old
                            n += extra + _part(c, d, t) * n
                            n = where_not_negative(n, n + load(alpha, t))
                        store(theta_d, t, n)
                        kept += n
                    n_kept = total(kept)
                    if not (
                        1 / LARGEST_RATIO < n_kept < LARGEST_RATIO
                        and (not regularized or total(assigned) > 0)
                    ):
                        wiped[d] = end > indptr[d]
                        n_kept = _rescue(theta_d, n_td, row(priors.empty, 0), width)
                    scale = np.float32(1) / n_kept
                    for t in range(0, width, LANES):
                        store(theta_d, t, above(load(theta_d, t) * scale, SMALLEST))
                        store(n_td, t, zero())
            for d in range(first, last):
                used = zero()
                for t in range(0, width, LANES):
                    used += above(load(row(priors.subject, 0), t), 1 - load(row(theta, d), t) * LARGEST_RATIO)
                n_used[d] = total(used)
            first = last


@kernel
def _part(matrix: Floats, d: int, t: int) -> Any:
    return load(row(matrix, min(d, len(matrix) - 1)), t)


@kernel
def _rescue(theta_d: Any, n_td: Any, prior: Any, width: int) -> Any:
    largest = 0
    for t in range(width):
        if n_td[t] > n_td[largest]:
            largest = t
    for t in range(width):
        theta_d[t] = np.float32(t == largest) if n_td[largest] > 0 else prior[t]
    return np.float32(1)


@kernel
def count_words(
    counter: Cuts,
    cuts: Cuts,
    words: Rows,
    phi: Floats,
    theta: Floats,
    floors: Floats,
    shares: Shares,
    n_wt: Floats,
    earlier: float,
    later: float,
    likelihood: NDArray[np.float64],
    buffer: Floats,
) -> None:
    """Set n_wt to `earlier` times itself plus `later` times these documents' counts.

    Also add to each word's log-likelihood, where a token's probability counts as at least its word's floor.
    An `n_wt` with no rows asks for the likelihood alone.
    """
    indptr, documents, counts = words
    of_document, of_word, of_topic = shares
    width, sums = phi.shape[1], row(buffer, GROUP)
    for chunk in claimed(counter, len(cuts) - 1):
        for w in range(cuts[chunk], cuts[chunk + 1]):
            phi_w, end = row(phi, w), indptr[w + 1]
            logs = group_zero()
            for j in range(indptr[w], end, GROUP):
                rows = group_rows(theta, documents, j, end)
                n_dw, p_dw = group_values(counts, j, end), group_dots(rows, phi_w, width)
                logs += n_dw * log(maximum(p_dw, floors[w]))
                if len(of_word):
                    own = below(minimum(n_dw, 1) / p_dw, LARGEST_RATIO)
                    from_phi = own * of_word[w], row(of_topic, 0)
                    from_theta = own * group_gather(of_document, documents, j, end), None
                    left = first_rows(buffer)
                    p_dw = group_discount(left, rows, phi_w, width, from_phi, from_theta, LEAST_LEFT)
                    rows = left
                group_add(sums, below(n_dw / p_dw, LARGEST_RATIO), rows, width)
            likelihood[w] += total(logs)
            for t in range(0, width, LANES):
                if len(n_wt):
                    n = load(sums, t) * load(phi_w, t) * later
                    if earlier:
                        n = above(n + load(row(n_wt, w), t) * earlier, SMALLEST)
                    store(row(n_wt, w), t, n)
                store(sums, t, zero())


@kernel
def transpose(source: Rows, indptr: NDArray[np.int64], index: NDArray[np.int32], counts: Floats) -> None:
    """Write the same counts by column. `indptr` holds two zeros more than there are columns."""
    for column in source.index:
        indptr[column + 2] += 1
    for i in range(2, len(indptr)):
        indptr[i] += indptr[i - 1]
    for i in range(len(source.indptr) - 1):
        for j in range(source.indptr[i], source.indptr[i + 1]):
            at = indptr[source.index[j] + 1]
            indptr[source.index[j] + 1] = at + 1
            index[at], counts[at] = i, source.counts[j]
