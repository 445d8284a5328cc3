"""From the X and y of the scikit-learn interface to Training."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d, validate_data

from fsbench.arrays import Ints, Matrix
from fsbench.data.training import Training, dense
from fsbench.errors import InputError
from fsbench.methods.base import Method


def _is_plain(array: Any, dimensions: int, kinds: str) -> bool:
    return type(array) is np.ndarray and array.ndim == dimensions and array.size > 0 and array.dtype.kind in kinds


@np.errstate(over="ignore", invalid="ignore")
def _is_finite(array: Any, dimensions: int) -> bool:
    """A sum of squares is the quickest test there is. If it overflows, the slow checks merely run too."""
    if not _is_plain(array, dimensions, "biuf"):
        return False
    return array.dtype.kind != "f" or bool(np.isfinite((flat := array.ravel("K")) @ flat))


def read_features(method: Method, X: Any, fitting: bool) -> Matrix:
    """X as a matrix. A data frame's categorical and text columns are nominal; a new value counts as missing."""
    framed = isinstance(X, pd.DataFrame)
    if fitting:
        kinds = enumerate(X.infer_objects().dtypes) if framed else ()
        nominal = (j for j, kind in kinds if kind.kind == "O")
        method.categories_ = {j: X.iloc[:, j].astype("category").cat.categories for j in nominal}
    if method.categories_:
        X = X.copy(deep=False) if framed else pd.DataFrame(X)
        for j, categories in method.categories_.items():
            if j < X.shape[1]:
                codes = categories.get_indexer(X.iloc[:, j].astype(object))
                X.isetitem(j, np.where(codes < 0, np.nan, codes))
    # scikit-learn's checks take longer than a small fit, and a plain matrix of finite numbers needs none of them.
    plain = _is_finite(X.data, 1) if getattr(X, "format", "") == "csr" and X.ndim == 2 else _is_finite(X, 2)
    options = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}
    X = validate_data(method, X, reset=fitting, skip_check_array=plain, **options)
    if not sparse.issparse(X):
        return np.require(X, np.float64, ["C", "W"])  # one layout, so that each kernel is compiled once
    usable = X.has_canonical_format and all(part.flags.carray for part in (X.data, X.indices, X.indptr))
    matrix = sparse.csr_array(X, dtype=np.float64, copy=not usable)
    matrix.has_canonical_format = usable
    matrix.sum_duplicates()
    return matrix


def read_targets(method: Method, y: Any) -> tuple[Ints, np.ndarray]:
    """Class numbers and the classes, or a 0/1 matrix and the label numbers. Categories keep their order."""
    if y is None:
        raise InputError(f"{type(method).__name__} requires y to be passed, but the target y is None.")
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        values = pd.Categorical(y)
        if (values.codes < 0).any():
            raise InputError(f"y is missing in row {values.codes.argmin()}. Leave such rows out.")
        return values.codes.astype(np.int64), values.categories.to_numpy()
    if _is_plain(y, 1, "i") and y.min() >= 0 and y.max() < len(y):
        present = np.bincount(y) > 0
        return (present.cumsum() - 1)[y], np.flatnonzero(present).astype(y.dtype)
    y = check_array(dense(y), ensure_2d=False, dtype=None, input_name="y")
    if y.ndim == 2 and y.shape[1] > 1:
        if "multilabel" not in method.tasks:
            raise InputError(f"{type(method).__name__} takes one class a row. For labels, wrap it in binary_relevance.")
        if not (((y == 0) | (y == 1)).all() or ((y == -1) | (y == 1)).all()):
            raise InputError("a y with several columns holds labels, which are 0/1 or -1/+1.")
        return np.ascontiguousarray(y == 1).view(np.uint8), np.arange(y.shape[1])
    y = column_or_1d(y, warn=True)
    if y.dtype.kind not in "biuU":
        check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    return codes.astype(np.int64), classes


def read_training(
    method: Method, X: Any, y: Any, groups: Any = None, unlabelled: Any = None
) -> tuple[Training, np.ndarray]:
    """Check the parameters and the data of a `fit`. Returns the rows and their classes."""
    method.check()
    matrix = read_features(method, X, fitting=True)
    n, d = matrix.shape
    no_targets = y is None and not method.__sklearn_tags__().target_tags.required
    targets, classes = read_targets(method, np.zeros(n, int) if no_targets else y)
    if len(targets) != n or groups is not None:
        check_consistent_length(matrix, targets, groups)
    levels = np.zeros(d, np.int64)
    for j, categories in method.categories_.items():
        levels[j] = len(categories)
    codes = None if groups is None else pd.factorize(np.asarray(groups))[0]
    more = None if unlabelled is None else read_features(method, unlabelled, fitting=False)
    train = Training(
        matrix, levels, targets, len(classes), np.arange(n), codes, unlabelled=more, classes=tuple(classes.tolist())
    )
    method.multilabel_ = train.task == "multilabel"
    if train.task not in method.tasks:  # to a multi-label method, each class is a label
        train = replace(train, y=train.Y)
    method.check_data(train)
    return train, classes
