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

    With `weights: distance`, a row weighs 1 / its distance, and rows at distance 0 alone decide. Two nominal values
    differ by 0 or 1, and missing values are imputed. If more rows lie at the k-th distance than there are places left,
    a fixed shuffle of the rows chooses among them, so the order in which they came has no say. With `ties: first` or
    `weka` the earliest take the places. Predicting m rows costs O(m n d).
    """

    n_neighbors: Count = 5
    weights: Literal["uniform", "distance"] = "uniform"
    metric: Distance = "euclidean"

    def learn(self, train: Training) -> Predictor:
        # The fair order sorts equal rows by their targets. It gets their ranks, so that units cannot change it.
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
