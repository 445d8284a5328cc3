"""Rows that belong together although no `groups` says so. Split apart, they would let noise pass for a finding."""

import re

import numpy as np
import pandas as pd
from scipy import sparse

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.dataset import Dataset
from fsbench.data.training import Training, take_columns

NAMED_AS_SUBJECT = re.compile(
    r"(patient|subject|participant|person|individual|donor|animal|mouse|speaker|user|customer|sample|specimen)"
    r"[_ .-]?(id|no|nr|num|number|code|name)?",
    re.IGNORECASE,
)
FEWEST = 10
"""A column with fewer values is a category, such as a site."""
REPEATS = 0.05
"""A smaller share of repeated rows cannot move a figure much."""


def as_groups(values: Floats | Ints) -> Ints | None:
    """A number for each value, if many values each name a few rows. A row with no value is alone."""
    codes = pd.factorize(values)[0]
    sizes, alone = np.bincount(codes[codes >= 0]), codes < 0
    if len(sizes) < FEWEST or sizes.max() > len(codes) / 4 or (sizes - 1).sum() < REPEATS * len(codes):
        return None
    codes[alone] = len(sizes) + np.arange(alone.sum())
    return codes.astype(np.int64)


def _each_value_has_one_class(data: Training, columns: Ints) -> Ints:
    """Those of `columns` in which that is so for many values, beyond chance, and not by a few thresholds."""
    for rows in (slice(300), slice(None)):  # the first rows rule out nearly all
        values = take_columns(data.matrix[rows], columns).T.copy()
        order = values.argsort(axis=1)
        steps, switches = np.diff(np.take_along_axis(values, order, axis=1)), np.diff(data.y[order]) != 0
        pure = ~(switches & (steps == 0)).any(axis=1)
        columns, steps, switches = columns[pure], steps[pure], switches[pure]
    distinct = 1 + (steps > 0).sum(axis=1)
    by_chance = ((data.class_sizes / data.n_rows) ** 2).sum() ** (steps == 0).sum(axis=1)
    unordered = (data.levels[columns] > 0) | (switches.sum(axis=1) >= np.maximum(distinct / 4, 2 * data.n_classes))
    return columns[unordered & (distinct >= 2 * FEWEST) & (by_chance < 1e-9)]


def subjects(dataset: Dataset) -> Bools:
    """Features that say whom a row is about, by their name or by how they follow the class."""
    data, found = dataset.everything, np.zeros(dataset.shape[1], bool)
    if not sparse.issparse(data.matrix):
        codes = np.flatnonzero(data.integral & (data.bounds[1] - data.bounds[0] >= FEWEST - 1))
        named = [f for f in codes if NAMED_AS_SUBJECT.fullmatch(dataset.feature_names[f])]
        for f in [*named, *(_each_value_has_one_class(data, codes) if dataset.task == "single" else ())]:
            found[f] = as_groups(data.matrix[:, f]) is not None
    return found


def copies(dataset: Dataset) -> Ints | None:
    """A number for each different row, if many rows are copies that chance cannot explain."""
    X = dataset.matrix
    if sparse.issparse(X):
        return None
    sample = np.ascontiguousarray(X[:, :: 1 + X.shape[1] // 32])
    if len(np.unique(sample.view(f"V{8 * sample.shape[1]}"))) > (1 - REPEATS) * len(X):  # the usual case, found quickly
        return None
    _, first, codes = np.unique(np.ascontiguousarray(X).view(f"V{8 * X.shape[1]}").ravel(), True, True)
    distinct = 1 + (np.diff(np.sort(sample[first], axis=0), axis=0) > 0).sum(axis=0)
    measured = np.count_nonzero(distinct > len(first) / 2) >= 3
    return as_groups(codes) if measured else None
