"""Regressions onto soft labels F, which are fitted in turn with W."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from fsbench.arrays import Floats, Matrix
from fsbench.data.training import Training, dense
from fsbench.parameters import Count, Share, Weight
from fsbench.selectors.base import selector
from fsbench.selectors.sparse_linear.design import Design, Operator, design, encode, row_squares
from fsbench.selectors.sparse_linear.engine import (
    Iterate,
    Positive,
    SparseRegression,
    centred,
    default_penalty,
    squared,
    targets,
)
from fsbench.selectors.sparse_linear.graphs import laplacian, point_graph, row_graph
from fsbench.selectors.sparse_linear.ridge import Ridge, RowPenalty, conjugate_gradient


def _sylvester(L: Matrix, shifts: Floats, F: Floats) -> Floats:
    return L @ F + centred(F) + F * shifts


@selector("mdfs", cite="zhang2019mdfs", fidelity="verified")
class MDFS(SparseRegression):
    """Manifold-regularised selection: regresses onto soft labels that are smooth over similar rows and labels.

    It minimises tr(F'LF) + |XW + b - F|² + alpha |F - Y|² + beta tr(F Ly F') + gamma |W|21, with Y as -1/+1. As in the
    authors' code, the Laplacians L and Ly come from symmetrised 0/1 graphs of the q - 1 nearest rows and labels, unless
    `n_neighbors` is given. That code's `gamma` of 100 leaves almost no W on features scaled to [0, 1], so ours
    defaults as in `ls_l21`. The graph costs O(n²d), and an iteration O(ndq + min(n, d)² d).
    """

    reads_row_order: ClassVar[bool] = True

    alpha: Positive = 1.0
    """The weight of the term that keeps the soft labels near the true ones."""
    beta: Weight = 1.0
    """The weight of the term that gives similar labels similar soft labels."""
    gamma: Positive | None = None
    """The strength of the l2,1 penalty. None means a tenth of the least value that makes the first weights 0."""
    n_neighbors: Count | None = None
    """The number of neighbours in the graphs of rows and of labels.

    None means one fewer than the number of classes or labels that vary, and at least 1.
    """
    tolerance: Weight = 1e-6  # most of the objective does not depend on W

    def iterates(self, train: Training) -> Iterator[Iterate]:
        X, Y = design(train, True), 2 * targets(train) - 1
        k = self.n_neighbors or max(1, Y.shape[1] - 1)
        L = laplacian(row_graph(train, k))
        # In the eigenvectors of Ly the Sylvester equation for F falls apart by column, and W's row norms are the same.
        roughness, basis = np.linalg.eigh(self.beta * dense(laplacian(point_graph(Y.T, k))))
        Y, shifts = Y @ basis, self.alpha + roughness
        system, diagonal = partial(_sylvester, L, shifts), L.diagonal()[:, None] + 1 + shifts
        ridge, F = Ridge(X, np.ones(X.n_rows)), conjugate_gradient(system, self.alpha * Y, np.zeros_like(Y), diagonal)
        penalty = RowPenalty(self.gamma or default_penalty(2 * ridge.pull(F)), X.width, Y.shape[1])
        while True:
            fitted = X.times(penalty.refit(ridge, F))
            fit = squared(fitted - centred(F)) + self.alpha * squared(F - Y)
            yield Iterate(penalty.W, np.vdot(F, L @ F + F * roughness) + fit + penalty.value)
            F = conjugate_gradient(system, fitted + self.alpha * Y, F, diagonal)


@selector("csfs", cite="chang2014csfs", fidelity="verified")
class CSFS(SparseRegression):
    """Convex semi-supervised selection: `ls_l21` in which an unlabelled row may take any labels from 0 to 1.

    It minimises the sum over rows of s_i |x_i W + b - F_i|² + gamma |W|21. On a labelled row F = Y and s = 1; on the
    others F is free in [0, 1] and s = `unlabelled_weight`, which is 1 in the authors' code. With no unlabelled rows
    it has the minimum of `ls_l21`, whose default `gamma` it takes. An iteration costs O(ndq + min(n, d)² d).
    """

    gamma: Positive | None = None
    """The strength of the l2,1 penalty. None means the default of `ls_l21` on the labelled rows."""
    unlabelled_weight: Share = 1.0
    """How much an unlabelled row counts in the loss, where a labelled row counts 1."""

    def reward(self, X: Design) -> Operator:
        """F -> KF, where the objective has the further term -tr(F'KF)."""
        return np.zeros_like

    def iterates(self, train: Training) -> Iterator[Iterate]:
        X, Y, n = design(train, True), targets(train), train.n_rows
        penalty = RowPenalty(self.gamma or default_penalty(2 * X.back(centred(Y))), X.width, Y.shape[1])
        if train.unlabelled is not None:
            parts = [encode(train, train.matrix), encode(train, train.unlabelled)]
            stay_sparse = any(map(sparse.issparse, parts))
            stacked = sparse.vstack([*map(sparse.csr_array, parts)]) if stay_sparse else np.vstack(parts)
            X = Design.of(stacked, centre=True).settled()
        F = np.vstack([Y, np.tile(Y.mean(axis=0), (X.n_rows - n, 1))])
        ridge = Ridge(X, np.where(np.arange(X.n_rows) < n, 1.0, self.unlabelled_weight))
        reward = self.reward(X) if X.n_rows > n else np.zeros_like
        while True:
            W = penalty.refit(ridge, F)
            residuals, KF = ridge.residuals(W, F), reward(F)
            yield Iterate(W, ridge.weights @ row_squares(residuals) - np.vdot(F, KF) + penalty.value)
            # -tr(F'KF) is concave, so a step that lowers its tangent lowers it too.
            F[n:] = np.clip(F[n:] + residuals[n:] + KF[n:] / self.unlabelled_weight, 0, 1)


@selector("fssrdm", cite="zhou2022", fidelity="adapted")
class FSSRDM(CSFS):
    """Semi-supervised: `csfs` with a reward for soft labels that depend on the features, measured by HSIC.

    It adds -beta tr(F'KF). The survey gives no formula: we chose linear kernels, so K is the centred XX', divided by
    its largest eigenvalue so that the problem in F is convex while `beta` <= `unlabelled_weight`. With no unlabelled
    rows F is fixed and this is `csfs`, whose cost it has.
    """

    beta: Weight = 0.1
    """The weight of the reward for soft labels that depend on the features."""

    def reward(self, X: Design) -> Operator:
        def kernel(F: Floats) -> Floats:
            return X.times(X.back(F.reshape(X.n_rows, -1)))

        start = self.generator().normal(size=X.n_rows)
        largest = eigsh(LinearOperator((X.n_rows, X.n_rows), kernel, dtype=float), 1, v0=start, tol=1e-9)[0][0]
        return lambda F: self.beta / largest * kernel(F)
