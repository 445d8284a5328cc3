"""Mutual information without bins, from how similar each two rows are.

A relation R has the entropy H(R) = -mean over i of log(Σ_j R_ij / n), in nats. The joint relation of two is their
elementwise minimum, and I = H(R) + H(R') - H(joint).
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from fsbench.arrays import Floats, Ints
from fsbench.data.label_sets import powerset
from fsbench.data.preparation import filled
from fsbench.data.tasks import SUPERVISED, Tasks
from fsbench.data.training import Training, dense
from fsbench.kernels.relations import joint_entropies
from fsbench.selectors.base import selector
from fsbench.selectors.information.codes import Codes
from fsbench.selectors.information.forward import MeanRedundancy, Redundancies

EQUALITY = 0.5
"""The radius within which whole-number codes are equal."""

type Table = Iterable[tuple[int, Floats]]
"""How similar some classes are to all the classes, in blocks, each with the number of its first class."""
_NO_TABLE = ((0, np.empty((0, 0))),)


class Relations:
    """The relation of each feature: equality if it is nominal, else by its distances as a share of its range.

    Those count fully up to `radius` or, without one, decay as exp(-distance / `decay`).
    """

    def __init__(self, train: Training, radius: float | None = None, decay: float = 1.0) -> None:
        values = []

        def ranked(part: Training) -> Ints:
            ranks = np.empty((part.width, part.n_rows), np.int32)
            for f, column in enumerate(dense(part.matrix).T):
                distinct, ranks[f] = np.unique(column, return_inverse=True)
                unit = (distinct - distinct[0]) / (np.ptp(distinct) or 1)
                values.append(distinct if part.levels[f] else unit if radius else np.exp(unit / decay))
            return ranks

        self.ranks = Codes(replace(train, matrix=filled(train)), ranked)
        self.starts, self.values = np.cumsum([0, *map(len, values)]), np.concatenate(values)
        # The margin keeps rounding from deciding rows that are exactly a radius apart.
        self.radii = np.where(train.levels > 0, EQUALITY, radius + 1e-12 if radius else 0.0)
        self.everything = np.arange(train.width)
        self.entropy = self._joint(self.everything, np.zeros(train.n_rows, np.int64), np.zeros(1), EQUALITY)

    def _joint(self, features: Ints, codes: Ints, values: Floats, radius: float, table: Table = _NO_TABLE) -> Floats:
        pivot = np.argsort(codes, kind="stable"), np.append(0, np.bincount(codes).cumsum()), values, radius
        found = np.zeros(len(features))
        for first, block in table:
            for part, at in self.ranks.batches(features):
                ranks, lines = self.ranks.take(part)
                own = ranks, self.starts, self.values, self.radii, part, lines
                joint_entropies(*own, *pivot, block, first, found[at])
        return found / len(codes)

    def with_feature(self, s: int, others: Ints) -> Floats:
        """I(f;s) for some features f."""
        ranks, (line,) = self.ranks.take(np.array([s]))
        joint = self._joint(others, ranks[line], self.values[self.starts[s] : self.starts[s + 1]], self.radii[s])
        return self.entropy[others] + self.entropy[s] - joint

    def with_classes(self, y: Ints, sets: Ints | None = None) -> Floats:
        """I(f;y) for every feature. Classes that are `sets` of labels are as similar as their cosine."""
        masses = sizes = np.bincount(y)
        if sets is not None:
            masses = np.concatenate([block @ sizes for _, block in _cosines(sets)])
        table = _NO_TABLE if sets is None else _cosines(sets)
        joint = self._joint(self.everything, y, np.arange(len(sizes), dtype=float), EQUALITY, table)
        return self.entropy - np.log(masses[y] / len(y)).mean() - joint


def _cosines(sets: Ints) -> Iterator[tuple[int, Floats]]:
    """In blocks, since there may be as many sets as rows."""
    unit, step = sets / np.sqrt(np.maximum(sets.sum(axis=1, keepdims=True), 1)), max(1, 2**20 // len(sets))
    for first in range(0, len(sets), step):
        block = unit[first : first + step] @ unit.T
        np.fill_diagonal(block[:, first:], 1)  # rows with no label are alike too
        yield first, block


@selector("fuzzy_mi", cite="zhou2022", fidelity="adapted")
class FuzzyMI(MeanRedundancy):
    """mRMR on fuzzy mutual information, which needs no bins: I(f;Y) - mean over selected s of I(f;s).

    A similarity R between rows has the entropy -mean log(Σ_j R_ij / n), and two similarities join by their minimum.
    The survey names only the measure, so the search and the similarities are ours: exp(-|difference| / `decay`) on
    a feature scaled to [0, 1], equality on a nominal one, and the cosine between two rows' sets of labels. Missing
    values are imputed. Each pick costs O(d (n + m²)), where m ≤ n counts the different pairs of values of two features.

    A numeric target is cut into up to ten classes of equal frequency.
    """

    tasks: ClassVar[Tasks] = SUPERVISED
    discrete_targets: ClassVar[bool] = True

    decay: Annotated[float, Field(ge=0.01, le=100)] = 1.0
    """The difference, as a share of a feature's range, at which two rows' similarity has fallen to 1 / e."""

    def measures(self, train: Training) -> tuple[Floats, Redundancies]:
        relations, (problem, sets) = Relations(train, decay=self.decay), powerset(train)
        return relations.with_classes(problem.y, sets), relations.with_feature


@selector("neighbourhood_mi", cite="hu2011", fidelity="adapted")
class NeighbourhoodMI(MeanRedundancy):
    """mRMR on neighbourhood mutual information: the mean over labels of I(f;l) - mean over selected s of I(f;s).

    The entropy is -mean log(the share of rows that are a row's neighbours). Neighbours lie within `radius` on each
    feature involved, scaled to [0, 1], and have the same label or nominal value. The estimator is Hu's; the search is
    our reading of the survey. Missing values are imputed. Each label and each pick cost O(d (n + m²)), where m ≤ n
    counts the different pairs of values of two features.

    A numeric target is cut into up to ten classes of equal frequency.
    """

    tasks: ClassVar[Tasks] = SUPERVISED
    discrete_targets: ClassVar[bool] = True

    radius: Annotated[float, Field(gt=0, lt=1)] = 0.15
    """Two rows are neighbours on a feature if they differ by at most this share of its range."""

    def measures(self, train: Training) -> tuple[Floats, Redundancies]:
        relations, targets = Relations(train, self.radius), train.y.reshape(train.n_rows, -1).T
        return np.mean([relations.with_classes(y) for y in targets], axis=0), relations.with_feature
