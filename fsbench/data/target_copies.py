"""Features that are the target in another form. A selector would find them, and the result would mean nothing."""

import numpy as np
import pandas as pd

from fsbench.arrays import Bools
from fsbench.data.training import Training, dense, take_columns


def copies_of_classes(data: Training) -> Bools:
    """Find the features that take one value in each class, and another in every other."""
    y, first = pd.factorize(data.y)[0], np.flatnonzero(~pd.Series(data.y).duplicated())
    typical = dense(data.matrix[first])
    for c in np.flatnonzero(np.isnan(typical).any(axis=1)):
        unknown = np.flatnonzero(np.isnan(typical[c]))
        typical[c, unknown] = np.fmax.reduce(dense(take_columns(data.matrix[np.flatnonzero(y == c)], unknown)), axis=0)
    candidates = np.flatnonzero((np.diff(np.sort(typical, axis=0), axis=0) > 0).all(axis=0))
    for rows in (np.arange(0, len(y), max(1, len(y) // 16)), np.arange(len(y))):
        values = dense(take_columns(data.matrix[rows] if len(rows) < len(y) else data.matrix, candidates))
        same = values == typical[:, candidates][y[rows]]
        candidates = candidates[
            (same | np.isnan(values)).all(axis=0) & (same.mean(axis=0) >= 0.5 * (len(rows) == len(y)))
        ]
    return np.isin(np.arange(data.width), candidates)


def copies_of_labels(data: Training) -> Bools:
    """Find the 0/1 features that equal a label with at least ten rows, or its opposite."""
    low, high = data.bounds
    binary = np.flatnonzero(data.integral & (low == 0) & (high == 1))
    X = take_columns(data.matrix, binary)
    both, ones, sizes = X.T @ data.y.astype(float), np.asarray(X.sum(axis=0)).reshape(-1, 1), data.class_sizes
    same = ((both == ones) & (both == sizes)) | ((both == 0) & (ones + sizes == data.n_rows))
    return np.isin(np.arange(data.width), binary[(same & (sizes >= 10)).any(axis=1)])


def copies_of_quantity(data: Training) -> Bools:
    """Find the features that rise or fall with a numeric target without exception, as its logarithm or other units do.

    The feature may be rounded, as long as it keeps more than half of the target's distinct values.
    """
    order, candidates = np.argsort(data.y, kind="stable"), np.flatnonzero(~data.constant & (data.levels == 0))
    distinct, found = len(np.unique(data.y)), np.zeros(data.width, bool)
    if data.n_rows < 15 or distinct < 2:
        return found
    sample = dense(take_columns(data.matrix[order[:: max(1, data.n_rows // 32)]], candidates))
    steps = np.diff(sample, axis=0)  # a few rows rule out nearly all
    for feature in candidates[~((steps > 0).any(axis=0) & (steps < 0).any(axis=0)) & (steps != 0).any(axis=0)]:
        values = dense(data.matrix[:, [feature]]).ravel()[order]
        known = ~np.isnan(values)
        changes, rises = np.sign(np.diff(values[known])), np.diff(data.y[order][known]) > 0
        monotone = not changes[~rises].any() and abs(changes.sum()) == np.count_nonzero(changes)
        found[feature] = monotone and known.mean() >= 0.5 and np.count_nonzero(changes) > rises.sum() / 2
    return found
