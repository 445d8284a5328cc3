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
from fsbench.kernels.survey import survey
from fsbench.registry import Task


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
    y: Ints
    """A class number for each row (int64) or, for multi-label data, a 0/1 matrix (uint8)."""
    n_classes: int
    """The number of classes, declared or seen, or of labels. Some may have no row."""
    rows: Ints
    """Each row's number in its data set. A bootstrap sample repeats rows."""
    groups: Ints | None = None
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
    def task(self) -> Task:
        return "single" if self.y.ndim == 1 else "multilabel"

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
        return self._survey[0], self._survey[1]

    @property
    def integral(self) -> Bools:
        """Which features hold only whole numbers, or did before they were scaled."""
        return self._survey[2] == 0 if self.whole is None else self.whole

    @property
    @shared_by_labels
    def _survey(self) -> Floats:
        return survey(self.matrix)

    @property
    @shared_by_labels
    def constant(self) -> Bools:
        low, high = self.bounds
        return ~(low < high)

    @property
    def incomplete(self) -> Bools:
        """Which features have missing values."""
        return np.isnan(self._survey[3])

    @property
    def complete(self) -> bool:
        return not self.incomplete.any()

    @property
    @shared
    def class_sizes(self) -> Ints:
        return np.bincount(self.y, minlength=self.n_classes) if self.y.ndim == 1 else self.y.sum(0, dtype=np.int64)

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
        problem = replace(
            self, y=np.array(y, dtype=np.int64), n_classes=n_classes, parents=None, classes=None, all_classes=None
        )
        object.__setattr__(problem, "origin", self.origin or self)
        return problem

    @property
    @shared
    def Y(self) -> Ints:
        """The targets as a 0/1 matrix: the labels, or an indicator for each class."""
        return self.y if self.y.ndim == 2 else (self.y[:, None] == np.arange(self.n_classes)).view(np.uint8)
