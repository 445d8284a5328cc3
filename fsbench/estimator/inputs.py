"""From the X and y of the scikit-learn interface to Training."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_consistent_length, validate_data

from fsbench.arrays import Matrix
from fsbench.data.tasks import MULTILABEL
from fsbench.data.training import Training
from fsbench.estimator.base import Method
from fsbench.estimator.given_targets import GivenTargets, is_plain


@np.errstate(over="ignore", invalid="ignore")
def _is_finite(array: Any, dimensions: int) -> bool:
    """A sum of squares is the quickest test there is. If it overflows, the slow checks merely run too."""
    if not is_plain(array, dimensions, "biuf"):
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


def read_training(
    method: Method, X: Any, y: Any, groups: Any = None, unlabelled: Any = None
) -> tuple[Training, np.ndarray]:
    """Check the parameters and the data of a `fit`. Return the rows, and the classes if the task has any."""
    method.check()
    matrix = read_features(method, X, fitting=True)
    n, d = matrix.shape
    no_targets = y is None and not method.__sklearn_tags__().target_tags.required
    given = GivenTargets(np.zeros(n, int) if no_targets else y, type(method).__name__)
    task = method.task_ = given.task_for(method.tasks, getattr(method, "task", None))
    targets, classes, _ = task.read(given)
    if len(targets) != n or groups is not None:
        check_consistent_length(matrix, targets, groups)
    levels = np.zeros(d, np.int64)
    for j, categories in method.categories_.items():
        levels[j] = len(categories)
    codes = None if groups is None else pd.factorize(np.asarray(groups))[0]
    more = None if unlabelled is None else read_features(method, unlabelled, fitting=False)
    names = tuple(np.asarray(classes).tolist())
    train = Training(matrix, levels, targets, len(names), np.arange(n), codes, task, unlabelled=more, classes=names)
    if task not in method.tasks:  # to a multi-label method, each class is a label
        train = replace(train, y=train.Y, task=MULTILABEL[0])
    method.check_data(train)
    return train, np.asarray(classes)
