"""Regressions whose loss gives less weight to the rows that fit worst."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from fsbench.data.tasks import NUMERIC, SUPERVISED, Tasks
from fsbench.data.training import Training
from fsbench.parameters import Count, Weight
from fsbench.selectors.base import selector
from fsbench.selectors.sparse_linear.design import design, row_squares
from fsbench.selectors.sparse_linear.engine import (
    Iterate,
    Positive,
    SparseRegression,
    centred,
    default_penalty,
    squared,
    targets,
)
from fsbench.selectors.sparse_linear.graphs import column_graph, laplacian
from fsbench.selectors.sparse_linear.ridge import Ridge, RowPenalty, soft_norms


@selector("rfs", cite="nie2010rfs", fidelity="verified")
class RFS(SparseRegression):
    """Robust feature selection: ranks features by their weights in a regression with an l2,1 loss and penalty.

    The weights W minimise |XW + b - Y|21 + gamma |W|21, where Y is -1/+1, and a feature scores the norm of its row of
    W. |.|21 is the sum of the norms of a matrix's rows, so a training row counts by its error and not by its squared
    error.

    `gamma` defaults as in `ls_l21`, since a fixed value grows too weak as rows are added. `gamma: 1` with
    `intercept: false` is scikit-feature's default. An iteration costs O(n d (min(n, d) + q)).

    With a numeric target, Y is that target, standardised, and the loss is the sum of absolute errors.
    """

    tasks: ClassVar[Tasks] = SUPERVISED

    gamma: Positive | None = None
    """The strength of the l2,1 penalty. None means a tenth of the least value that makes every weight 0."""
    intercept: bool = True
    """Whether the regression has an intercept, which is not penalised."""

    def iterates(self, train: Training) -> Iterator[Iterate]:
        X, Y = design(train, self.intercept), targets(train) if train.task in NUMERIC else 2 * targets(train) - 1
        ridge = Ridge(X, np.full(X.n_rows, 0.5), self.intercept)
        errors = soft_norms(ridge.residuals(np.zeros((X.width, Y.shape[1])), Y))
        penalty = RowPenalty(self.gamma or default_penalty(ridge.weighted(1 / errors).pull(Y)), X.width, Y.shape[1])
        while True:
            W = penalty.refit(ridge, Y)
            errors = soft_norms(ridge.residuals(W, Y))
            yield Iterate(W, float(errors.sum() + penalty.value))
            ridge = ridge.weighted(0.5 / errors)


@selector("cmls", cite="zhou2022", fidelity="adapted")
class CMLS(SparseRegression):
    """Correntropy regression in which similar features get similar weights.

    It minimises the sum over rows of 2 sigma² (1 - exp(-|x_i W + b - y_i|² / 2 sigma²)) + alpha tr(W' Lf W) +
    gamma |W|21. The survey gives no formula, so this is our reading: Lf is the Laplacian of a symmetrised 0/1 graph of
    each centred column's nearest ones, sigma² is by default the labels' total variance, and `gamma` defaults as in
    `ls_l21`. The loss is not convex, so the minimum is a local one. The graph costs O(nd²), as does an iteration when
    d <= n; otherwise that takes conjugate-gradient steps of O(ndq).

    With a numeric target, Y is that target, standardised.
    """

    tasks: ClassVar[Tasks] = SUPERVISED

    alpha: Weight = 0.1
    """The weight of the term that gives similar features similar weights."""
    gamma: Positive | None = None
    """The strength of the l2,1 penalty. None means the default of `ls_l21`."""
    sigma: Positive | None = None
    """The width of the correntropy kernel. Rows whose error is much larger than this count for little.

    None means the square root of the targets' total variance.
    """
    n_neighbors: Count = 5
    """The number of nearest features that each feature is joined to in the graph."""

    def iterates(self, train: Training) -> Iterator[Iterate]:
        X, Y = design(train, True), centred(targets(train))
        spread = 2 * (self.sigma**2 if self.sigma else squared(Y) / X.n_rows)
        smoothness = self.alpha * laplacian(column_graph(X, self.n_neighbors))
        ridge = Ridge(X, np.ones(X.n_rows), coupling=smoothness)
        penalty = RowPenalty(self.gamma or default_penalty(2 * X.back(Y)), X.width, Y.shape[1])
        while True:
            W = penalty.refit(ridge, Y)
            errors = row_squares(ridge.residuals(W, Y)) / spread
            yield Iterate(W, -spread * np.expm1(-errors).sum() + np.vdot(W, smoothness @ W) + penalty.value)
            ridge = ridge.weighted(np.exp(-np.minimum(errors, 600)))  # a narrow kernel must not zero every weight
