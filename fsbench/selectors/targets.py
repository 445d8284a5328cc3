"""A numeric target in the forms that selectors need. None of them depends on the target's units or offset."""

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats
from fsbench.data.preparation import one_hot
from fsbench.data.tasks import NUMERIC
from fsbench.data.tasks.regression import quantile_bins
from fsbench.data.training import Training, shared
from fsbench.selectors.scatter import column_moments, encoded, per_feature

MDL_TARGET_BINS = 3
"""The MDL rule charges a cut for every class, so with more bins it would leave many useful features uncut."""


def with_binned_target(train: Training, bins: int) -> Training:
    """Cut a numeric target into at most so many classes of equal frequency. Classes and labels stay as they are."""
    return _binned(train, bins) if train.task in NUMERIC else train.task.discretised(train)


@shared
def _binned(train: Training, bins: int) -> Training:
    classes = quantile_bins(train.target_matrix[:, 0], bins)
    return train.with_classes(classes, int(classes.max()) + 1)


@shared
def standard_target(train: Training) -> Floats:
    """Return a numeric target with mean 0 and variance 1, or zeros if it is constant."""
    if np.ptp(y := train.target_matrix[:, 0]) == 0:
        return np.zeros(train.n_rows)
    share = (y - y.min()) / np.ptp(y)
    return (share - share.mean()) / share.std()


def unitless_targets(train: Training) -> Floats:
    """Return `train.target_matrix`, with a numeric target standardised."""
    return standard_target(train)[:, None] if train.task in NUMERIC else train.target_matrix


@shared
def varied_targets(train: Training) -> Floats:
    """Return the columns of `unitless_targets` that vary. No feature can tell anything about the others."""
    targets = unitless_targets(train)
    return np.ascontiguousarray(targets[:, np.ptp(targets, axis=0) > 0])


@shared
def _correlations(train: Training) -> Floats:
    """Return the absolute Pearson correlation of each encoded column with a numeric target."""
    X, target = encoded(train), standard_target(train)
    means, squares = column_moments(X)
    # BLAS may round two equal columns differently, so dense ones go to einsum.
    products = target @ X if sparse.issparse(X) else np.einsum("i,if->f", target, X - means)
    varies = (squares > 0) & ~train.constant[one_hot(train).source]
    return np.minimum(np.abs(products) / np.sqrt(np.where(varies, squares * train.n_rows, np.inf)), 1)


@shared
def value_shares(train: Training) -> Floats:
    """Return each encoded column's weight in its feature: the frequency of a one-hot value, and otherwise 1."""
    return np.where(train.levels[one_hot(train).source] > 2, column_moments(encoded(train))[0], 1)


def target_correlations(train: Training) -> Floats:
    """Return each feature's absolute correlation with a numeric target. A nominal one averages over its values."""
    return per_feature(train, value_shares(train) * _correlations(train))


def explained_variance(train: Training) -> Floats:
    """Return the R² of a numeric target's regression on each feature, or on the indicators of a nominal one."""
    shares = value_shares(train)
    return np.minimum(per_feature(train, np.where(shares < 1, 1 - shares, 1) * _correlations(train) ** 2), 1)


def regression_f(train: Training) -> Floats:
    """Return the F statistic of each regression in `explained_variance`. It is infinite for a perfect fit."""
    explained = explained_variance(train)
    slopes = np.maximum(per_feature(train, (value_shares(train) > 0).astype(float)) - 1, 1)
    with np.errstate(divide="ignore"):
        return explained / (1 - explained) * np.maximum(train.n_rows - slopes - 1, 1) / slopes
