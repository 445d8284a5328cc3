"""Exact nearest rows from matrix products, which rule out all but a few rows at a fraction of a distance's cost.

A squared distance is |x|² + |q|² - 2 x·q. Summed in any order with unit roundoff u, d terms put the norms off by at
most about d u (|x|² + |q|²), and twice the product by as much. `admit` settles what that leaves in doubt.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.votes import Ballots
from fsbench.kernels.neighbours import Rows, admit, count_within, dense_products, sparse_products
from fsbench.kernels.simd import WIDTH
from fsbench.kernels.tied_votes import Voters

TILE = 1024, 9 * WIDTH
"""The training rows and queries whose products are held at once."""

PATIENCE = 1 / 8
"""The share of distances between dense rows that may need summing before a scan of all is quicker."""


def _error(singles: int, d: int) -> float:
    """For sums of so many terms in float32, and of d in float64. The margins cover the roundings of single values."""
    return float(np.expm1((singles + 8) * 2.0**-24 + 16 * (d + 8) * 2.0**-53))


@dataclass(frozen=True)
class Products:
    train: Rows
    queries: Rows
    train_norms: Floats
    query_norms: Floats
    error: float
    """The most that an estimated distance is off, as a share of the two norms."""
    whole: bool
    fill: Callable[[int, int, int, Floats], object]
    """Given a first training row, a first query and a number of queries, writes their products to a tile."""


def _whole(values: Floats) -> bool:
    return all(np.array_equal(part, np.rint(part)) for part in (values[:64], values))


def _of_dense(X: Floats, points: Floats) -> Products:
    d = X.shape[1]
    train, queries = (Rows(M.ravel(), np.empty(0, np.int32), np.arange(len(M) + 1) * d) for M in (X, points))
    whole = _whole(train.values) and _whole(queries.values)
    if d <= 2048:
        # Centred rows have small norms, and so small errors.
        centre = X[:: 1 + len(X) // 64].mean(axis=0)
        centre = np.rint(centre) if whole else centre
        X, points = (np.subtract(M, centre, out=np.empty(M.shape, np.float32)) for M in (X, points))
        error = _error(2 * d + 8, d)
    else:  # float32 would leave too much in doubt
        error = _error(0, d)

    def fill(top: int, first: int, count: int, out: Floats) -> None:
        ours, theirs = X[top : top + len(out)], points[first : first + count]
        if X.dtype == np.float32:  # ours matches OpenBLAS at its best, and is often twice as fast
            dense_products(ours, theirs, out)
        else:
            np.matmul(ours, theirs.T, out=out[:, :count])

    train_norms, query_norms = (np.matmul(M[:, None], M[..., None]).ravel().astype(float) for M in (X, points))
    return Products(train, queries, train_norms, query_norms, error, whole, fill)


def _of_sparse(X: Matrix, points: Matrix, caps: Floats, squared: bool) -> Products:
    plain = squared and bool(np.isinf(caps).all())

    def prepare(matrix: Matrix) -> tuple[Rows, Floats]:
        matrix = sparse.csr_array(matrix, dtype=float)
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        terms = matrix.data**2 if squared else np.abs(matrix.data)
        terms = terms if plain else np.minimum(terms, caps[matrix.indices])
        norms = sparse.csr_array((terms, matrix.indices, matrix.indptr), matrix.shape) @ np.ones(len(caps))
        return Rows(matrix.data, matrix.indices.astype(np.int32, copy=False), matrix.indptr.astype(np.int64)), norms

    (train, train_norms), (queries, query_norms) = prepare(X), prepare(points)

    def fill(top: int, first: int, count: int, out: Floats) -> None:
        sparse_products(train, top, queries, first, count, caps, squared, plain, out)

    whole = _whole(train.values) and _whole(queries.values)
    error = _error(np.diff(train.starts).max(), len(caps))
    return Products(train, queries, train_norms, query_norms, error, whole, fill)


@np.errstate(over="ignore", invalid="ignore")
def search(
    X: Matrix,
    caps: Floats,
    squared: bool,
    points: Matrix,
    own: Ints,
    measured: bool,
    voters: Voters,
    far: Floats,
    ballots: Ballots,
) -> bool:
    """Do what `kernels.neighbours.nearest` does for one size, or return False if products do not suit the values.

    `ballots.rows` comes filled with the last size's neighbours, or else with the number of rows.
    Dense rows take no caps, and only `squared`.
    """
    found = ballots.rows
    n, (m, k) = X.shape[0], found.shape
    pairs = _of_sparse(X, points, caps, squared) if sparse.issparse(X) else _of_dense(X, points)
    largest = pairs.train_norms.max() + pairs.query_norms.max()
    if not largest < 1e37:
        return False
    # Small whole numbers are never rounded, which spares summing the many distances that tie.
    error = 0.0 if pairs.whole and largest < 2**22 else pairs.error
    tile, summed = np.zeros((min(n, TILE[0]), min(m + -m % WIDTH, TILE[1])), np.float32), 0

    def tiles(first: int, count: int) -> Iterator[tuple[Any, ...]]:
        """The products of some queries with the training rows, a tile at a time, and what kernels need to read them."""
        for top in range(0, n, len(tile)):
            pairs.fill(top, first, count, products := tile[: n - top])
            sides = pairs.train, pairs.train_norms, top, pairs.queries, pairs.query_norms, first, own
            yield products, *sides, caps, squared, error

    for first in range(0, m, TILE[1]):
        batch, count = slice(first, first + TILE[1]), min(TILE[1], m - first)
        rows, high = np.full((count, k + 1), n), np.full((count, k + 1), np.inf)
        rows[:, :k] = found[batch]
        low = np.where(rows < n, 0, high)
        runner_up = np.full(count, np.inf if voters.share else -1.0)
        for pairing in tiles(first, count):
            summed += admit(*pairing, measured, rows, low, high, runner_up)
            if not sparse.issparse(X) and summed > PATIENCE * n * (first + count):
                return False
        found[batch], far[batch] = rows[:, :k], high[:, :k]
        ballots.tied[batch] = tied = runner_up == far[batch].max(axis=1)
        if tied.any():
            radii, counts = np.where(tied, runner_up, np.nan), np.zeros((count, 2, voters.n_labels + 1), np.int64)
            for pairing in tiles(first, count):
                count_within(*pairing, radii, voters, counts, ballots.shared[batch], k)
    return True
