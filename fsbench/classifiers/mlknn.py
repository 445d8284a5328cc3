"""Zhang and Zhou's multi-label k-nearest-neighbour classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.base import classifier, decide
from fsbench.classifiers.knn import Lazy
from fsbench.classifiers.neighbours import Distance, neighbours
from fsbench.data.training import Training, shared
from fsbench.evaluation.outcome import Prediction
from fsbench.kernels.labels import count_votes, look_up_votes, tally_votes
from fsbench.parameters import Count
from fsbench.registry import MULTILABEL, Task


@shared
def _packed(train: Training, counter: type) -> Ints:
    """The labels as small counters side by side in 64-bit words, so that one addition serves several."""
    counters: Ints = np.zeros((train.n_rows, train.n_classes + -train.n_classes % 8), counter)
    counters[:, : train.n_classes] = train.y
    return counters.view(np.int64)


def label_votes(train: Training, rows: Ints) -> Ints:
    """For each list of training rows, how many of them have each label. There may be spare columns at the end."""
    counter = np.uint8 if rows.shape[1] < 256 else np.uint32
    votes = np.empty((len(rows), _packed(train, counter).shape[1]), np.int64)
    count_votes(rows, _packed(train, counter), votes)
    return votes.view(counter)


@dataclass(frozen=True)
class MLkNNModel:
    train: Training
    metric: Distance
    posterior: Floats
    """Each label's probability given that 0, 1... k neighbours have it."""

    @property
    def k(self) -> int:
        return self.posterior.shape[1] - 1

    def scores(self, rows: Ints) -> Floats:
        """The label probabilities of queries that have these training rows as their neighbours."""
        scores = np.empty((len(rows), self.train.n_classes))
        look_up_votes(label_votes(self.train, rows), self.posterior, scores)
        return scores

    def __call__(self, test: Matrix) -> Prediction:
        rows, _ = next(neighbours(self.train, test, self.k, [self.train.width], self.metric, measured=False))
        return decide(self.scores(rows), multilabel=True)


@classifier("mlknn", cite="zhang2007", fidelity="verified")
class MLkNN(Lazy):
    """For each label, its posterior probability given how many of the k nearest training rows have it.

    A training row is not its own neighbour, equal distances go to the earlier row, and a label is predicted
    above 0.5. `smoothing` is added to every count. A fit costs O(n² d + n k q), and a predicted row O(n d + k q).
    """

    tasks: ClassVar[tuple[Task, ...]] = MULTILABEL

    n_neighbors: Count = 10
    smoothing: Annotated[float, Field(gt=0)] = 1.0
    metric: Distance = "euclidean"

    def learn(self, train: Training) -> MLkNNModel:
        """The training rows are searched once here, not at every prediction."""
        train = replace(train, matrix=train.matrix.copy())
        return next(self._models(train, [train.width]))

    def sweep(self, train: Training, test: Matrix, sizes: Sequence[int]) -> Iterator[Prediction]:
        of_test = neighbours(train, test, min(self.n_neighbors, train.n_rows - 1), sizes, self.metric, measured=False)
        for model, (rows, _) in zip(self._models(train, sizes), of_test, strict=True):
            yield decide(model.scores(rows), multilabel=True)

    def _models(self, train: Training, sizes: Sequence[int]) -> Iterator[MLkNNModel]:
        k, s = min(self.n_neighbors, train.n_rows - 1), self.smoothing
        prior = ((s + train.class_sizes) / (2 * s + train.n_rows))[:, None]
        for rows, _ in neighbours(train, None, k, sizes, self.metric, measured=False):
            tally = np.zeros((train.n_classes, 2, k + 1), np.int64)
            tally_votes(label_votes(train, rows), train.y, tally)
            likelihood = (s + tally) / (s * (k + 1) + tally.sum(axis=2, keepdims=True))
            has, lacks = prior * likelihood[:, 1], (1 - prior) * likelihood[:, 0]
            yield MLkNNModel(train, self.metric, has / (has + lacks))
