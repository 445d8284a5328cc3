"""RReliefF and HMC-ReliefF, which need only a distance between targets."""

from typing import ClassVar

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.data.tasks import MULTILABEL, SUPERVISED, Tasks
from fsbench.data.training import Training
from fsbench.errors import InputError
from fsbench.parameters import Count, Share
from fsbench.selectors.base import Scorer, selector
from fsbench.selectors.relief.neighbours import nearest_rows
from fsbench.selectors.relief.space import Pairs, relief_space


class TargetDistance(Scorer):
    """Relief for any targets that have a distance. A subclass implements `target_differences`."""

    reads_row_order: ClassVar[bool] = True

    n_neighbors: Count = 10
    """The number of nearest rows that each row is paired with, whatever their targets."""

    def target_differences(self, train: Training, neighbours: Ints) -> Floats:
        """How far, from 0 to 1, each row's target is from those of its neighbours."""
        raise NotImplementedError

    def score_columns(self, train: Training) -> Floats:
        k = min(self.n_neighbors, train.n_rows - 1)
        if k == 0:
            return np.zeros(train.width)
        neighbours = nearest_rows(train, k)
        differ = self.target_differences(train, neighbours).ravel()
        agree = 1 - differ
        coefficients = differ / (differ.sum() or 1) - agree / (agree.sum() or 1)
        return relief_space(train).total([Pairs(np.arange(train.n_rows).repeat(k), neighbours.ravel(), coefficients)])


def _hamming(Y: Ints, neighbours: Ints, weights: Floats) -> Floats:
    """The share of the labels' weight on which each row and each of its neighbours disagree."""
    return np.column_stack([np.einsum("il,l->i", Y[rows] != Y, weights) for rows in neighbours.T]) / weights.sum()


@selector("rrelieff", cite="robnik1997", fidelity="verified")
class RReliefF(TargetDistance):
    """The mean difference between near rows whose targets differ, minus that between near rows whose targets agree.

    Each row is paired with its k nearest rows, whatever their targets. Let diff be a pair's difference in the feature,
    and t the difference between its targets. The score is sum(t * diff) / sum(t) - sum((1 - t) * diff) / sum(1 - t).

    For a numeric target, t is the absolute difference as a share of the target's range. For classes it is 1 if they
    differ and otherwise 0. For labels it is the share on which the rows disagree. All neighbours have the same weight,
    as in Weka by default. It costs O(n² d + n k q).
    """

    tasks: ClassVar[Tasks] = SUPERVISED

    def target_differences(self, train: Training, neighbours: Ints) -> Floats:
        return train.target_distances(neighbours)


def _ancestors(train: Training, label: int) -> list[int]:
    found: list[int] = []
    while train.parents is not None and (label := int(train.parents[label])) >= 0:
        if label in found:
            raise InputError("a label is nested inside itself. Name each label once in the label file.")
        found.append(label)
    return found


@selector("hmc_relieff", cite="slavkov2018", fidelity="published")
class HMCReliefF(TargetDistance):
    """RReliefF for a hierarchy of labels, in which a disagreement counts for less the deeper its label is.

    The difference between two targets is sqrt(sum over labels of `decay`^depth * (y - y')²), divided by its largest
    possible value. The hierarchy is the nesting in Mulan's XML file, and a label implies its ancestors. Without a
    hierarchy, as in `fit`, all labels have the same weight.

    The Relief of the Clus system leaves out the square root, as `root: false` does. It also divides by another bound,
    which changes the scores but not their order. It costs O(n² d + n k q).
    """

    tasks: ClassVar[Tasks] = MULTILABEL

    decay: Share = 0.75
    """The factor by which a label's weight shrinks with each level of depth in the hierarchy."""
    root: bool = True
    """Whether the difference between two label sets is the square root of their weighted disagreement."""

    def target_differences(self, train: Training, neighbours: Ints) -> Floats:
        Y, weights = train.Y.copy(), np.ones(train.n_classes)
        for label in range(train.n_classes):
            ancestors = _ancestors(train, label)
            Y[:, ancestors] |= Y[:, [label]]
            weights[label] = self.decay ** len(ancestors)
        return _hamming(Y, neighbours, weights) ** (0.5 if self.root else 1)
