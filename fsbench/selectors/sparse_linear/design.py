"""The matrix X that is regressed on, with the products that the solvers need. A sparse one stays sparse."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.preparation import one_hot
from fsbench.data.training import Training, dense, shared_by_labels, take_columns

type Operator = Callable[[Floats], Floats]

GRAM_LIMIT = 4096
"""The side of the largest dense square matrix that a solver builds: 134 MB."""


def row_squares(matrix: Matrix) -> Floats:
    return matrix.power(2).sum(axis=1) if sparse.issparse(matrix) else np.einsum("ij,ij->i", matrix, matrix)


def row_norms(matrix: Matrix) -> Floats:
    return np.sqrt(row_squares(matrix))


def scale_rows(matrix: Matrix, factors: Floats) -> Matrix:
    return sparse.diags_array(factors) @ matrix if sparse.issparse(matrix) else matrix * factors[:, None]


@dataclass(frozen=True)
class Design:
    """X is `matrix` less `offset` in every row, so that centring need neither fill nor copy the matrix."""

    matrix: Matrix
    offset: Floats

    @classmethod
    def of(cls, matrix: Matrix, centre: bool) -> Design:
        n, d = matrix.shape
        return cls(matrix, np.ones(n) @ matrix / n if centre else np.zeros(d))

    def settled(self) -> Design:
        """Subtract the offset from a dense matrix. Squaring a large offset would round the variation away."""
        if sparse.issparse(self.matrix) or not self.offset.any():
            return self
        return Design(self.matrix - self.offset, np.zeros(self.width))

    @property
    def n_rows(self) -> int:
        return self.matrix.shape[0]

    @property
    def width(self) -> int:
        return self.matrix.shape[1]

    def take(self, columns: Ints) -> Design:
        if len(columns) == self.width:
            return self
        return Design(take_columns(self.matrix, columns), self.offset[columns])

    def times(self, W: Floats) -> Floats:
        """XW"""
        return self.matrix @ W - self.offset @ W

    def back(self, R: Floats) -> Floats:
        """X'R"""
        # BLAS is quicker with the narrow matrix first.
        plain = self.matrix.T @ R if sparse.issparse(self.matrix) else (R.T @ self.matrix).T
        return plain - np.outer(self.offset, np.ones(len(R)) @ R) if self.offset.any() else plain

    @cached_property
    def squares(self) -> Floats:
        """The diagonal of X'X."""
        plain = row_squares(self.matrix.T)
        if not self.offset.any():
            return plain
        return np.maximum(plain - self.offset * (2 * self.matrix.sum(axis=0) - self.n_rows * self.offset), 0)

    @cached_property
    def gram(self) -> Floats:
        """X'X"""
        plain = dense(self.matrix.T @ self.matrix)
        if not self.offset.any():
            return plain
        cross = np.outer(self.offset, self.matrix.sum(axis=0) - self.n_rows * self.offset / 2)
        return plain - cross - cross.T

    @property
    def narrow(self) -> bool:
        """Whether X'X is small enough to be worth building."""
        return self.width <= min(max(self.n_rows, 512), GRAM_LIMIT)

    def normal(self, tabulate: bool, graph: Matrix | None = None) -> Operator:
        """W -> X'XW, or X'LXW for the Laplacian L of a graph over the rows. `tabulate` pays when it is used often."""
        if graph is None:
            return self.gram.__matmul__ if tabulate else lambda W: self.back(self.times(W))
        if tabulate:  # a Laplacian takes no notice of the offset
            return dense(self.matrix.T @ (graph @ self.matrix)).__matmul__
        return lambda W: self.back(graph @ self.times(W))


def _features(train: Training) -> Ints:
    # Asking for the encoding would compute means that complete numeric data does not need.
    return one_hot(train).source if train.levels.max() > 2 else np.arange(train.width)


@shared_by_labels
def sources(train: Training) -> Ints:
    """The feature that each column of the design comes from."""
    source = _features(train)
    return source[~train.constant[source]]


def encode(train: Training, matrix: Matrix) -> Matrix:
    """Any rows as plain numbers, without the constant features."""
    if train.levels.max() > 2 or matrix is not train.matrix or not train.complete:
        matrix = one_hot(train).apply(matrix)
    if train.constant.any():
        matrix = take_columns(matrix, np.flatnonzero(~train.constant[_features(train)]))
    cells = matrix.shape[0] * matrix.shape[1]
    # BLAS beats sparse products on a small matrix that is this full.
    return dense(matrix) if sparse.issparse(matrix) and cells <= min(2**22, 32 * matrix.nnz) else matrix


@shared_by_labels
def design(train: Training, centre: bool) -> Design:
    return Design.of(encode(train, train.matrix), centre).settled()
