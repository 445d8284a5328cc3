"""Scores a feature subset in two ways: by ridge R², and by the leave-one-out skill of nearest neighbours.

The first score is stable and the second is flexible. Both are the share of an error that the subset removes.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse, special

from fsbench.arrays import Floats, Ints
from fsbench.classifiers.knn import KNN
from fsbench.classifiers.votes import Ballots
from fsbench.data.preparation import filled, rescaled
from fsbench.data.tasks import NUMERIC
from fsbench.data.training import Training
from fsbench.selectors.search.lazy import LazyFolds
from fsbench.selectors.search.linear import MultipleCorrelation

RARITY = 0.35
"""Each target is divided by this power of its standard deviation, which gives rare classes or labels more weight.

A power of 0 suits Hamming loss best, and a higher one suits ranking loss.
"""
NEIGHBOURS = {"single": 5, "multilabel": 16}
SMOOTHING = 20.0
"""The weight, in rows, of the prior that is used to turn a count of votes into a probability.

The prior is the share of the neighbours that voted for the target. With this many rows that got the same count, the
frequency of the target among them weighs as much as the prior.
"""


def _tempered(train: Training) -> Training:
    """Standardise the features, after taking the square root of those that look like counts.

    A column looks like counts if it is never negative and is mostly zero.
    """
    X = filled(train)
    counts = (train.levels == 0) & (train.bounds[0] == 0) & (2 * (X != 0).sum(axis=0) < train.n_rows)
    if counts.any():
        X = X.copy()
        values, where = (X.data, counts[X.indices]) if sparse.issparse(X) else (X, counts)
        np.sqrt(values, out=values, where=where)
    levels = np.where(train.levels > 2, train.levels, 0)
    return rescaled(replace(train, matrix=X, levels=levels, unlabelled=None), "standard")


class Regression(MultipleCorrelation):
    """Scores a subset by the R² of a ridge regression of all the class indicators or labels, or the numeric target."""

    def __init__(self, train: Training) -> None:
        # With far more features than rows, some noise feature always fits the residuals of the picks so far. Each
        # feature's own relevance is then the better guide, and a heavier ridge moves the ranking towards it.
        self.crowding = max(1.0, train.width / (20 * train.n_rows))
        # On standardised features, a ridge of r weighs as much as r rows. A ridge this heavy lets some redundant
        # features in, which helps a classifier to average out noise, most of all when there are few rows.
        ridge = 100 + train.n_rows / 8
        super().__init__(_tempered(train), ridge * self.crowding)
        self._unit = (train.n_rows + ridge) / (train.n_rows + self.ridge)  # so that crowding does not shrink the gains

    def scaled(self, targets: Floats) -> Floats:
        return super().scaled(targets / np.maximum(targets.std(axis=0), 0.05) ** RARITY)

    def gains(self, base: list[int], candidates: Ints) -> Floats:
        """Return the R² that each candidate adds, rounded so that floating-point error cannot break ties."""
        values = self.measure_steps(np.array(base, np.int64), candidates, adding=True)
        return ((values - self._left.explained.trace()) / self._unit).round(12)


def _loss(said: Floats, has: Floats | Ints, lacks: Floats | Ints) -> float:
    """Return the total loss of the predicted probabilities `said`.

    Each probability was given to `has` rows that have the target and to `lacks` rows that do not. The loss is the
    squared error, plus 0.3 times a smoothed count of the wrong decisions.
    """
    yes = special.expit(20 * (said - 0.5))
    return float((has * ((1 - said) ** 2 + 0.3 * (1 - yes)) + lacks * (said**2 + 0.3 * yes)).sum())


def _above_quantiles(train: Training) -> Training:
    """Turn a numeric target into labels, one for each edge between its bins, which the rows above that edge have.

    Unlike classes, these labels keep the order of the bins, so a near miss costs less than a far one.
    """
    bins = train.discretised
    return train.with_labels((bins.y[:, None] > np.arange(max(1, bins.n_classes - 1))).astype(np.uint8))


class Neighbours:
    """Scores a subset by the leave-one-out skill of the nearest neighbours' votes.

    The skill is 1 - L / L0, where L is the loss of the votes and L0 is the loss of predicting each target's frequency.
    A row's neighbours exclude the row itself and its group. As in ML-kNN, a count of votes is turned into a probability
    by how often the rows with that count have the target.
    """

    def __init__(self, lazy: LazyFolds) -> None:
        self.lazy, self.k = lazy, lazy.judge.n_neighbors
        has, n = lazy.train.class_sizes, lazy.train.n_rows
        self.unaided = _loss(has / n, has, n - has)

    @classmethod
    def of(cls, train: Training) -> Neighbours | None:
        """Return the scorer for these rows, or None if there are too few rows or groups, or nothing to predict."""
        if train.task in NUMERIC:
            train = _above_quantiles(train)
        units = np.unique(train.rows if train.groups is None else train.groups, return_inverse=True)[1]
        lazy = LazyFolds.of(train, KNN(n_neighbors=NEIGHBOURS[train.task]), units)
        return None if lazy is None or (train.Y[0] == train.Y).all() else cls(lazy)

    def _skill(self, found: Ballots) -> float:
        tally = found.tally(self.lazy.train)
        lacks, has = tally[:, 0], tally[:, 1]
        said = (has + SMOOTHING * np.linspace(0, 1, self.k + 1)) / (has + lacks + SMOOTHING)
        return 1 - _loss(said, has, lacks) / self.unaided

    def skill(self, columns: Ints) -> float:
        return self._skill(self.lazy.neighbours(columns).at((0, 0)))

    def skills(self, base: list[int], candidates: Ints) -> Floats:
        """Return the skill of `base` with each candidate added to it."""
        batches = self.lazy.neighbours_of_steps(np.array(base, np.int64), candidates, adding=True)
        return np.array([self._skill(batch.at((c, 0))) for batch in batches for c in range(len(batch.rows))])
