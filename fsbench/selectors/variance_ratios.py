"""Scores that compare a feature's spread among similar rows with its spread overall."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms

from fsbench.arrays import Floats, Ints
from fsbench.classifiers.neighbours import neighbours
from fsbench.data.preparation import one_hot
from fsbench.data.tasks import ANY_TASK, NUMERIC, SUPERVISED, Tasks
from fsbench.data.training import Training, dense
from fsbench.parameters import Count, Real
from fsbench.selectors.base import Scorer, selector
from fsbench.selectors.scatter import class_scatter, encoded, pair_scatter, weighted_scatter
from fsbench.selectors.targets import regression_f


@selector("anova_f", cite="fisher1925", fidelity="verified", aliases=("fisher_score", "mf_statistic"))
class AnovaF(Scorer):
    """The F statistic: scatter between the classes' means over scatter within classes. It ranks as the Fisher score.

    F = (N - k) / (k - 1) * sum_c n_c (mean_c - mean)^2 / sum_c sum_{i in c} (x_i - mean_c)^2, for N rows in k classes.
    The Fisher score lacks only the first factor, so `fisher_score` is another name for this, and its scores are F. With
    labels it is Kong's multi-label F-statistic (`mf_statistic`): a row counts once in each of its labels. A constant
    feature scores 0, and one that is constant within each class infinity. It costs O(N d).

    With a numeric target it is the F-test of regression, (N - 2) r^2 / (1 - r^2) for the Pearson correlation r, as in
    scikit-learn's `f_regression`. A nominal feature then gets the F of the target's means among the feature's values.

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> selector = fsbench.make_selector("anova_f", n_features=10).fit(data.X, data.y)
    >>> selector.transform(data.X).shape
    (208, 10)
    """

    tasks: ClassVar[Tasks] = SUPERVISED

    def score_columns(self, train: Training) -> Floats:
        if train.task in NUMERIC:
            return regression_f(train)
        sizes, within, between = class_scatter(train)
        if (classes := np.count_nonzero(sizes)) < 2:
            return np.zeros(train.width)
        freedom = max(int(sizes.sum() - classes), 1) / (classes - 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(between > 0, freedom * between / within.sum(axis=0), 0.0)


def _nearest(train: Training, k: int) -> tuple[Ints, Floats]:
    """Each row's k nearest others and their squared distances. Sparse or wide rows are compared by inner products."""
    X, n, k = encoded(train), train.n_rows, min(k, train.n_rows - 1)
    if not sparse.issparse(X) and train.width <= 200:
        return neighbours(train, None, k)
    if not sparse.issparse(X):
        X = X - X[0]  # keeps the digits of features far from 0, and keeps whole numbers whole
    if X.shape[1] > train.width:
        X = X @ sparse.diags_array(np.where(np.isnan(one_hot(train).value), 1, 0.5**0.5))  # values differ by 1
    norms, found, far = row_norms(X, squared=True), np.empty((n, k), np.int64), np.empty((n, k))
    for rows in gen_batches(n, max(1, 2**22 // n)):
        gaps = dense(X[rows] @ X.T)
        gaps *= -2
        gaps += norms
        np.fill_diagonal(gaps[:, rows], np.inf)
        each = np.arange(len(gaps))
        for place in range(k):  # of equally near rows argmin takes the first, as `neighbours` does
            found[rows, place] = best = gaps.argmin(axis=1)
            far[rows, place], gaps[each, best] = gaps[each, best] + norms[rows], np.inf
    return found, np.maximum(far, 0)


@selector("laplacian_score", cite="he2005", fidelity="verified")
class LaplacianScore(Scorer):
    """How little a feature changes between neighbouring rows, relative to its variance. It uses no targets.

    Two rows are linked if either is among the other's `n_neighbors` nearest, and the link has the weight
    w = exp(-distance^2 / `heat`). By default `heat` is the mean squared length of the links, which suits any scale.

    The score is a ratio, negated so that higher is better. Its numerator is the sum over links of w (x_i - x_j)^2. Its
    denominator is the feature's sum of squares around its mean, with each row weighted by its links. The score lies
    between -2 and 0, and a constant feature gets -2. It costs O(n^2 d).
    """

    tasks: ClassVar[Tasks] = ANY_TASK
    supervised: ClassVar[bool] = False
    reads_row_order: ClassVar[bool] = True

    n_neighbors: Count = 5
    """The number of nearest rows that each row is linked to."""
    heat: Annotated[Real, Field(gt=0)] | None = None
    """The width of the heat kernel that weights the links. None means the links' mean squared length."""

    def score_columns(self, train: Training) -> Floats:
        n, worst = train.n_rows, np.full(train.width, 2.0)
        if train.constant.all():
            return -worst
        found, far = _nearest(train, self.n_neighbors)
        own = np.arange(n)[:, None]
        links, first = np.unique(np.minimum(own, found) * n + np.maximum(own, found), return_index=True)
        pairs, lengths = np.column_stack(np.divmod(links, n)), far.ravel()[first]
        # A common factor cancels, and this one keeps a small `heat` from rounding every weight to 0.
        weights = np.exp((lengths.min() - lengths) / (self.heat or lengths.mean() or 1))
        spread = weighted_scatter(train, np.bincount(pairs.ravel(), weights.repeat(2), n).astype(float))
        return -np.divide(pair_scatter(train, pairs, weights), spread, out=worst, where=spread > 0)
