"""Which foreign models take missing values themselves. They get them, since a gap may be what predicts the class."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import get_tags

from fsbench.arrays import Matrix
from fsbench.data.limits import stays_sparse
from fsbench.data.training import Training, dense
from fsbench.estimator.external import own_copy, takes_sparse

_BOOSTERS = {"xgboost", "lightgbm", "catboost"}
"""These libraries take missing values even in a sparse matrix."""
_PASS_THEM_ON = {"sklearn", "imblearn", "mlxtend"}
"""Their meta-estimators hand missing values to the estimators inside, or else raise a ValueError."""


def _libraries(estimator: Any) -> set[str]:
    return {kind.__module__.partition(".")[0] for kind in type(estimator).__mro__}


def _estimators_in(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _estimators_in(item)
    elif hasattr(value, "fit") and not isinstance(value, type):
        yield value


def _inner(estimator: Any) -> list[Any]:
    params = estimator.get_params(deep=False) if hasattr(estimator, "get_params") else {}
    return list(_estimators_in([value for key, value in params.items() if key != "final_estimator"]))


def _imputes(estimator: Any) -> bool:
    return "Imputer" in type(estimator).__name__ or any(map(_imputes, _inner(estimator)))


def _says_so(estimator: Any) -> bool:
    if hasattr(estimator, "_more_tags") and estimator._more_tags().get("allow_nan"):
        return True
    with suppress(AttributeError):  # it has no tags
        return bool(get_tags(estimator).input_tags.allow_nan)
    return False


def takes_missing(estimator: Any) -> bool:
    """Go by an attribute `allow_nan`, by scikit-learn's tag of that name, and by the estimators inside."""
    if hasattr(estimator, "allow_nan"):
        return bool(estimator.allow_nan)
    if _libraries(estimator) & {*_BOOSTERS, "skrebate"} or "Imputer" in type(estimator).__name__:
        return True
    if isinstance(getattr(estimator, "steps", None), list):  # a pipeline: each step up to an imputer must take them
        steps = list(_estimators_in(estimator.steps))
        last = next((position for position, step in enumerate(steps) if _imputes(step)), len(steps))
        return all(map(takes_missing, steps[: last + 1]))
    inner = _inner(estimator)
    passes_on = bool(inner) and type(estimator).__module__.partition(".")[0] in _PASS_THEM_ON
    return (passes_on or _says_so(estimator)) and all(map(takes_missing, inner))


def gets_missing(estimator: Any, train: Training) -> bool:
    """scikit-learn's trees take missing values only in a dense table, which large sparse data must not become."""
    if not takes_missing(estimator):
        return False
    if stays_sparse(train.matrix) and takes_sparse(estimator) and not _libraries(estimator) & _BOOSTERS:
        if not train.complete:
            name = type(estimator).__name__
            warnings.warn(
                f"{name} gets imputed values, since this sparse data is too large to make dense.", stacklevel=1
            )
        return False
    return True


def call_with_missing[Value](
    call: Callable[[Matrix], Value], estimator: Any, with_gaps: Matrix | None, imputed: Callable[[], Matrix]
) -> tuple[Value, bool]:
    """Call with the estimator's own copy of the rows, and also return whether they were not imputed.

    `with_gaps` is None for an estimator that takes no missing values. Some libraries claim for all their classes
    that they do, so one that refuses them gets the imputed rows after all.
    """
    if with_gaps is not None:
        if not np.isnan(with_gaps.data if sparse.issparse(with_gaps) else with_gaps).any():
            return call(own_copy(estimator, with_gaps)), True
        rows = own_copy(estimator, with_gaps if _libraries(estimator) & _BOOSTERS else dense(with_gaps))
        with nullcontext() if hasattr(estimator, "allow_nan") else suppress(ValueError):
            return call(rows), True
    return call(own_copy(estimator, imputed())), False
