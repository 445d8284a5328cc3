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

    def neighbours(self, train: Training, distances: Floats, lanes: Ints, has: Ints, lacks: Ints) -> Ints:
        return label_neighbours(train, distances, min(self.n_neighbors, train.n_rows), lanes, has, lacks)


@selector("ml_relieff", cite="kong2012", fidelity="adapted")
class MLReliefF(ByLabel):
    """ML-ReliefF: two-class ReliefF for every pair of labels, on the rows that carry exactly one of the two.

    Built from descriptions of the method. We chose to average the pairs by their numbers of rows, to leave out a pair
    unless each label occurs without the other, and to take the features' ranges from all rows.
    Cost: O(n²(d + log n) + nkqc) for c labels a row.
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
    """ReliefF-ML: the nearest carriers of a row's labels are its hits, and those of the other labels its misses.

    For a row and a label, let h be the mean Hamming distance, as a share of the labels, from the row's label set to
    those of the label's k nearest carriers. The mean difference to them counts -(1 - h) / (1 + h) if the row has the
    label and +h if not, times the label's share of the priors (n_l + 1) / (n + 2) of the labels that the row has, or
    lacks. The formula was not checked against the paper. Every row is used. With many
    rare labels h is small, so hits outweigh misses and features that seldom vary gain. Cost: O(n²(d + q + log n)).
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
