"""Reads a few columns at a time as plain numbers, so that a search never makes a whole sparse matrix dense."""

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.limits import stays_sparse
from fsbench.data.preparation import filled, one_hot
from fsbench.data.training import Training, dense, shared, take_columns


def _by_column(matrix: Matrix) -> Matrix:
    return matrix.tocsc() if sparse.issparse(matrix) else matrix


@shared
def _filled(train: Training) -> Matrix:
    return _by_column(filled(train))


def filled_columns(train: Training, columns: Ints) -> Matrix:
    return take_columns(_filled(train), columns)


class Centred:
    """The matrix Z of the features after imputing, one-hot encoding and centring.

    A sparse matrix is stored uncentred, and only the columns that are read get centred.
    """

    def __init__(self, train: Training) -> None:
        encoding = one_hot(train)
        X = _by_column(train.matrix if train.complete and train.levels.max() <= 2 else encoding.apply(train.matrix))
        self.source, self.starts = encoding.source, np.searchsorted(encoding.source, np.arange(train.width + 1))
        self.spans, self.shift = np.diff(self.starts), X.mean(axis=0)
        if sparse.issparse(X):
            self.matrix, squares = X, np.maximum(X.power(2).sum(axis=0) - train.n_rows * self.shift**2, 0)
        else:
            self.matrix, self.shift = X - self.shift, np.zeros(len(self.shift))
            squares = np.einsum("ij,ij->j", self.matrix, self.matrix)
        self.squares = np.where(train.constant[self.source], 0.0, squares)

    def positions(self, features: Ints) -> Ints:
        """Return the columns of Z that encode the given features."""
        if len(self.source) == len(self.spans):
            return features
        spans = self.spans[features]
        return np.repeat(self.starts[features] - spans.cumsum() + spans, spans) + np.arange(spans.sum())

    def take(self, positions: Ints) -> Floats:
        return dense(take_columns(self.matrix, positions)) - self.shift[positions]

    def gram(self, positions: Ints) -> Floats:
        """Return Z'Z for the given columns."""
        if not stays_sparse(part := take_columns(self.matrix, positions)):
            return (Z := dense(part) - self.shift[positions]).T @ Z
        return dense(part.T @ part) - part.shape[0] * np.outer(self.shift[positions], self.shift[positions])

    def row_gram(self, positions: Ints, units: Floats) -> Floats:
        """Return ZZ' for the given columns, after dividing each column by its entry in `units`."""
        if not stays_sparse(part := take_columns(self.matrix, positions)):
            return (Z := (dense(part) - self.shift[positions]) / units) @ Z.T
        part = part @ sparse.diags_array(1 / units)
        products = dense(part @ part.T)
        products -= products.mean(axis=0)
        return products - products.mean(axis=1, keepdims=True)

    def products(self, centred: Floats) -> Floats:
        """Return Z'V for a matrix V whose columns are centred."""
        return self.matrix.T @ centred if sparse.issparse(self.matrix) else (centred.T @ self.matrix).T


@shared
def centred(train: Training) -> Centred:
    return Centred(train)
