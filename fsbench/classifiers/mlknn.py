"""Zhang and Zhou's multi-label k-nearest-neighbour classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

from pydantic import Field

from fsbench.arrays import Floats, Matrix
from fsbench.classifiers.base import classifier, likely_labels
from fsbench.classifiers.knn import Lazy
from fsbench.classifiers.neighbours import Distance, ballots
from fsbench.classifiers.votes import Ballots
from fsbench.data.prediction import Prediction
from fsbench.data.tasks import MULTILABEL, Tasks
from fsbench.data.training import Training
from fsbench.parameters import Count


@dataclass(frozen=True)
class MLkNNModel:
    train: Training
    metric: Distance
    posterior: Floats
    """Each label's probability given that 0, 1... k neighbours have it."""

    @property
    def k(self) -> int:
        return self.posterior.shape[1] - 1

    def scores(self, found: Ballots) -> Floats:
        """The label probabilities of queries that have these neighbours."""
        return found.look_up(self.train, self.posterior)

    def __call__(self, test: Matrix) -> Prediction:
        found, _ = next(ballots(self.train, test, self.k, [self.train.width], self.metric))
        return likely_labels(self.scores(found))


@classifier("mlknn", cite="zhang2007", fidelity="verified")
class MLkNN(Lazy):
    """For each label, its posterior probability given how many of the k nearest training rows have it.

    A training row is not its own neighbour, and a label is predicted if its probability is above 0.5. `smoothing` is
    added to every count.

    Equally near rows share the last places, as in `knn`, so the number of votes may be a fraction. It then counts
    partly as the whole number below it and partly as the one above. With `ties: first` or `weka`, the earliest rows
    take the places instead. A fit costs O(n² d + n k q), and predicting a row costs O(n d + k q).

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("yeast")
    >>> mlknn = fsbench.make_classifier("mlknn").fit(data.X[:500], data.y[:500])
    >>> mlknn.predict(data.X[500:600]).shape
    (100, 14)
    """

    tasks: ClassVar[Tasks] = MULTILABEL

    n_neighbors: Count = 10
    """The number of nearest training rows whose labels are counted."""
    smoothing: Annotated[float, Field(gt=0)] = 1.0
    """What is added to every count when priors and likelihoods are estimated. 1 is Laplace smoothing."""
    metric: Distance = "euclidean"
    """The distance between rows. Two values of a nominal feature differ by 0 or 1."""

    def learn(self, train: Training) -> MLkNNModel:
        """The training rows are searched once here, not at every prediction."""
        train = replace(self.under_tie_rule(train), matrix=train.matrix.copy())
        return next(self._models(train, [train.width]))

    def sweep(self, train: Training, test: Matrix, sizes: Sequence[int]) -> Iterator[Prediction]:
        train = self.under_tie_rule(train)
        of_test = ballots(train, test, min(self.n_neighbors, train.n_rows - 1), sizes, self.metric)
        for model, (found, _) in zip(self._models(train, sizes), of_test, strict=True):
            yield likely_labels(model.scores(found))

    def _models(self, train: Training, sizes: Sequence[int]) -> Iterator[MLkNNModel]:
        k, s = min(self.n_neighbors, train.n_rows - 1), self.smoothing
        prior = ((s + train.class_sizes) / (2 * s + train.n_rows))[:, None]
        for found, _ in ballots(train, None, k, sizes, self.metric):
            tally = found.tally(train)
            likelihood = (s + tally) / (s * (k + 1) + tally.sum(axis=2, keepdims=True))
            has, lacks = prior * likelihood[:, 1], (1 - prior) * likelihood[:, 0]
            yield MLkNNModel(train, self.metric, has / (has + lacks))
