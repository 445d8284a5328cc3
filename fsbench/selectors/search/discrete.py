"""Criteria that group the rows by their binned values on a subset. With labels, each set of labels is a class."""

from typing import Any

import numpy as np
from scipy.special import xlogy

from fsbench.arrays import Floats, Ints
from fsbench.data.label_sets import powerset
from fsbench.data.training import Training
from fsbench.kernels.partition import completions, impurities, refine
from fsbench.selectors.information.codes import Codes
from fsbench.selectors.search.criterion import Criterion


class Grouping(Criterion):
    """A criterion that is computed from the two sums that `partition.impurities` takes over the groups of rows.

    A subclass implements `value`, which turns the sums into J. It may override `table`, which gives the term that a
    count of rows contributes to the second sum.
    """

    def __init__(self, train: Training, codes: Codes) -> None:
        super().__init__()
        self.train = train
        self.y, n = train.y if train.task == "single" else powerset(train)[0].y, train.n_rows
        self.codes, self._splits, self._table = codes, codes.highest > 0, self.table(np.arange(n + 1.0))
        self._one_group = np.zeros((6, max(n, int(codes.highest.max())) + 1), np.int64)
        self._one_group[0, :n], self._one_group[1, 0] = np.argsort(self.y, kind="stable"), n
        self._no_feature = np.zeros((1, n), codes.highest.dtype), np.arange(1)
        self.at_start = self._sums(np.arange(0))[1]

    def table(self, sizes: Floats) -> Floats:
        return sizes

    def value(self, minority: Any, spread: Any) -> Any:
        raise NotImplementedError

    def _partition(self, columns: Ints) -> tuple[Ints, int]:
        partition, groups = self._one_group.copy(), 1
        for part, _ in self.codes.batches(columns[self._splits[columns]]):
            if groups:
                groups = refine(*self.codes.take(part), self.y, partition, groups)
        return partition, groups

    def _sums(self, columns: Ints) -> list[float]:
        impurities(*self._no_feature, self.y, *self._partition(columns), self._table, sums := np.empty((1, 2)))
        return sums[0].tolist()

    def measure(self, columns: Ints) -> float:
        return self.value(*self._sums(columns))

    def measure_steps(self, base: Ints, candidates: Ints, adding: bool) -> Floats:
        if not adding:
            # A feature with one code splits nothing, so J is the same without any of those.
            whole = None if self._splits[candidates].all() else self.measure(base)
            return np.array([self.measure(base[base != f]) if self._splits[f] else whole for f in candidates.tolist()])
        partition, sums = self._partition(base), np.empty((len(candidates), 2))
        for part, at in self.codes.batches(candidates):
            impurities(*self.codes.take(part), self.y, *partition, self._table, sums[at])
        return self.value(sums[:, 0], sums[:, 1])

    def ceilings(self, columns: Ints, starts: Ints) -> Floats:
        if self.codes.sparse:
            return super().ceilings(columns, starts)
        counts = len(columns) - 1 - starts[:, -1]
        sums = np.empty((counts.sum(), 2))
        completions(*self.codes.take(columns), starts, self.y, self._one_group, self._table, sums)
        return np.maximum.reduceat(self.value(sums[:, 0], sums[:, 1]), counts.cumsum() - counts)

    def cost(self, size: int) -> float:
        return 4.0 * len(self.y) * size

    def cost_of_steps(self, base: Ints, candidates: Ints, adding: bool) -> float:
        if adding:
            return self.cost(len(base)) + 4.0 * len(self.y) * len(candidates)
        return super().cost_of_steps(base, candidates, adding)


class Consistency(Grouping):
    """The share of rows in the majority class of their group: one minus the inconsistency rate."""

    def value(self, minority: Any, spread: Any) -> Any:
        return 1 - minority / len(self.y)


class InformationGain(Grouping):
    """The mutual information I(S;y) between the subset and the class, in bits."""

    def table(self, sizes: Floats) -> Floats:
        return xlogy(sizes, sizes) / np.log(2)

    def value(self, minority: Any, spread: Any) -> Any:
        return (self.at_start - spread) / len(self.y)


class SeparatedPairs(Grouping):
    """Of the pairs of rows of different classes, the share that differ on the subset."""

    def table(self, sizes: Floats) -> Floats:
        return sizes**2 / 2

    def value(self, minority: Any, spread: Any) -> Any:
        return 1 - spread / max(self.at_start, 1)
