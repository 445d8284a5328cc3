"""Sparse nearest-neighbour graphs over rows, labels or features, and their Laplacians."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.neighbours import neighbours
from fsbench.data.limits import stays_sparse
from fsbench.data.training import Training, dense, shared_by_labels
from fsbench.selectors.sparse_linear.design import Design, row_norms

_CELLS = 2**20


def _joined(found: Ints) -> Matrix:
    """Points are joined with weight 1 if each is among those found for the other, and 1/2 if only one is."""
    n, k = found.shape
    directed = sparse.csr_array((np.full(n * k, 0.5), found.ravel(), k * np.arange(n + 1)), shape=(n, n))
    return directed + directed.T


def _as_rows(points: Matrix) -> Training:
    n, d = points.shape
    points = sparse.csr_array(points) if sparse.issparse(points) else np.ascontiguousarray(points)
    return Training(points, np.zeros(d, np.int64), np.zeros(n, np.int64), 1, np.arange(n))


@shared_by_labels
def row_graph(train: Training, k: int) -> Matrix:
    """Joins each row with its k nearest."""
    return _joined(neighbours(train, None, k)[0])


def point_graph(points: Matrix, k: int) -> Matrix:
    """`row_graph` for the rows of any matrix."""
    return row_graph(_as_rows(points), k)


def column_graph(X: Design, k: int) -> Matrix:
    """`row_graph` for the columns of X. The offset fills a sparse matrix, so it is searched a few columns at a time."""
    if not stays_sparse(X.matrix):
        return point_graph((dense(X.matrix) - X.offset).T, k)
    step, by_column, found = max(1, _CELLS // X.n_rows), X.matrix.T.tocsr(), []

    def piece(start: int) -> Floats:
        return dense(by_column[start : start + step]) - X.offset[start : start + step, None]

    for first in range(0, X.width, step):
        queries, columns, gaps = piece(first), [], []
        for start in range(0, X.width, step):
            near, far = neighbours(_as_rows(piece(start)), None if start == first else queries, k)
            columns.append(start + near)
            gaps.append(far)
        candidates = np.hstack(columns)
        found.append(np.take_along_axis(candidates, np.lexsort((candidates, np.hstack(gaps)))[:, :k], axis=1))
    return _joined(np.vstack(found))


def laplacian(graph: Matrix) -> Matrix:
    return sparse.diags_array(graph.sum(axis=1), format="csr") - graph


def label_cosines(Y: Floats) -> Floats:
    unit = Y / row_norms(Y.T)
    return unit.T @ unit


def spectral_embedding(graph: Matrix, count: int, rng: np.random.Generator) -> Floats:
    """The solutions of Lv = lambda Dv with the `count` + 1 least eigenvalues, scaled to v'Dv = 1.

    Those at 0 indicate the graph's components, the largest first. Lanczos iteration can miss a repeated eigenvalue,
    so they are written down and it finds only the rest.
    """
    n, degrees = graph.shape[0], graph.sum(axis=1)
    _, component = connected_components(graph, directed=False)
    largest = np.argsort(-np.bincount(component), kind="stable")[: count + 1]
    root = np.sqrt(degrees)
    vectors = (component[:, None] == largest) * root[:, None]
    vectors /= row_norms(vectors.T)
    if rest := min(count + 1, n) - len(largest):
        known = vectors
        deflated = LinearOperator((n, n), lambda v: graph @ (v / root) / root - 3 * known @ (v @ known), dtype=float)
        vectors = np.hstack([known, eigsh(deflated, rest, which="LA", v0=rng.normal(size=n), tol=1e-9)[1]])
    return vectors / root[:, None]
