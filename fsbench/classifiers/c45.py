"""Quinlan's decision tree."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy import sparse, special

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.base import Classifier, classifier
from fsbench.data.prediction import Prediction
from fsbench.data.training import Training, dense
from fsbench.kernels import tree
from fsbench.parameters import Count


@dataclass(frozen=True)
class Tree:
    """A fitted decision tree. `kernels/tree.py` describes the layout of its arrays."""

    links: Ints
    thresholds: Floats
    counts: Floats

    def __call__(self, X: Matrix) -> Prediction:
        labels, scores = np.empty(X.shape[0], np.int64), np.zeros((X.shape[0], self.counts.shape[1]))
        links = self.links
        if sparse.issparse(X):  # only the features that the tree tests are made dense
            links, tests = links.copy(), links[:, tree.FEATURE] >= 0
            tested, links[tests, tree.FEATURE] = np.unique(links[tests, tree.FEATURE], return_inverse=True)
            X = dense(X[:, tested])
        tree.classify(X, links, self.thresholds, self.counts, labels, scores)
        return Prediction(labels, scores)


def _columns(train: Training) -> tuple[tree.Columns, Ints]:
    """Return the features and the order of each one's values. If most values are 0, the zeros are left out."""
    X, (n, d) = train.matrix, train.matrix.shape
    if not sparse.issparse(X) and np.count_nonzero(X[:: 1 + n // 64]) > X[:: 1 + n // 64].size / 3:
        starts, everyone = np.arange(d + 1) * n, np.arange(n, dtype=np.uint32)
        columns = tree.Columns(train.columns.ravel(), starts, everyone, np.zeros(d + 1, np.int64))
        return columns, train.sorted_rows.ravel().astype(np.uint32)
    X = sparse.csc_array(X)
    starts = X.indptr.astype(np.int64)
    own_start = starts[:-1].repeat(np.diff(starts))
    ascending = np.lexsort((X.data, own_start)) - own_start
    return tree.Columns(X.data, starts, X.indices.astype(np.uint32), starts), ascending.astype(np.uint32)


@classifier("c45", cite="quinlan1993", fidelity="verified")
class C45(Classifier):
    """C4.5 with gain-ratio splits and pessimistic pruning, equal to Weka's J48.

    A row with a missing value goes down every branch, weighted. Of equally good features the earlier one wins. Each
    level of the tree costs O(n d), or O(stored values) if the data is sparse.

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> tree = fsbench.make_classifier("c45").fit(data.X, data.y)
    >>> tree.predict_proba(data.X).shape
    (208, 2)
    """

    confidence: Annotated[float, Field(gt=0, le=0.5)] = 0.25
    """The confidence factor of the error estimate that pruning uses. A smaller value prunes more."""
    min_samples_leaf: Count = 2
    """A split is allowed only if at least two of its branches get this many rows."""

    def learn(self, train: Training) -> Tree:
        n = train.n_rows
        rows, weights = np.arange(n), np.ones(n)
        # Features with very many values are left out of the average gain that a split must reach.
        averaged = train.levels < 0.3 * n
        averaged = (averaged | ~averaged.any()).astype(np.int64)
        columns, ascending = _columns(train)
        whole = np.arange(n + 2.0)
        data = columns, ascending, train.levels, averaged, train.y, float(self.min_samples_leaf)
        table, room, size = special.xlogy(whole, whole) / np.log(2), n // 2 + 8, 0
        while size == 0:
            room *= 2
            nodes = np.zeros((room, 3), np.int64), np.zeros(room), np.zeros((room, train.n_classes))
            size = tree.grow(*data, table, rows, weights, *nodes)
        grown: list[Any] = [part[:size].copy() for part in nodes]
        z = float(special.ndtri(1 - self.confidence))
        tree.prune(columns, train.y, float(self.confidence), z, rows, weights, *grown)
        return Tree(*grown)
