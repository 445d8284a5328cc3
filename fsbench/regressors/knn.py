"""The k-nearest-neighbour regressor."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from fsbench.arrays import Matrix
from fsbench.classifiers.neighbours import Distance, ballots
from fsbench.data.prediction import Prediction
from fsbench.data.training import Training
from fsbench.estimator.model import Predictor
from fsbench.parameters import Count
from fsbench.regressors.base import Regressor, regressor


@regressor("knn", cite="cover1967", fidelity="verified")
class KNNRegressor(Regressor):
    """The mean target of the k nearest training rows.

    With `weights: distance`, a row has the weight 1 / distance, and if any rows are at distance 0, only they count.
    Two nominal values differ by 0 or 1, and missing values are imputed.

    If more rows lie at the k-th distance than there are places left, a fixed shuffle of the rows chooses among them, so
    the result does not depend on the order of the rows. With `ties: first` or `weka`, the earliest rows are chosen.
    Predicting m rows costs O(m n d).

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("diabetes-progression")
    >>> model = fsbench.make_regressor("knn", n_neighbors=10).fit(data.X[:400], data.y[:400])
    >>> model.predict(data.X[400:]).shape
    (42,)
    """

    n_neighbors: Count = 5
    """How many of the nearest training rows are averaged."""
    weights: Literal["uniform", "distance"] = "uniform"
    """Whether the neighbours count equally, or in inverse proportion to their distance."""
    metric: Distance = "euclidean"
    """The distance by which the nearest rows are found."""

    def learn(self, train: Training) -> Predictor:
        # `in_fair_order` sorts equal rows by their targets. We pass the targets' ranks in place of their values,
        # so that the target's units cannot change the order.
        values, ranks = np.unique(train.y, return_inverse=True)
        arranged = self.in_fair_order(replace(train, y=ranks))
        kept = replace(arranged, matrix=arranged.matrix.copy(), y=values[arranged.y])
        return partial(self.with_params()._predict, kept)

    def _predict(self, train: Training, test: Matrix) -> Prediction:
        weighted = self.weights == "distance"
        found, gaps = next(ballots(train, test, self.n_neighbors, [train.width], self.metric, measured=weighted))
        weights = None
        if weighted:
            distances = np.sqrt(gaps) if self.metric == "euclidean" else gaps
            none_equal = (distances > 0).all(axis=1, keepdims=True)
            weights = np.divide(1, distances, out=(distances == 0).astype(float), where=none_equal)
        return train.task.decide(np.average(train.y[found.rows], axis=1, weights=weights)[:, None])
