"""Relief, ReliefF and MultiSURF, which set hits against misses."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.data.tasks import NUMERIC, ONE_TARGET, Tasks
from fsbench.data.training import Training, shared
from fsbench.kernels.relief_neighbours import near_pairs
from fsbench.kernels.simd import WIDTH
from fsbench.parameters import Count
from fsbench.selectors.base import Scorer, selector
from fsbench.selectors.relief.neighbours import class_neighbours
from fsbench.selectors.relief.regression import RReliefF
from fsbench.selectors.relief.space import Means, Pairs, relief_space


def _relief_pairs(train: Training) -> Iterator[Pairs]:
    for rows, gaps, slots in class_neighbours(train, 1, squared=True):
        own = train.y[rows, None] == np.arange(train.n_classes)
        for sign, wanted in ((-1.0, own), (1.0, ~own)):
            among = np.where(wanted, gaps[..., 0], np.inf)
            least = among.min(axis=1, keepdims=True)
            nearest = slots[..., 0].min(axis=1, where=among == least, initial=train.n_rows)
            yield Pairs(rows, nearest, sign * np.isfinite(least[:, 0]))


@selector("relief", cite="kira1992", fidelity="published")
class Relief(Scorer):
    """The mean squared difference to each row's nearest miss, minus that to its nearest hit.

    A hit is a row of the same class, and a miss is a row of any other class. Distances are Euclidean on values scaled
    by their range, as in the original. The original takes only two classes and a sample of the rows, but here every row
    is used. For the form with absolute differences, use `relieff` with one neighbour. It costs O(n² d).
    """

    reads_row_order: ClassVar[bool] = True

    def score_columns(self, train: Training) -> Floats:
        return relief_space(train).total(_relief_pairs(train), squared=True) / train.n_rows


def miss_shares(train: Training, own: Ints) -> Floats:
    """`own` × classes: P(c) / (1 - P(own)), the share of class c among a row's misses."""
    prior = train.class_sizes / train.n_rows
    rest = np.where(prior < 1, 1 - prior, 1)
    return prior / rest[own, None] if train.n_classes > 2 else np.ones((len(own), train.n_classes))


def _relieff_pairs(train: Training, k: int) -> Iterator[Means]:
    """In Weka's order: row by row, the hits and then the other classes."""
    turns = np.arange(train.n_classes)
    for rows, _, slots in class_neighbours(train, k):
        own, each = train.y[rows, None], np.arange(len(rows))[:, None]
        classes = np.where(turns == 0, own, turns - (turns <= own))
        factors = np.where(turns == 0, -1, miss_shares(train, train.y[rows])[each, classes])
        found = np.minimum(train.class_sizes[classes] - (turns == 0), k)
        others = slots[each, classes][np.arange(k) < found[..., None]]
        yield Means(rows.repeat(train.n_classes), others, factors.ravel(), found.ravel())


@shared
def relieff_weights(train: Training, k: int) -> Floats:
    return relief_space(train).total(_relieff_pairs(train, min(k, int(train.class_sizes.max())))) * (1 / train.n_rows)


@selector("relieff", cite="kononenko1994", fidelity="verified")
class ReliefF(Scorer):
    """The mean difference to each row's k nearest rows of other classes, minus that to the k nearest of its own.

    It follows Weka. Every row is used, distances are Manhattan on values scaled by their range, and the other classes
    are weighted by their priors. A feature whose range is below 1e-6 counts as constant. It costs O(n² d).

    With a numeric target it is RReliefF, as it is in Weka, and gives the scores of `rrelieff`.

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> selector = fsbench.make_selector("relieff", n_features=10, n_neighbors=5).fit(data.X, data.y)
    >>> selector.transform(data.X).shape
    (208, 10)
    """

    tasks: ClassVar[Tasks] = ONE_TARGET

    n_neighbors: Count = 10
    """The number of nearest rows that are found in each class, or among all rows for a numeric target."""

    def score_columns(self, train: Training) -> Floats:
        if train.task in NUMERIC:
            return RReliefF(n_neighbors=self.n_neighbors).score_columns(self.in_fair_order(train))
        return relieff_weights(train, self.n_neighbors)


def _multisurf_pairs(train: Training) -> Iterator[Pairs]:
    room = train.n_rows * WIDTH
    first, second, coefficients = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    for block, distances in relief_space(train).blocks():
        count = near_pairs(distances, block, train.y, first, second, coefficients)
        yield Pairs(first[:count], second[:count], coefficients[:count])


@selector("multisurf", cite="urbanowicz2018", fidelity="verified")
class MultiSURF(Scorer):
    """ReliefF with no k: a row's neighbours are those nearer than its mean distance less half a standard deviation.

    The score is the mean over rows of the mean difference to the near misses, minus that to the near hits. With more
    than two classes all the misses are pooled, as in fast-select; scikit-rebate weights them by class. Only declared
    nominal features are nominal, however few values a numeric one has. It costs O(n² d).
    """

    def score_columns(self, train: Training) -> Floats:
        return relief_space(train).total(_multisurf_pairs(train)) / train.n_rows
