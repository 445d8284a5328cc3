"""Regression onto a nonnegative factor that the features and the labels share."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats
from fsbench.data.training import Training
from fsbench.parameters import Count, Weight
from fsbench.selectors.base import selector
from fsbench.selectors.sparse_linear.design import Design, encode
from fsbench.selectors.sparse_linear.engine import Iterate, Positive, SparseRegression, squared, targets
from fsbench.selectors.sparse_linear.ridge import soft_norms


def _updated(factor: Floats, gain: Floats, cost: Floats) -> Floats:
    """Lee and Seung's multiplicative step, for the gradient cost - gain. The floor keeps out slow subnormal numbers."""
    return np.maximum(factor * gain / np.maximum(cost, 1e-100), 1e-50)


@selector("scmfs", cite="hu2020scmfs", fidelity="published")
class SCMFS(SparseRegression):
    """Shared common mode: regresses onto a nonnegative factor V that rebuilds both the features and the labels.

    It lowers |XW - V|² + alpha |X - VQ|² + beta |Y - VB|² + gamma |W|21, where |W|21 is the sum of the norms of W's
    rows. It uses multiplicative updates from a random start, and every factor is nonnegative. V has `n_components`
    columns, by default one for each label. A feature with negative values is shifted to start at 0.

    The updates follow a third party's code, whose `beta` and `gamma` of 0.1 do no better than chance on the data sets
    scene and enron. We chose 10 for both by trying planted data and six of Mulan's data sets. An iteration costs
    O(n d r + (n + d) r²) for r components.
    """

    alpha: Weight = 0.1
    """The weight of the error with which the shared factor rebuilds the features."""
    beta: Weight = 10.0
    """The weight of the error with which the shared factor rebuilds the labels."""
    gamma: Positive = 10.0
    """The strength of the l2,1 penalty, which shrinks whole rows of W."""
    n_components: Count | None = None
    """The number of columns of the shared factor. None means one for each class or label that varies."""
    iterations: Count = 1000
    tolerance: Weight = 1e-3

    def iterates(self, train: Training) -> Iterator[Iterate]:
        rows, Y = encode(train, train.matrix), targets(train)
        least = rows.min(axis=0).toarray() if sparse.issparse(rows) else rows.min(axis=0)
        X = Design(rows, np.minimum(least, 0)).settled()
        alpha, beta, rank, rng = self.alpha, self.beta, self.n_components or Y.shape[1], self.generator()
        # Q and B are held transposed, so that every factor has a column for each component.
        start: list[Floats] = [rng.random((size, rank)) for size in (X.width, X.n_rows, X.width, Y.shape[1])]
        W, V, Q, B = start
        XW, XV = X.times(W), X.back(V)
        while True:
            W = _updated(W, XV, X.back(XW) + self.gamma * W / (2 * soft_norms(W)[:, None]))
            XW = X.times(W)
            V = _updated(V, XW + alpha * X.times(Q) + beta * Y @ B, V + V @ (alpha * Q.T @ Q + beta * B.T @ B))
            XV, VV = X.back(V), V.T @ V
            Q, B = _updated(Q, XV, Q @ VV), _updated(B, Y.T @ V, B @ VV)
            rebuilt = alpha * (X.squares.sum() + np.vdot(Q, Q @ VV - 2 * XV)) + beta * squared(Y - V @ B.T)
            yield Iterate(W, float(squared(XW - V) + rebuilt + self.gamma * soft_norms(W).sum()))
