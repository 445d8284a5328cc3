"""The `y` of a `fit`: which task it stands for, and its reading as classes, labels or numbers."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from fsbench.data.tasks import CLASSIFICATION, MULTILABEL, REGRESSION, SINGLE, Task, Tasks, task_named
from fsbench.data.tasks.base import Targets
from fsbench.data.training import dense
from fsbench.errors import InputError

MANY_CLASSES = 20
"""With more different whole numbers than this, a fit says whether it took them for classes or for a quantity."""


def is_plain(array: Any, dimensions: int, kinds: str) -> bool:
    """Whether it is a NumPy array of this shape and type, and so needs none of scikit-learn's slow conversions."""
    return type(array) is np.ndarray and array.ndim == dimensions and array.size > 0 and array.dtype.kind in kinds


class GivenTargets:
    def __init__(self, y: Any, method_name: str) -> None:
        if y is None:
            raise InputError(f"{method_name} requires y to be passed, but the target y is None.")
        self.method_name = method_name
        self.categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        if self.categorical:
            self.y = pd.Categorical(y)
        else:
            self.y = y if is_plain(y, 1, "i") else check_array(dense(y), ensure_2d=False, dtype=None, input_name="y")

    def task_for(self, served: Tasks, asked: str | None) -> Task:
        """Return the task that the user asks for, or else the one that these targets suggest for such a method."""
        if asked is not None:
            if (task := task_named(asked)) not in served:
                raise InputError(f"{self.method_name} does not serve {task.adjective} data. Choose another.", "task")
            return task
        if set(served).isdisjoint(CLASSIFICATION):
            return task_named(served[0])
        if self.y.ndim == 2 and self.y.shape[1] > 1:
            if MULTILABEL[0] not in served:
                raise InputError(f"{self.method_name} takes one class a row. For labels, wrap it in binary_relevance.")
            return MULTILABEL[0]
        return REGRESSION[0] if REGRESSION[0] in served and self._is_quantity() else SINGLE[0]

    def _is_quantity(self) -> bool:
        """Fractions are a quantity, and so are whole numbers if most rows have one of their own."""
        y = self.y
        if (
            self.categorical
            or y.dtype.kind not in "iuf"
            or (y.dtype.kind != "f" and int(y.max()) - int(y.min()) < MANY_CLASSES)
        ):
            return False
        if (y != np.rint(y)).any():
            return True
        if (count := len(np.unique(y))) <= MANY_CLASSES:
            return False
        quantity = count > len(y) / 2
        taken, other, task = (
            ("a quantity", "classes", "single") if quantity else ("classes", "a quantity", "regression")
        )
        message = f"the {count} whole numbers in y are taken for {taken}. If they are {other}, pass task={task!r}."
        warnings.warn(message, stacklevel=5)
        return quantity

    def as_classes(self) -> Targets:
        """Categories keep their order, and other classes are sorted."""
        y, known = self.y, np.ones(len(self.y), bool)
        if self.categorical:
            if (y.codes < 0).any():
                raise InputError(f"y is missing in row {y.codes.argmin()}. Leave such rows out.")
            return Targets(y.codes.astype(np.int64), y.categories.to_numpy(), known)
        if is_plain(y, 1, "i") and y.min() >= 0 and y.max() < len(y):
            present = np.bincount(y) > 0
            return Targets((present.cumsum() - 1)[y], np.flatnonzero(present).astype(y.dtype), known)
        y = column_or_1d(y, warn=True)
        if y.dtype.kind not in "biuU":
            check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        return Targets(codes.astype(np.int64), classes, known)

    def as_labels(self) -> Targets:
        y = self.y
        if y.ndim != 2 or not (((y == 0) | (y == 1)).all() or ((y == -1) | (y == 1)).all()):
            raise InputError("a y with several columns holds labels, which are 0/1 or -1/+1.")
        return Targets(np.ascontiguousarray(y == 1).view(np.uint8), np.arange(y.shape[1]), np.ones(len(y), bool))

    def as_numbers(self, columns: int) -> Targets:
        y = check_array(self.y, ensure_2d=False, dtype=np.float64, input_name="y")
        y = column_or_1d(y, warn=True)[:, None] if columns == 1 else y
        if y.shape[1:] != (columns,):
            raise InputError(f"y must have {columns} columns of numbers for this task.")
        return Targets(y, [], np.ones(len(y), bool))
