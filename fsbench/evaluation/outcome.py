"""A model's predictions beside the truth, and the counts that metrics are made of."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.kernels.labels import rank_labels


class Counts(NamedTuple):
    hits: Ints
    true: Ints
    predicted: Ints


class Ranks(NamedTuple):
    one_error: Floats
    coverage: Floats
    ranking_loss: Floats
    average_precision: Floats


def rankable(truth: Ints) -> Bools:
    """A row with no label, or with all of them, cannot be ranked wrongly."""
    sizes = truth.sum(axis=1, dtype=np.int32)
    return (sizes > 0) & (sizes < truth.shape[1])


@dataclass(frozen=True)
class Outcome:
    truth: np.ndarray
    labels: np.ndarray
    scores: Floats

    @cached_property
    def by_class(self) -> Counts:
        """For each label, or each class that occurs in the truth or the predictions."""
        if self.truth.ndim == 2:
            return self._along(0)
        parts = self.truth[self.truth == self.labels], self.truth, self.labels
        counts = np.array([np.bincount(part, minlength=self.scores.shape[1]) for part in parts])
        return Counts(*counts[:, counts.any(axis=0)])

    @cached_property
    def contingency(self) -> Ints:
        """How many rows of each class (a row of the table) are in each cluster (a column). None of them is empty."""
        (classes, row), (clusters, column) = np.unique_inverse(self.truth), np.unique_inverse(self.labels)
        cells = np.bincount(row * len(clusters) + column, minlength=len(classes) * len(clusters))
        return cells.reshape(len(classes), len(clusters))

    @cached_property
    def by_row(self) -> Counts:
        return self._along(1)

    @cached_property
    def by_rank(self) -> Ranks:
        """For each row that has some labels but not all."""
        table = np.empty((len(Ranks._fields), len(self.truth)))
        rank_labels(self.truth, np.require(self.scores, float, ["C", "W"]), table)
        return Ranks(*table[:, rankable(self.truth) & ~np.isnan(self.scores[0, 0])])

    def _along(self, axis: int) -> Counts:
        parts = self.truth & self.labels, self.truth, self.labels
        return Counts(*(part.sum(axis, dtype=np.int32) for part in parts))
