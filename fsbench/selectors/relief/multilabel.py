"""ML-ReliefF and ReliefF-ML, which look for hits and misses label by label."""

from typing import ClassVar

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.data.tasks import MULTILABEL, Tasks
from fsbench.data.training import Training
from fsbench.parameters import Count
from fsbench.selectors.base import Scorer, selector
from fsbench.selectors.relief.neighbours import label_neighbours
from fsbench.selectors.relief.space import relief_space


def _share_out(amounts: Floats, found: Ints, lanes: Ints, shape: tuple[int, ...]) -> Floats:
    """Rows × block of coefficients: each search's amount is shared equally by the rows that it found."""
    filled = found >= 0
    counts = filled.sum(axis=1)
    cells, each = (found * shape[1] + lanes[:, None])[filled], (amounts / np.maximum(counts, 1)).repeat(counts)
    return np.bincount(cells, each, shape[0] * shape[1]).reshape(shape).astype(float, copy=False)


class ByLabel(Scorer):
    reads_row_order: ClassVar[bool] = True
    tasks: ClassVar[Tasks] = MULTILABEL

    n_neighbors: Count = 10
    """The number of nearest rows that are found in each search for hits or misses."""

    def neighbours(self, train: Training, distances: Floats, lanes: Ints, has: Ints, lacks: Ints) -> Ints:
        return label_neighbours(train, distances, min(self.n_neighbors, train.n_rows), lanes, has, lacks)


@selector("ml_relieff", cite="kong2012", fidelity="adapted")
class MLReliefF(ByLabel):
    """ML-ReliefF: two-class ReliefF for every pair of labels, on the rows that carry exactly one of the two.

    It was built from descriptions of the method. We chose to weight the pairs by their numbers of rows, to leave out a
    pair unless each label occurs without the other, and to take the features' ranges from all rows. It costs
    O(n² (d + log n) + n k q c) if a row has c labels.
    """

    def score_columns(self, train: Training) -> Floats:
        Y, counts = train.Y > 0, train.Y.astype(float)
        without = train.class_sizes[:, None] - counts.T @ counts
        opposed = (without > 0) & (without.T > 0)

        def coefficients(block: Ints, distances: Floats) -> Floats:
            lanes, own = np.nonzero(Y[block])
            which, other = np.nonzero(opposed[own] & ~Y[block[lanes]])
            lanes, sides = lanes[which].repeat(2), np.column_stack([own[which], other])
            found = self.neighbours(train, distances, lanes, sides.ravel(), sides[:, ::-1].ravel())
            return _share_out(np.tile([-1.0, 1.0], len(sides)), found, lanes, distances.shape)

        return relief_space(train).sweep(coefficients) / max(without[opposed].sum(), 1)


@selector("relieff_ml", cite="reyes2015", fidelity="adapted")
class ReliefFML(ByLabel):
    """ReliefF-ML: a row's hits are the nearest rows with its labels, and its misses those with the other labels.

    For a row and a label, take the k nearest rows that have the label. Let h be the mean Hamming distance from the
    row's label set to theirs, as a share of the labels. The mean difference to those rows gets the factor
    -(1 - h) / (1 + h) if the row has the label, and +h if not. It is also weighted by the label's prior
    (n_l + 1) / (n + 2), as a share of the priors of all the labels that the row has, or of all that it lacks.

    The formula was not checked against the paper. Every row is used. With many rare labels h is small, so hits outweigh
    misses, which favours features that seldom vary. It costs O(n² (d + q + log n)).
    """

    def score_columns(self, train: Training) -> Floats:
        Y, q, prior = train.Y.astype(float), train.n_classes, (train.class_sizes + 1) / (train.n_rows + 2)
        sizes = Y.sum(axis=1)

        def coefficients(block: Ints, distances: Floats) -> Floats:
            lanes, labels = np.divmod(np.arange(len(block) * q), q)
            found = self.neighbours(train, distances, lanes, labels, np.full(len(lanes), -1))
            hamming = (sizes[:, None] + sizes[block] - 2 * (Y @ Y[block].T))[found, lanes[:, None]] / q
            h = hamming.sum(axis=1, where=found >= 0) / np.maximum((found >= 0).sum(axis=1), 1)
            own = Y[block].ravel() > 0
            rivals = np.where(own, (Y[block] @ prior)[lanes], ((1 - Y[block]) @ prior)[lanes])
            amounts = prior[labels] / rivals * np.where(own, -(1 - h) / (1 + h), h)
            return _share_out(amounts, found, lanes, distances.shape)

        return relief_space(train).sweep(coefficients) / train.n_rows
