"""Least squares for all the topics at once, with intervals that hold for few clusters and rare categories.

The variance is the bias-reduced sandwich of Bell and McCaffrey, CR2, with their degrees of freedom. Without
clusters each document is one, which gives HC2. statsmodels has only the plain cluster sandwich, whose
intervals are too short when clusters are few.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import qr, solve_triangular
from scipy.sparse import csr_array

Matrix = NDArray[np.float64]

NEGLIGIBLE = 1e-8
# Past this, Student's t hardly changes, and a cheap lower bound on the degrees of freedom serves.
MANY_DEGREES = 200


class Estimates(NamedTuple):
    """Coefficients × topics. NaN marks what the data cannot tell."""

    values: Matrix
    errors: Matrix
    degrees: Matrix
    """One for each coefficient."""


class Span(NamedTuple):
    """Columns that span the others, and whether each coefficient is the same whichever those are."""

    kept: NDArray[np.intp]
    estimable: NDArray[np.bool_]


def independent(matrix: Matrix) -> Span:
    lengths = np.linalg.norm(matrix, axis=0)
    r, order = qr(np.linalg.qr(matrix / np.where(lengths > 0, lengths, 1), "r"), mode="r", pivoting=True)
    rank = np.count_nonzero(np.abs(r.diagonal()) > NEGLIGIBLE / 10)
    mixtures = solve_triangular(r[:rank, :rank], r[:rank, rank:])
    estimable = np.zeros(len(order), np.bool_)
    estimable[order[:rank]] = (np.abs(mixtures) < 100 * NEGLIGIBLE).all(axis=1)
    return Span(np.sort(order[:rank]), estimable)


def regress(
    matrix: Matrix,
    responses: NDArray[np.floating],
    clusters: NDArray[np.intp] | None,
    span: Span | None = None,
) -> Estimates:
    kept, estimable = span or independent(matrix)
    lengths = np.linalg.norm(matrix[:, kept], axis=0)
    basis, triangle = np.linalg.qr(matrix[:, kept] / lengths)
    to_coefficients = np.linalg.inv(triangle).T / lengths
    coordinates = basis.T @ responses
    residuals = responses - basis @ coordinates
    groups = np.arange(len(matrix)) if clusters is None else clusters
    members = csr_array(
        (np.ones(len(groups)), groups.argsort(kind="stable"), np.bincount(groups + 1).cumsum())
    )

    # A coefficient is Σ_d weights_d y_d. Residuals are smaller than errors, which `inflated` makes up for.
    weights = basis @ to_coefficients
    inflated, seen = (each @ to_coefficients for each in _adjusted(basis, groups))
    if clusters is None:
        variances = (inflated**2).T @ residuals**2
    else:
        variances = np.array([((_weighted(members, own) @ residuals) ** 2).sum(axis=0) for own in inflated.T])
    degrees = _degrees(basis, members, inflated, seen)
    # A cluster that has a coefficient to itself leaves no residual by which to judge it.
    blind = (seen**2).sum(axis=0) < (1 - 1e-6) * (weights**2).sum(axis=0)
    variances[blind], degrees[blind] = np.nan, np.nan

    def placed(values: Matrix) -> Matrix:
        whole = np.full((matrix.shape[1], *values.shape[1:]), np.nan)
        whole[kept] = values
        whole[~estimable] = np.nan
        return whole

    return Estimates(placed(to_coefficients.T @ coordinates), placed(np.sqrt(variances)), placed(degrees))


def _adjusted(basis: Matrix, groups: NDArray[np.intp]) -> tuple[Matrix, Matrix]:
    """Each cluster's rows of the orthonormal basis times (I − H_gg)^−½, and their part where that exists."""
    inflated, seen = np.empty_like(basis), np.empty_like(basis)
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups[order]]
    for size in np.unique(sizes):
        rows = order[sizes == size].reshape(-1, size)
        if size == 1:
            left, right = np.ones((len(rows), 1, 1)), basis[rows]
            leverages = (right**2).sum(axis=2)
        else:
            left, singular, right = np.linalg.svd(basis[rows], full_matrices=False)
            right, leverages = right * singular[..., None], singular**2
        free = leverages < 1 - NEGLIGIBLE
        factors = free / np.sqrt(np.maximum(1 - leverages, NEGLIGIBLE))
        inflated[rows], seen[rows] = left @ (right * factors[..., None]), left @ (right * free[..., None])
    return inflated, seen


def _degrees(basis: Matrix, members: "csr_array[np.float64]", inflated: Matrix, seen: Matrix) -> Matrix:
    """Satterthwaite's (tr Ω)² / tr Ω², where Ω is the covariance of clusters' terms under equal errors."""
    diagonal, unprojected = np.asarray(members @ seen**2), np.asarray(members @ inflated**2)
    squares = (diagonal * unprojected).sum(axis=0)
    for j in np.flatnonzero(diagonal.sum(axis=0) ** 2 < MANY_DEGREES * squares):
        projected = np.asarray(_weighted(members, inflated[:, j]) @ basis)
        across = ((projected.T @ projected) ** 2).sum() - ((projected**2).sum(axis=1) ** 2).sum()
        squares[j] = (diagonal[:, j] ** 2).sum() + max(across, 0)
    with np.errstate(invalid="ignore"):
        return np.asarray(diagonal.sum(axis=0) ** 2 / squares)


def _weighted(members: "csr_array[np.float64]", weights: Matrix) -> "csr_array[np.float64]":
    return csr_array((weights[members.indices], members.indices, members.indptr), shape=members.shape)
