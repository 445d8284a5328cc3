"""Gaussian naive Bayes for sparse rows, which scikit-learn's takes only dense."""

from typing import Any, Self

import numpy as np
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.sparsefuncs import mean_variance_axis

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.pieces import CELLS
from fsbench.data.training import dense


class SparseGaussianNB(GaussianNB):
    def fit(self, X: Matrix, y: Ints) -> Self:
        self.classes_, first, counts = np.unique(y, return_index=True, return_counts=True)
        super().fit(dense(X[first]), y[first])  # one row of each class, to check the parameters and take the priors
        self.theta_, variances = np.stack([mean_variance_axis(X[y == c], axis=0) for c in self.classes_], axis=1)
        self.var_ = variances + self.var_smoothing * mean_variance_axis(X, axis=0)[1].max()
        if self.priors is None:
            self.class_prior_ = counts / len(y)
        return self

    def _check_X(self, X: Matrix) -> Matrix:
        return X

    def _joint_log_likelihood(self, X: Matrix) -> Floats:
        of_dense, step = super()._joint_log_likelihood, max(1, CELLS // X.shape[1])
        return np.concatenate([of_dense(dense(X[start : start + step])) for start in range(0, X.shape[0], step)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
