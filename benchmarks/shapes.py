"""Seeded synthetic tables. A shape is (rows, features, classes or labels), or `ml_sparse` for one like enron."""

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix

type Shape = str | tuple[int, int, int]


def n_select(d: int) -> int:
    return 50 if d >= 100 else d // 2


def single(shape: Shape) -> tuple[Floats, Ints]:
    n, d, c = shape
    rng = np.random.default_rng([n, d, c])
    y = rng.permutation(np.arange(n) % c)
    latent = rng.normal(size=(c, 8))[y] * 0.8 + rng.normal(size=(n, 8))
    X = rng.normal(size=(n, d))
    X[:, rng.permutation(d)[:20]] += latent @ rng.normal(size=(8, min(20, d))) / 2
    return X, y


def text(shape: Shape) -> tuple[Matrix, Ints]:
    """About 60 weighted words a row. Their frequencies follow Zipf's law, and a tenth of them depend on the class."""
    n, d, c = shape
    rng = np.random.default_rng([n, d, c])
    y = rng.permutation(np.arange(n) % c)
    rate = np.exp(rng.normal(size=(c, d)) * (rng.random(d) < 0.1)) / rng.permutation(10 + np.arange(d))
    X = sparse.csr_array(rng.random((n, d)) < (60 * rate / rate.sum(axis=1, keepdims=True))[y], dtype=float)
    X.data = rng.uniform(0.5, 1.5, X.nnz)
    return X, y


def multi(shape: Shape) -> tuple[Floats, Ints]:
    n, d, c = (1702, 1001, 53) if shape == "ml_sparse" else shape
    rng = np.random.default_rng([n, d, c])
    latent = rng.normal(size=(n, 10))
    X = rng.normal(size=(n, d)) + (latent @ rng.normal(size=(10, d)) / 3) * (rng.random(d) < 0.4)
    Z = latent @ rng.normal(size=(10, c)) / 3 + 0.6 * rng.normal(size=(n, c))
    rate = rng.uniform(0.005, 0.12, c) if shape == "ml_sparse" else rng.uniform(0.05, 0.55, c)
    Y = np.column_stack([Z[:, j] > np.quantile(Z[:, j], 1 - rate[j]) for j in range(c)]).astype(np.int64)
    return (np.quantile(X, 0.92, axis=0) < X).astype(float) if shape == "ml_sparse" else X, Y


def discretise(X: Matrix, bins: int = 5) -> Matrix:
    """Equal widths. A sparse matrix keeps its zeros in a bin of their own."""
    if sparse.issparse(X):
        codes = np.ceil(X.data / X.max(axis=0).toarray()[X.indices] * (bins - 1)).astype(np.int64)
        return sparse.csr_array((codes, X.indices, X.indptr), X.shape)
    low, span = X.min(axis=0), np.ptp(X, axis=0)
    return np.minimum((X - low) / np.where(span > 0, span, 1) * bins, bins - 1).astype(np.int64)
