"""Reweighted ridge regression, which minimises sums of norms.

A norm |v| lies under the parabola |v|² / 2|v0| + |v0| / 2, which touches it at v0. So a ridge regression weighted
by the last solution's norms never raises the objective.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, cg

from fsbench.arrays import Floats, Matrix
from fsbench.data.training import dense
from fsbench.selectors.sparse_linear.design import GRAM_LIMIT, Design, Operator, row_squares, scale_rows


def soft_norms(rows: Floats) -> Floats:
    """The norms of the rows, kept just above 0 so that they can divide."""
    return np.sqrt(row_squares(rows) + 1e-16)


def conjugate_gradient(apply: Operator, target: Floats, start: Floats, diagonal: Floats) -> Floats:
    """Move from `start` towards the solution of apply(V) = target. Every step lowers the quadratic behind it."""
    shape, square = target.shape, (target.size, target.size)
    system = LinearOperator(square, lambda v: apply(v.reshape(shape)).ravel(), dtype=float)
    jacobi = LinearOperator(square, lambda v: (v.reshape(shape) / diagonal).ravel(), dtype=float)
    step, _ = cg(system, (target - apply(start)).ravel(), rtol=1e-2, maxiter=300, M=jacobi)
    return start + step.reshape(shape)


def _solve(system: Floats, diagonal: Floats, target: Floats) -> Floats:
    """Solve with the sum of a positive semidefinite matrix and a positive diagonal."""
    # Rounding can lose a small diagonal beside large collinear columns, and then a larger one has to do.
    for jitter in (0, 1e-13, 1e-10, 1e-7):
        total = system.copy()
        np.fill_diagonal(total, diagonal + (1 + jitter) * system.diagonal())
        _, solution, failed = linalg.lapack.dposv(total.T, target, lower=True, overwrite_a=True)
        if not failed:
            return np.ascontiguousarray(solution)
    raise linalg.LinAlgError("the ridge system is singular. Scale the features.")


@dataclass(frozen=True)
class Ridge:
    """Minimises the sum of weights[i] |x_i W + b - t_i|² + the sum of penalty[f] |W_f|² + tr(W' coupling W)."""

    X: Design
    weights: Floats
    intercept: bool = True
    coupling: Matrix | None = None

    def weighted(self, weights: Floats) -> Ridge:
        return replace(self, weights=weights)

    def _centred(self, values: Floats) -> Floats:
        return values - self.weights @ values / self.weights.sum() if self.intercept else values

    def residuals(self, W: Floats, T: Floats) -> Floats:
        """XW + b - T, at the best b."""
        return self._centred(self.X.times(W) - T)

    def pull(self, T: Floats) -> Floats:
        """The right-hand side of the normal equations."""
        return self.X.back(self.weights[:, None] * self._centred(T))

    @cached_property
    def _gram(self) -> Floats:
        rooted = scale_rows(self.X.matrix, np.sqrt(self.weights))
        gram = dense(rooted.T @ rooted)
        if self.intercept:
            sums = self.weights @ self.X.matrix
            gram -= np.outer(sums, sums / self.weights.sum())
        return gram if self.coupling is None else gram + self.coupling

    def solve(self, T: Floats, penalty: Floats, start: Floats) -> Floats:
        """W, from a system in the columns or the rows, whichever are fewer, or iteratively if both are many."""
        if self.X.width <= min(self.X.n_rows, GRAM_LIMIT):
            return _solve(self._gram, penalty, self.pull(T))
        if self.X.n_rows <= GRAM_LIMIT and self.coupling is None:
            return self._through_rows(T, penalty)

        def apply(W: Floats) -> Floats:
            plain = self.pull(self.X.times(W)) + penalty[:, None] * W
            return plain if self.coupling is None else plain + self.coupling @ W

        diagonal = self.weights.mean() * self.X.squares + penalty
        diagonal += 0 if self.coupling is None else self.coupling.diagonal()
        return conjugate_gradient(apply, self.pull(T), start, diagonal[:, None])

    def _through_rows(self, T: Floats, penalty: Floats) -> Floats:
        """W = X'A / penalty, where (X X' / penalty + 1 / weights) A = T - b. With an intercept, A sums to 0."""
        rooted = scale_rows(self.X.matrix.T, penalty**-0.5)
        kernel = dense(rooted.T @ rooted)
        if self.intercept:  # this leaves such an A the same, and makes up the rank that centring X took away
            kernel += kernel.trace() / len(T) ** 2
        both = _solve(kernel, 1 / self.weights, np.column_stack([T, np.ones(len(T))]))
        A, of_ones = both[:, :-1], both[:, -1]
        if self.intercept:
            A = A - np.outer(of_ones, A.sum(axis=0) / of_ones.sum())
        return self.X.back(A) / penalty[:, None]


class RowPenalty:
    """gamma |W|21, and the W that it was last fitted at."""

    def __init__(self, gamma: float, width: int, outputs: int) -> None:
        self.gamma = gamma
        self.W: Floats = np.zeros((width, outputs))
        self.norms: Floats = np.ones(width)

    def refit(self, ridge: Ridge, T: Floats) -> Floats:
        self.W = ridge.solve(T, self.gamma / (2 * self.norms), self.W)
        self.norms = soft_norms(self.W)
        return self.W

    @property
    def value(self) -> float:
        return self.gamma * float(self.norms.sum())
