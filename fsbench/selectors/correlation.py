"""Weka's correlation ranker."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.preparation import filled
from fsbench.data.tasks import NUMERIC, ONE_TARGET, Tasks
from fsbench.data.training import Training, dense, take_columns
from fsbench.kernels.scatter import centred_products
from fsbench.selectors.base import Scorer, selector
from fsbench.selectors.targets import target_correlations


def _mean_correlation(X: Floats, train: Training) -> Floats:
    """Every sum runs in Weka's order, so that ties round as they do there."""
    sizes, width = train.class_sizes, X.shape[1]
    squares, products, own = np.zeros(width), np.zeros((len(sizes), width)), np.zeros(len(sizes))
    centred_products(np.ascontiguousarray(X), train.y, sizes / train.n_rows, squares, products, own)
    scale = np.sqrt(squares * own[:, None])
    correlations = np.divide(np.abs(products), scale, out=np.ones_like(scale), where=scale > 0)
    return sum(sizes[:, None] * correlations, np.zeros(width)) / train.n_rows


def _blocks(X: Matrix, columns: Ints) -> Iterator[tuple[slice, Floats]]:
    """Some columns, dense, a few megabytes at a time."""
    X, step = X.tocsc() if sparse.issparse(X) else X, max(32, 2**18 // X.shape[0])
    for start in range(0, len(columns), step):
        block = slice(start, start + step)
        yield block, dense(take_columns(X, columns[block]))


@selector("correlation", cite="hall1999", fidelity="verified")
class Correlation(Scorer):
    """The absolute Pearson correlation with each class's indicator, averaged with class frequencies as weights.

    A nominal feature averages the scores of its values' indicators, weighted by frequency. It costs O(n d classes).
    With a numeric target the score is the absolute correlation with the target itself.
    """

    tasks: ClassVar[Tasks] = ONE_TARGET

    def score_columns(self, train: Training) -> Floats:
        if train.task in NUMERIC:
            return target_correlations(train)
        X, scores = filled(train), np.zeros(train.width)
        numeric = np.flatnonzero(train.levels == 0)
        whole = len(numeric) == train.width and not sparse.issparse(X)
        for block, values in [(slice(None), X)] if whole else _blocks(X, numeric):
            scores[numeric[block]] = _mean_correlation(values, train)
        source = np.repeat(np.arange(train.width), train.levels)
        codes = np.arange(len(source)) - np.searchsorted(source, source)
        for block, values in _blocks(X, source):
            indicators = (values == codes[block]).astype(float)
            np.add.at(scores, source[block], indicators.sum(axis=0) * _mean_correlation(indicators, train))
        scores[train.levels > 0] /= train.n_rows
        return np.where(train.constant, 0.0, scores)
