"""Numbering categories and classes as if the training rows were the only rows.

A loaded table numbers every value that any row has. If a method were given those numbers, a category that only test
rows have would widen the one-hot columns, change the count of values and shift the codes of the others.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from fsbench.arrays import Bools, Floats, Ints, Matrix
from fsbench.data.training import Training, take_columns


def _places(matrix: Matrix, columns: Ints, starts: Ints) -> Floats:
    """Where the value of each stored cell of `columns` is in one long list of all their values. NaN if missing."""
    block = take_columns(matrix, columns)
    return block.data + starts[block.indices] if sparse.issparse(block) else block + starts


@dataclass(frozen=True)
class Recoding:
    """Keeps the values and classes that are declared or that training rows have, in their order."""

    columns: Ints
    """The nominal features that have values which their file does not declare."""
    starts: Ints
    """Where each of these features' values begin in `kept_values`."""
    kept_values: Bools
    kept_classes: Ints
    """The data set's numbers of the classes, or labels, that are kept."""

    @classmethod
    def fit(cls, train: Training) -> Self:
        declared_values, declared_classes = train.declared or (train.levels, train.n_classes)
        columns = np.flatnonzero(train.levels > declared_values)
        counts = train.levels[columns]
        starts = np.cumsum(counts) - counts
        kept = np.arange(counts.sum()) < np.repeat(starts + declared_values[columns], counts)
        for matrix in (train.matrix, train.unlabelled):
            if matrix is not None and len(columns):
                places = _places(matrix, columns, starts)
                kept[places[~np.isnan(places)].astype(np.int64)] = True
        classes = (np.arange(train.n_classes) < declared_classes) | (train.class_sizes > 0)
        # Training rows that have no label at all still need columns of targets.
        return cls(columns, starts, kept, np.flatnonzero(classes | ~classes.any()))

    def features(self, matrix: Matrix) -> Matrix:
        """Any rows with the new codes. A category that is not kept becomes a missing value."""
        if self.kept_values.all():
            return matrix
        before = np.cumsum(self.kept_values) - self.kept_values
        first = np.repeat(before[self.starts], np.diff(self.starts, append=len(before)))
        codes = np.append(np.where(self.kept_values, before - first, np.nan), np.nan)
        new = codes[np.nan_to_num(_places(matrix, self.columns, self.starts), nan=-1).astype(np.int64)]
        matrix = matrix.copy()
        if sparse.issparse(matrix):  # a sparse file declares the first value, so omitted cells keep the code 0
            matrix.data[np.isin(matrix.indices, self.columns)] = new
        else:
            matrix[:, self.columns] = new
        return matrix

    def training(self, train: Training) -> Training:
        """The rows that this was fitted on, with the new codes and class numbers."""
        levels, kept = train.levels.copy(), self.kept_classes
        levels[self.columns] = np.add.reduceat(self.kept_values, self.starts, dtype=np.int64)
        train = replace(
            train,
            matrix=self.features(train.matrix),
            levels=levels,
            groups=None if train.groups is None else np.unique(train.groups, return_inverse=True)[1],
            unlabelled=None if train.unlabelled is None else self.features(train.unlabelled),
            declared=None,
        )
        if len(kept) == train.n_classes:
            return train
        return replace(
            train,
            y=train.task.with_classes_kept(train.y, kept),
            n_classes=len(kept),
            classes=train.classes and tuple(train.classes[number] for number in kept),
            all_classes=train.classes,
        )

    def value_names(self, names: list[tuple[str, ...] | None]) -> list[tuple[str, ...] | None]:
        """The names of each feature's values, without those that are not kept."""
        names = list(names)
        for column, start in zip(self.columns.tolist(), self.starts.tolist(), strict=True):
            names[column] = tuple(
                name for place, name in enumerate(names[column] or (), start) if self.kept_values[place]
            )
        return names
