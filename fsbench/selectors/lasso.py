"""The lasso, solved on a small working set of columns at a time."""

from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy import sparse
from scipy.linalg import lapack

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.tasks import SUPERVISED, Tasks
from fsbench.data.training import Training, take_columns
from fsbench.kernels.lasso import descend
from fsbench.kernels.scatter import column_products, csr_arrays
from fsbench.parameters import Count, Real, Share
from fsbench.selectors.base import Selection, Selector, cut_short, selector
from fsbench.selectors.scatter import column_moments, encoded, per_feature
from fsbench.selectors.targets import varied_targets

_SWEEPS = 30
"""About as many sweeps as a Newton step costs."""


class _Standardised:
    """Products of a matrix's standardised columns. They are never formed all at once, so sparse data stays sparse."""

    def __init__(self, X: Matrix, problems: int) -> None:
        self.n, width = X.shape
        self.X, (self.mean, squares) = X, column_moments(X)
        # Sums of squares of a sparse column leave rounding where it is constant.
        varies = squares > (1e-13 * self.n * self.mean**2 if sparse.issparse(X) else 0)
        self.factor = np.sqrt(np.divide(self.n, squares, out=np.zeros(width), where=varies))
        if not sparse.issparse(X) and np.abs(self.mean * self.factor).max() > 1e3:  # products would lose their digits
            self.X = X - self.mean
            self.mean = self.X.mean(axis=0)
        # All the correlations at once pay only when enough problems share them.
        self.whole = self._correlations(np.arange(width)) if width <= min(64 * problems, 2048, 2 * self.n) else None

    def _correlations(self, columns: Ints) -> Floats:
        mean, factor = self.mean[columns], self.factor[columns]
        if sparse.issparse(self.X):
            products, places = np.outer(-self.n * mean, mean), np.full(len(self.mean), -1)
            places[columns] = np.arange(len(columns))
            column_products(*csr_arrays(self.X), places, products)
        else:
            part = take_columns(self.X, columns)
            part -= mean
            products = part.T @ part
        products *= factor / self.n
        products *= factor[:, None]
        return products

    def correlations(self, columns: Ints) -> Floats:
        return self._correlations(columns) if self.whole is None else self.whole[np.ix_(columns, columns)]

    def covariances(self, targets: Floats) -> Floats:
        """Return the covariance of each column with one target, or with each row of a matrix of targets."""
        return (targets - targets.mean(axis=-1, keepdims=True)) @ self.X * (self.factor / self.n)

    def explained(self, weights: Floats) -> Floats:
        """The covariance of the fitted values with each column."""
        used = np.flatnonzero(weights)
        if self.whole is not None:
            return weights[used] @ self.whole[used]
        if sparse.issparse(self.X):
            return self.covariances(self.X @ (weights * self.factor))
        return self.covariances(take_columns(self.X, used) @ (weights * self.factor)[used])


def _leap(gram: Floats, slopes: Floats, weights: Floats, alpha: float) -> None:
    """Take a Newton step on the non-zero weights, where coordinate descent would be slow.

    A weight that would change its sign stops at 0.
    """
    used = np.flatnonzero(weights)
    rows, now = gram[used], weights[used]
    inner, signs = rows[:, used], np.sign(now)
    inner[np.diag_indices_from(inner)] += 1e-6  # copies of a column make it singular
    pull = slopes[used] - alpha * signs
    newton, failed = lapack.dposv(inner, pull)[1:]
    for length in () if failed else 0.25 ** np.arange(8):
        step = signs * np.maximum(signs * (now + length * newton), 0) - now
        if step @ (pull - inner @ step / 2) > 0:  # the objective falls
            weights[used] += step
            slopes -= step @ rows
            return


def _solve(Z: _Standardised, start: Floats, alpha: float, sweeps: int) -> tuple[Floats, Floats, bool]:
    """Return the weights, each column's covariance with the residual, and whether `sweeps` were enough.

    Each round solves the problem on the columns with non-zero weights and those that are closest to getting one. The
    nearer the solution is to the optimum, the more exactly a round solves. `start` holds the columns' covariances with
    the target.
    """
    weights, slopes, tolerance = np.zeros(len(start)), start, 1e-6 * alpha
    while True:
        used, excess = weights != 0, np.abs(slopes) - alpha
        error = np.where(used, np.abs(slopes - alpha * np.sign(weights)), excess).max()
        if error <= 10 * tolerance or sweeps <= 0:
            return weights, slopes, error <= 10 * tolerance
        count = min(max(64, 2 * used.sum()), np.count_nonzero(used | (excess > -0.2 * alpha)))
        columns = np.sort(np.argpartition(np.where(used, -np.inf, -excess), count - 1)[:count])
        working = Z.correlations(columns), slopes[columns], (part := weights[columns])
        while sweeps > 0:
            sweeps -= (done := descend(*working, alpha, error / 300, min(sweeps, _SWEEPS)))
            if done < _SWEEPS:
                break
            _leap(*working, alpha)
        weights[columns] = part
        slopes = start - Z.explained(weights)


@selector("lasso", cite="tibshirani1996", fidelity="verified")
class Lasso(Selector):
    """Ranks features by the size of their weights in a lasso regression on standardised features.

    The weights w minimise |y - Xw|^2 / 2n + alpha |w|_1. Here y is the 0/1 indicator of each class or label in turn,
    and a feature's absolute weights are added up. Two classes need only one regression. Without an `alpha`, each
    regression takes `alpha_ratio` times the least penalty that would make all its weights 0. In regression y is the
    target, standardised, so that neither `alpha` nor the scores depend on its units.

    Features with no weight come next, ordered by how near they are to having one. They score |covariance with the
    residual| / alpha - 1, which lies between -1 and 0, so a `threshold` just above 0 keeps the lasso's own choice. A
    nominal feature gets the score of its best value. Copies of a feature may share its weight in any proportion.

    With s non-zero weights, each target costs a few rounds of O(n d + n s^2) and at most `iterations` sweeps of O(s^2),
    in O(s^2) memory.

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> selector = fsbench.make_selector("lasso", n_features=10).fit(data.X, data.y)
    >>> selector.transform(data.X).shape
    (208, 10)
    """

    tasks: ClassVar[Tasks] = SUPERVISED
    scores_all: ClassVar[bool] = True

    alpha: Annotated[Real, Field(gt=0)] | None = None
    """The strength of the l1 penalty. None sets it from `alpha_ratio`, separately for each class or label."""
    alpha_ratio: Share = 0.1
    """If `alpha` is None, the penalty is this share of the least penalty that makes every weight 0."""
    iterations: Count = 10_000
    """The greatest number of sweeps of coordinate descent for each class or label."""

    def pick(self, train: Training, size: int) -> Selection:
        targets = varied_targets(train)
        if train.task == "single" and targets.shape[1] == 2:
            targets = targets[:, 1:]
        Z, details = _Standardised(encoded(train), targets.shape[1]), {}
        total, nearness = np.zeros((2, len(Z.mean)))
        for start in Z.covariances(np.ascontiguousarray(targets.T)):
            if (largest := np.abs(start).max()) < 1e-12:  # no feature is correlated with it, but for rounding
                continue
            alpha = float(self.alpha or self.alpha_ratio * largest)
            weights, slopes, converged = _solve(Z, start, alpha, self.iterations)
            total, nearness = total + np.abs(weights), np.maximum(nearness, np.abs(slopes) / alpha)
            if not converged:
                details = cut_short("the lasso did not converge. Raise `iterations`.")
        scores = np.where(total > 0, total, np.minimum(nearness - 1, 0))
        return replace(self.rank(per_feature(train, scores, np.maximum), train), details=details)
