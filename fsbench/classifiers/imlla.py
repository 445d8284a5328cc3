"""Zhang's lazy learner that predicts each label from the neighbours' counts of all labels."""

from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal

import numpy as np

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.base import Classifier, classifier
from fsbench.classifiers.margins import Outputs, by_sign, least_squares
from fsbench.classifiers.neighbours import neighbours
from fsbench.data.preparation import filled, imputed, typical_values
from fsbench.data.tasks import MULTILABEL, Tasks
from fsbench.data.training import Training
from fsbench.estimator.model import Predictor
from fsbench.parameters import Count

type Found = list[tuple[Ints, Ints, Floats]]
"""For each search: the queries' numbers, their neighbours among the training rows, and the squared distances."""


def _search(train: Training, pools: list[Ints], k: int, test: Matrix | None) -> Found:
    """With no test rows, the training rows are the queries, and none is its own neighbour."""
    found: Found = []
    for pool in pools:
        if test is None:
            others = np.setdiff1d(np.arange(train.n_rows), pool)
            asked = [(pool, None), (others, train.matrix[others])]
        else:
            asked = [(np.arange(test.shape[0]), test)]
        among = train.with_rows(pool)
        for numbers, queries in asked:
            if len(numbers):
                rows, gaps = neighbours(among, queries, k)
                found.append((numbers, pool[rows], gaps))
    return found


def _counts(found: Found, Y: Ints, m: int, spread: float) -> Floats:
    """Count the labels of each query's neighbours, with weights that start at 1 and fall with distance."""
    nearest, counts = np.full(m, np.inf), np.zeros((m, Y.shape[1]))
    for numbers, _, gaps in found:
        nearest[numbers] = np.minimum(nearest[numbers], gaps.min(axis=1, initial=np.inf))
    for numbers, rows, gaps in found:
        counts[numbers] += np.einsum("mk,mkq->mq", np.exp((nearest[numbers, None] - gaps) / spread), Y[rows])
    return counts


def _margins(train: Training, pools: list[Ints], k: int, spread: float, linear: Outputs, test: Matrix) -> Floats:
    found = _search(train, pools, k, imputed(test, typical_values(train)))
    return linear(_counts(found, train.y, test.shape[0], spread))


@classifier("imlla", cite="zhang2012imlla", fidelity="adapted")
class IMLLA(Classifier):
    """Counts each label among a row's neighbours, and predicts every label from all the counts by least squares.

    With the search `per_label`, the neighbours are the k nearest training rows of each label, as the paper's abstract
    says. Plain counts of those would hardly vary, so we weight a neighbour by exp(-(D - D0) / s). Here D is its squared
    distance, D0 is that of the nearest neighbour, and s is the standard deviation of D over the training rows'
    neighbours. With the search `overall`, the neighbours are the k nearest of all rows and are not weighted, as in
    ML-kNN. A row is never its own neighbour.

    The least-squares fit has an intercept and targets of ±1, and labels with a positive output are predicted. It costs
    O(n² d). With `per_label`, that is multiplied by the mean number of labels in a row.
    """

    tasks: ClassVar[Tasks] = MULTILABEL

    n_neighbors: Count = 10
    """The number of nearest training rows that are found, for each label or overall."""
    search: Literal["per_label", "overall"] = "per_label"
    """Whether neighbours are sought among the rows of each label in turn, or once among all rows."""

    def learn(self, train: Training) -> Predictor:
        train = self.in_fair_order(train)
        train = replace(train, matrix=filled(train).copy())
        pools: list[Ints] = [np.flatnonzero(has) for has in train.y.T if has.any()]
        if self.search == "overall" or not pools:
            pools = [np.arange(train.n_rows)]
        found = _search(train, pools, self.n_neighbors, None)
        gaps = np.concatenate([gaps.ravel() for *_, gaps in found])
        spread = gaps.std() if self.search == "per_label" and len(gaps) and np.ptp(gaps) else np.inf
        linear = least_squares(_counts(found, train.y, train.n_rows, spread), 2.0 * train.y - 1)
        margins = partial(_margins, train, pools, self.n_neighbors, spread, linear)
        return by_sign(margins, train.class_sizes / train.n_rows)
