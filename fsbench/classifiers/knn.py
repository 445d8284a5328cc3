"""The k-nearest-neighbour classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal

import numpy as np

from fsbench.arrays import Floats, Matrix
from fsbench.classifiers.base import Classifier, classifier
from fsbench.classifiers.neighbours import Distance, ballots
from fsbench.classifiers.votes import Ballots
from fsbench.data.prediction import Prediction
from fsbench.data.tasks import CLASSIFICATION, Tasks
from fsbench.data.training import Training
from fsbench.estimator.model import Predictor
from fsbench.parameters import Count


class Lazy(Classifier):
    """A classifier that keeps its training rows, and so can extend its distances from one size to the next."""

    def learn(self, train: Training) -> Predictor:
        return partial(
            self.with_params()._at_full_width, replace(self.under_tie_rule(train), matrix=train.matrix.copy())
        )

    def _at_full_width(self, train: Training, test: Matrix) -> Prediction:
        return next(self.sweep(train, test, [train.width]))


@classifier("knn", cite="cover1967", fidelity="verified")
class KNN(Lazy):
    """The vote of the k nearest training rows; for multi-label data, a vote on each label.

    If more rows lie at the k-th distance than there are places left, they share those places equally, so the order of
    the rows has no say. With `ties: first` or `weka` the earliest take them. Equal votes go to the earlier class.

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> knn = fsbench.make_classifier("knn", n_neighbors=3).fit(data.X, data.y)
    >>> knn.predict(data.X).shape
    (208,)
    """

    tasks: ClassVar[Tasks] = CLASSIFICATION

    n_neighbors: Count = 5
    """The number of nearest training rows that vote."""
    weights: Literal["uniform", "distance"] = "uniform"
    """Whether all neighbours count the same, or each counts in proportion to 1 / distance.

    Under `distance`, neighbours at a distance of 0 decide alone.
    """
    metric: Distance = "euclidean"
    """The distance between rows. Two values of a nominal feature differ by 0 or 1."""

    def sweep(self, train: Training, test: Matrix, sizes: Sequence[int]) -> Iterator[Prediction]:
        train, weighted = self.under_tie_rule(train), self.weights == "distance"
        for found, gaps in ballots(train, test, self.n_neighbors, sizes, self.metric, measured=weighted):
            if weighted:
                shares = _weighted_shares(train, found, np.sqrt(gaps) if self.metric == "euclidean" else gaps)
            else:
                shares = found.votes(train) / gaps.shape[1]
            yield train.task.decide(shares)


def _weighted_shares(train: Training, found: Ballots, distances: Floats) -> Floats:
    """Each class's or label's share of the vote, when a row weighs 1 / distance. Rows at distance 0 alone decide."""
    order = distances.argsort(axis=1)  # so that the weights are summed in one order, however the rows came
    rows, distances = np.take_along_axis(found.rows, order, axis=1), np.take_along_axis(distances, order, axis=1)
    weights = np.divide(1, distances, out=(distances == 0).astype(float), where=distances[:, :1] > 0)
    # The rows at the k-th distance have one weight, and hold the votes that the nearer rows leave.
    votes, left = np.zeros((len(rows), train.n_classes)), np.zeros((len(rows), train.n_classes))
    for place in range(rows.shape[1]):
        nearer = train.Y[rows[:, place]] * (distances[:, [place]] < distances[:, -1:])
        votes += weights[:, [place]] * nearer
        left -= nearer
    votes += weights[:, -1:] * (found.votes(train) + left)
    return np.minimum(votes / weights.sum(axis=1, keepdims=True), 1)
