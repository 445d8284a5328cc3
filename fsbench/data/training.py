"""The training rows as a method sees them. Test rows are not in here, so a method cannot leak."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, NamedTuple, cast

import numpy as np
from scipy import sparse

from fsbench.arrays import Bools, Floats, Ints, Matrix
from fsbench.data.limits import check_dense
from fsbench.data.memo import Memo
from fsbench.data.tasks import MULTILABEL, SINGLE, Task
from fsbench.kernels.column_stats import column_stats


def shared[Derived: Callable[..., Any]](derive: Derived) -> Derived:
    """Compute `derive(train, *args)` once for all the methods of a split. Nobody may alter the result."""

    @wraps(derive)
    def lookup(train: Training, *args: Any) -> Any:
        return train.memo.get((derive, *args), lambda: derive(train, *args))

    return cast(Derived, lookup)


def shared_by_labels[Derived: Callable[..., Any]](derive: Derived) -> Derived:
    """As `shared`, for what ignores the targets: the problems that `with_classes` makes share it too."""
    lookup = shared(derive)
    return cast(Derived, wraps(derive)(lambda train, *args: lookup(train.origin or train, *args)))


def dense(matrix: Matrix) -> Floats:
    if not sparse.issparse(matrix):
        return matrix
    check_dense(*matrix.shape)
    return matrix.toarray(order="C")


def take_columns(matrix: Matrix, columns: Ints) -> Matrix:
    if sparse.issparse(matrix):
        return matrix[:, columns]
    if len(columns) > 16 and (np.diff(columns) == 1).all():
        return matrix[:, columns[0] : columns[-1] + 1].copy()
    return np.ascontiguousarray(np.take(matrix, columns, axis=1))


class Declared(NamedTuple):
    """How many of the first values a file's header declares. These count even where no training row has them."""

    values: Ints
    """For each feature."""
    classes: int


@dataclass(frozen=True, eq=False)
class Training:
    matrix: Matrix
    levels: Ints
    """The number of values of each nominal feature, declared or seen; 0 for a numeric one."""
    y: np.ndarray
    """The targets as the task encodes them: class numbers (int64), a 0/1 matrix of labels (uint8) or numbers."""
    n_classes: int
    """The number of classes, declared or seen, or of labels. Some may have no row. It is 0 in regression."""
    rows: Ints
    """Each row's number in its data set. A bootstrap sample repeats rows."""
    groups: Ints | None = None
    task: Task = SINGLE[0]
    whole: Bools | None = None
    """Set when the features were scaled: which of them were whole numbers before."""
    unlabelled: Matrix | None = None
    """In a semi-supervised run, the training rows whose targets are hidden."""
    parents: Ints | None = None
    """With a label hierarchy, each label's parent; -1 at the top."""
    classes: tuple[Any, ...] | None = None
    """The classes or labels as the user wrote them, in the order of their numbers. None for a derived problem."""
    all_classes: tuple[Any, ...] | None = None
    """Set if the data set has classes that these rows lack. It serves only for parameters such as `class_weight`."""
    ties_by_position: bool = False
    """Whether the earlier of two equally near rows wins, as `ties: first` and `ties: weka` ask."""
    declared: Declared | None = None
    """Set only on all the rows of a data set, for the `Recoding` that each split makes before a method runs."""
    origin: Training | None = field(default=None, init=False, repr=False)
    memo: Memo = field(default_factory=Memo, init=False, repr=False)

    @property
    def n_rows(self) -> int:
        return self.matrix.shape[0]

    @property
    def width(self) -> int:
        return self.matrix.shape[1]

    @property
    @shared_by_labels
    def X(self) -> Floats:
        """Rows × features, dense."""
        return dense(self.matrix)

    @property
    @shared_by_labels
    def columns(self) -> Floats:
        """Features × rows, dense."""
        return self.X.T.copy()

    @property
    @shared_by_labels
    def sorted_rows(self) -> Ints:
        """For each feature, the rows by ascending value, missing ones last."""
        return np.argsort(self.columns, axis=1)

    @property
    @shared
    def bounds(self) -> tuple[Floats, Floats]:
        """Each feature's least and greatest known value; NaN if it has none."""
        return self._column_stats[0], self._column_stats[1]

    @property
    def integral(self) -> Bools:
        """Which features hold only whole numbers, or did before they were scaled."""
        return self._column_stats[2] == 0 if self.whole is None else self.whole

    @property
    @shared_by_labels
    def _column_stats(self) -> Floats:
        return column_stats(self.matrix)

    @property
    @shared_by_labels
    def constant(self) -> Bools:
        low, high = self.bounds
        return ~(low < high)

    @property
    def incomplete(self) -> Bools:
        """Which features have missing values."""
        return np.isnan(self._column_stats[3])

    @property
    def complete(self) -> bool:
        return not self.incomplete.any()

    @property
    @shared
    def class_sizes(self) -> Ints:
        """How many rows have each class or label."""
        return self.task.class_sizes(self)

    def private(self) -> Training:
        """A copy that shares nothing, for code that might alter it."""
        return copy.deepcopy(replace(self))

    def with_matrix(self, matrix: Matrix) -> Training:
        """The same rows described by other, numeric, features."""
        return replace(self, matrix=matrix, levels=np.zeros(matrix.shape[1], np.int64), whole=None, unlabelled=None)

    def with_rows(self, positions: Ints) -> Training:
        groups = None if self.groups is None else self.groups[positions]
        return replace(
            self, matrix=self.matrix[positions], y=self.y[positions], rows=self.rows[positions], groups=groups
        )

    def with_columns(self, columns: Ints) -> Training:
        return replace(
            self,
            matrix=take_columns(self.matrix, columns),
            levels=self.levels[columns],
            whole=None if self.whole is None else self.whole[columns],
            unlabelled=None if self.unlabelled is None else take_columns(self.unlabelled, columns),
        )

    def with_classes(self, y: Ints, n_classes: int) -> Training:
        """The same rows with a class for each, as when a multi-label problem is transformed."""
        return self._with_targets(SINGLE[0], np.array(y, dtype=np.int64), n_classes)

    def with_labels(self, Y: Ints) -> Training:
        """The same rows with other labels, as a 0/1 matrix."""
        return self._with_targets(MULTILABEL[0], np.ascontiguousarray(Y, np.uint8), Y.shape[1])

    def _with_targets(self, task: Task, y: np.ndarray, n_classes: int) -> Training:
        problem = replace(self, task=task, y=y, n_classes=n_classes, parents=None, classes=None, all_classes=None)
        object.__setattr__(problem, "origin", self.origin or self)
        return problem

    @property
    @shared
    def Y(self) -> Ints:
        """The targets as a 0/1 matrix: the labels, or an indicator for each class."""
        return self.task.indicators(self)

    @property
    @shared
    def target_matrix(self) -> Floats:
        """The targets as columns of numbers: class indicators, labels, or the one column of a regression."""
        return self.task.target_matrix(self)

    @property
    def discretised(self) -> Training:
        """The same rows with classes or labels. A numeric target is cut into bins of equal frequency."""
        return self.task.discretised(self)

    def target_distances(self, others: Ints) -> Floats:
        """How far, from 0 to 1, the target of row i is from that of each of the rows `others[i]`."""
        return self.task.target_distances(self, others)
