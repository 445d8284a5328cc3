"""Regressions with a squared loss and exact zeros. |W|21 is the sum of the norms of W's rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fsbench.arrays import Floats, Matrix
from fsbench.data.tasks import ANY_TASK, SUPERVISED, Tasks
from fsbench.data.training import Training
from fsbench.errors import InputError
from fsbench.parameters import Count, Weight
from fsbench.selectors.base import selector
from fsbench.selectors.sparse_linear.design import Design, Operator, design, encode, row_norms, row_squares, scale_rows
from fsbench.selectors.sparse_linear.engine import (
    Iterate,
    Positive,
    SparseRegression,
    centred,
    default_penalty,
    squared,
    targets,
)
from fsbench.selectors.sparse_linear.graphs import label_cosines, laplacian, point_graph, row_graph, spectral_embedding
from fsbench.selectors.sparse_linear.proximal import GroupLasso, Lasso


@selector("ls_l21", cite="liu2009l21", fidelity="verified")
class LeastSquaresL21(SparseRegression):
    """Ranks features by the norms of their weights in a least-squares regression with an l2,1 penalty.

    The weights W, with a row for each feature, minimise |XW + b - Y|² + gamma |W|21. Here |W|21 is the sum of the norms
    of W's rows, and Y holds the labels or class indicators as 0/1. By default `gamma` is a tenth of the least value
    that makes W zero.

    A feature whose row is 0 scores from -1 to 0, by how near its gradient is to moving the row away from 0. As in every
    sparse regression, the scores depend on the features' scales. A round costs O(n d q + n s² + s² q) for s features in
    the solver's working set.

    With a numeric target, Y is that target, standardised, and the method is a lasso on the features as they are.
    """

    tasks: ClassVar[Tasks] = SUPERVISED

    gamma: Positive | None = None
    """The strength of the l2,1 penalty. None means a tenth of the least value that makes every weight 0."""

    def responses(self, train: Training) -> Floats:
        Y = targets(train)
        # Once centred, two classes' indicators are opposites, and one longer column has the same norms.
        return np.sqrt(2) * Y[:, :1] if train.task == "single" and Y.shape[1] == 2 else Y

    def iterates(self, train: Training) -> Iterator[Iterate]:
        X, Y = Design.of(encode(train, train.matrix), centre=True), centred(self.responses(train))
        B = X.back(Y)
        halved = GroupLasso(X=X, B=B, constant=squared(Y) / 2, l21=(self.gamma or default_penalty(2 * B)) / 2)
        return (iterate._replace(objective=2 * iterate.objective) for iterate in halved.iterates())


@selector("umlfs", cite="zhou2022", fidelity="adapted")
class UMLFS(LeastSquaresL21):
    """Unsupervised: `ls_l21` onto the smoothest eigenvectors of the rows' nearest-neighbour graph, not the labels.

    The survey names only manifold learning and the l2,1 norm. We chose a symmetrised 0/1 graph and the
    `n_components` solutions of Lv = lambda Dv that follow the constant one. The graph costs O(n²d).
    """

    tasks: ClassVar[Tasks] = ANY_TASK
    reads_row_order: ClassVar[bool] = True
    supervised: ClassVar[bool] = False

    n_neighbors: Count = 10
    """The number of nearest rows that each row is joined to in the graph."""
    n_components: Count = 5
    """The number of the graph's eigenvectors that stand in for the targets."""

    def responses(self, train: Training) -> Floats:
        return spectral_embedding(row_graph(train, self.n_neighbors), self.n_components, self.generator())


@dataclass(frozen=True, kw_only=True)
class _SmoothOutputs(Lasso):
    over_labels: Floats
    over_rows: Matrix

    def hessian(self) -> Operator:
        fit, smoothness = super().hessian(), self.X.normal(self.tabulate, self.over_rows)
        return lambda W: fit(W + W @ self.over_labels) + smoothness(W)


@selector("clml", cite="li2022clml", fidelity="verified")
class CLML(SparseRegression):
    """Common and label-specific features: least squares whose outputs are smooth over labels and over rows.

    With the outputs P = XW, it minimises
    |P - Y|² / 2 + alpha tr(P Ly P') / 2 + lambda1 tr(P'LP) / 2 + beta |W|1 + lambda2 |W|21.
    Ly is the Laplacian of the labels' cosines, and L is that of the rows' nearest-neighbour graph.
    Features whose row of W is 0 score as in `ls_l21`.

    As in the authors' code, rows are scaled to length 1 and there is no intercept. Unlike that code, we symmetrise the
    graph and run the fit to convergence, so the two are compared at lambda1 = 0. The authors' `lambda2` of 1/32 selects
    poorly at convergence, so ours is a tenth of the largest row norm of X'(Y - mean). The other defaults are the
    authors'.

    The graph costs O(n² d), and a step O(s² q + s q²) for s features in the solver's working set.
    """

    reads_row_order: ClassVar[bool] = True

    alpha: Weight = 2**-6
    """The weight of the term that gives similar labels similar outputs."""
    beta: Weight = 2**-7
    """The strength of the l1 penalty, which selects features for each label separately."""
    lambda1: Weight = 2**-7
    """The weight of the term that gives neighbouring rows similar outputs."""
    lambda2: Positive | None = None
    """The strength of the l2,1 penalty, which selects the features that labels have in common.

    None means a tenth of the largest row norm of X'(Y - mean).
    """
    n_neighbors: Count = 10
    """The number of nearest rows that each row is joined to in the graph."""

    def iterates(self, train: Training) -> Iterator[Iterate]:
        rows, Y = encode(train, train.matrix), targets(train)
        lengths = row_norms(rows)
        X = Design.of(scale_rows(rows, 1 / np.where(lengths > 0, lengths, 1)), centre=False)
        return _SmoothOutputs(
            X=X,
            B=X.back(Y),
            constant=squared(Y) / 2,
            l1=self.beta,
            l21=self.lambda2 or default_penalty(X.back(centred(Y))),
            over_labels=self.alpha * laplacian(label_cosines(Y)),
            over_rows=self.lambda1 * laplacian(point_graph(X.matrix, self.n_neighbors)),
        ).iterates()


@dataclass(frozen=True, kw_only=True)
class _Discriminant(Lasso):
    """For a centred label y, the between-class scatter is X'y y'X / y'y, and the within-class one X'X less that."""

    total: float
    between: Floats
    over_labels: Floats

    def hessian(self) -> Operator:
        fit = super().hessian()
        return lambda W: (
            self.total * fit(W) - self.B * (self.between * np.einsum("fl,fl->l", self.B, W)) + W @ self.over_labels
        )

    def curvatures(self) -> Floats:
        return self.total * self.X.squares + self.over_labels.trace()


@selector("jfsc", cite="huang2018jfsc", fidelity="adapted")
class JFSC(SparseRegression):
    """Label-specific features: a lasso for each label, tied by label correlation and with a Fisher discriminant term.

    It minimises
    |XW + b - Y|² / 2 + alpha tr(W R W') / 2 + beta sum over labels of w'(Sw - separation Sb)w / 2 + gamma |W|1.
    R is 1 - the labels' cosines, and Sw and Sb are a label's scatter within and between its two classes. Features
    whose row of W is 0 score as in `ls_l21`.

    R is indefinite, which can leave the problem without a minimum, so we raise its diagonal until it is positive
    semidefinite. The intercept and the defaults are ours too: `gamma` is a twentieth of the least value that makes W
    zero. A step costs O(s² q + s q²) for s features in the solver's working set.
    """

    alpha: Weight = 0.1
    """The weight of the term that keeps dissimilar labels from having similar weights."""
    beta: Weight = 0.1
    """The weight of the Fisher discriminant term. Its product with `separation` must be below 1."""
    separation: Weight = 1.0
    """The weight of the scatter between classes, relative to that within them, in the discriminant term."""
    gamma: Positive | None = None
    """The strength of the l1 penalty. None means a twentieth of the least value that makes every weight 0."""

    def check(self) -> None:
        super().check()
        if self.beta * self.separation >= 1:
            raise InputError("the objective may have no minimum unless beta × separation < 1. Lower either.", "beta")

    def iterates(self, train: Training) -> Iterator[Iterate]:
        X, Y, R = design(train, True), centred(targets(train)), 1 - label_cosines(targets(train))
        B = X.back(Y)
        return _Discriminant(
            X=X,
            B=B,
            constant=squared(Y) / 2,
            l1=self.gamma or 0.05 * float(np.abs(B).max()) or 1.0,
            total=1 + self.beta,
            between=self.beta * (1 + self.separation) / row_squares(Y.T),
            over_labels=self.alpha * (R - np.linalg.eigvalsh(R)[0] * np.eye(len(R))),
        ).iterates()
