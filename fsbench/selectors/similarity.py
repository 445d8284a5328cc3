"""Correlations between features, a few rows of the d × d matrix at a time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.limits import stays_sparse
from fsbench.data.preparation import filled
from fsbench.data.training import Training, dense


def as_numbers(train: Training) -> Matrix:
    """A nominal value becomes its rank by frequency, scaled to [0, 1], which no renaming of values changes."""
    if not (train.levels > 2).any():
        return filled(train)
    X = filled(train).tocsc() if stays_sparse(train.matrix) else np.array(dense(filled(train)))
    nominal, ranked = np.flatnonzero(train.levels > 2), []
    for f in nominal:
        column = dense(X[:, [f]]).ravel()
        _, first, codes, sizes = np.unique(column, return_index=True, return_inverse=True, return_counts=True)
        ranks = np.argsort(np.lexsort((first, -sizes)))[codes] / max(len(sizes) - 1, 1)
        if sparse.issparse(X):
            ranked.append(sparse.csc_array(ranks[:, None]))  # the commonest value is 0
        else:
            X[:, f] = ranks
    if not ranked:
        return X
    places = np.arange(train.width)
    places[nominal] = train.width + np.arange(len(nominal))
    return sparse.hstack([X, *ranked], format="csc")[:, places].tocsr()


@dataclass(frozen=True)
class Correlations:
    """A constant feature has a correlation of 0 with every other."""

    unit: Matrix
    """Features × rows, scaled so that their products are correlations."""
    offsets: Floats | None
    """Sparse features are not centred, so the product of their offsets is taken off afterwards."""
    variances: Floats

    @classmethod
    def of(cls, X: Matrix) -> Self:
        n, means = X.shape[0], X.mean(axis=0)
        if sparse.issparse(X):
            squares = np.maximum(X.power(2).sum(axis=0) - n * means**2, 0)
        else:
            X = X - means
            squares = np.einsum("ij,ij->j", X, X)
        scale = 1 / np.sqrt(np.where(squares > 0, squares, np.inf))
        if sparse.issparse(X):
            return cls(sparse.csr_array(X.multiply(scale).T), np.sqrt(n) * means * scale, squares / n)
        return cls(np.multiply(X, scale, out=X).T, None, squares / n)

    def among(self, features: Ints) -> Self:
        offsets = None if self.offsets is None else self.offsets[features]
        return type(self)(self.unit[features], offsets, self.variances[features])

    def rows(self, features: slice) -> Floats:
        """Some features × all of them."""
        if self.offsets is None:
            return self.unit[features] @ self.unit.T
        return dense((self.unit @ self.unit[features].T).T) - np.outer(self.offsets[features], self.offsets)
