"""Validation inside the training rows, for every method that tries something out before it decides."""

from collections.abc import Callable, Iterable

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.data.prediction import Prediction
from fsbench.data.training import Training, shared
from fsbench.errors import InputError
from fsbench.evaluation.metrics import METRICS, Metric
from fsbench.evaluation.outcome import Outcome
from fsbench.evaluation.splits import assign_folds, deal_folds

type InnerFold = tuple[Training, Training]
"""The rows to fit on, and the rows to validate on."""


@shared
def inner_fold_numbers(train: Training, folds: int, seed: int | None) -> Ints:
    """A fold for each row. A group stays in one fold, and so do the copies of a row in a bootstrap sample.

    With no seed, plain single-label rows are not shuffled, which gives the folds of scikit-learn's `cv=5`.
    """
    units = train.rows if train.groups is None else train.groups
    if (count := len(np.unique(units))) < 2:
        raise InputError("inner validation needs more than 1 sample or group in the training rows.")
    strata = train.task.strata(train.y)
    if strata.ndim == 1 and count == train.n_rows:  # iterative stratification of labels is too slow to repeat here
        return assign_folds(strata, None, min(folds, count), seed)
    return deal_folds(strata, units, min(folds, count), seed or 0)


@shared
def inner_folds(train: Training, folds: int, seed: int | None) -> list[InnerFold]:
    numbers = inner_fold_numbers(train, folds, seed)
    tested = (numbers == fold for fold in range(numbers.max() + 1))
    return [(train.with_rows(np.flatnonzero(~test)), train.with_rows(np.flatnonzero(test))) for test in tested]


def inner_metric(name: str | None, train: Training) -> Metric:
    metric = METRICS[name or train.task.inner_metric]
    if train.task not in metric.tasks:
        raise InputError(f"'{metric.name}' does not fit this data. Try {train.task.inner_metric}.")
    return metric


def merit(metric: Metric, truth: Ints, prediction: Prediction) -> float:
    """The metric, signed so that higher is better; 0 where it is undefined."""
    value = metric.compute(Outcome(truth, *prediction))
    return 0.0 if np.isnan(value) else value if metric.higher_is_better else -value


def validate(
    folds: list[InnerFold], predict: Callable[[Training, Training], Iterable[Prediction]], metric: Metric
) -> Floats:
    """Folds × candidates: the merit of each prediction that `predict(fitting, validation)` makes."""
    return np.array([[merit(metric, held.y, said) for said in predict(fitting, held)] for fitting, held in folds])
