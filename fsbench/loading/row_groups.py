"""Rows that belong together although no `groups` says so. Split apart, they would let noise pass for a finding."""

import re

import numpy as np
import pandas as pd
from scipy import sparse

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.dataset import Dataset, Levels
from fsbench.data.training import Training, dense, shared, take_columns

NAMED_AS_SUBJECT = re.compile(
    r"(patient|subject|participant|person|individual|donor|animal|mouse|speaker|user|customer|sample|specimen)"
    r"[_ .-]?(id|no|nr|num|number|code|name)?",
    re.IGNORECASE,
)
ALSO_A_CATEGORY = ("subject", "animal", "sample", "specimen")
"""Under these names, words such as "maths" or "blood" are kinds, and only codes with a digit are individuals."""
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


def likeness(data: Training, groups: Ints, without: int = -1) -> float:
    """How alike a group's rows are: the mean share of a feature's variance within classes that the groups explain."""
    varying = np.setdiff1d(np.flatnonzero(~data.constant), without)
    table = pd.DataFrame(dense(take_columns(data.matrix, varying[:: 1 + len(varying) // 64])))
    if (classes := data.task.class_numbers(data.y)) is None:
        classes = np.zeros(data.n_rows, np.int64)
    in_classes, in_groups = (table - table.groupby(keys).transform("mean") for keys in ([classes], [classes, groups]))
    free = max(1 - table.groupby([classes, groups]).ngroups / data.n_rows, 1e-9)
    return float(np.nan_to_num(1 - (in_groups.var() / free / in_classes.var()).mean()))


def best_grouping(data: Training, candidates: dict[str, Ints]) -> str | None:
    """Of nested groupings the coarsest, and of crossed ones, such as patients and visits, that with alike rows."""

    def cells(a: Ints, b: Ints) -> Ints:
        return np.unique(np.column_stack([a, b]), axis=0)

    def hides_classes(groups: Ints) -> bool:  # a class in a single group is never both learnt and tested
        if (classes := data.task.class_numbers(data.y)) is None:
            return False
        return bool(np.median(np.unique_counts(cells(classes, groups)[:, 0]).counts) < 2)

    usable = {name: groups for name, groups in candidates.items() if not hides_classes(groups)}
    coarsest = [
        name
        for name, own in usable.items()
        if not any(other.max() < own.max() == len(cells(own, other)) - 1 for other in usable.values())
    ]
    return max(coarsest, key=lambda name: likeness(data, usable[name]), default=None)


def _each_value_has_one_class(data: Training, columns: Ints) -> Ints:
    """Those of `columns` in which that is so for many values, beyond chance, and not by a few thresholds."""
    for rows in (slice(300), slice(None)):  # the first rows rule out nearly all
        values = dense(take_columns(data.matrix[rows], columns)).T.copy()
        order = values.argsort(axis=1)
        steps, switches = np.diff(np.take_along_axis(values, order, axis=1)), np.diff(data.y[order]) != 0
        pure = ~(switches & (steps == 0)).any(axis=1)
        columns, steps, switches = columns[pure], steps[pure], switches[pure]
    distinct = 1 + (steps > 0).sum(axis=1)
    by_chance = ((data.class_sizes / data.n_rows) ** 2).sum() ** (steps == 0).sum(axis=1)
    unordered = (data.levels[columns] > 0) | (switches.sum(axis=1) >= np.maximum(distinct / 4, 2 * data.n_classes))
    return columns[unordered & (distinct >= 2 * FEWEST) & (by_chance < 1e-9)]


def groups_of(data: Training, feature: int) -> Ints | None:
    return as_groups(dense(data.matrix[:, [feature]]).ravel())


def _codes(data: Training) -> Ints:
    codes = data.integral & (data.bounds[1] - data.bounds[0] >= FEWEST - 1)
    if sparse.issparse(data.matrix):
        codes &= np.bincount(data.matrix.indices, minlength=data.width) > data.n_rows / 2
    return np.flatnonzero(codes)


def _names_individuals(name: str, values: Levels) -> bool:
    words = name.lower() in ALSO_A_CATEGORY and not all(re.search(r"\d", value) for value in values or ())
    return bool(NAMED_AS_SUBJECT.fullmatch(name)) and not words


@shared
def class_codes(data: Training) -> dict[int, float]:
    """Features whose every value has one class, each with its rows' `likeness`."""
    if data.task.class_numbers(data.y) is None:
        return {}
    pure = {f: groups_of(data, f) for f in _each_value_has_one_class(data, _codes(data)).tolist()}
    return {f: likeness(data, groups, f) for f, groups in pure.items() if groups is not None}


def subjects(dataset: Dataset) -> Bools:
    """Features that say whom a row is about: by their name, or since each value has one class and alike rows."""
    data, found = dataset.everything, np.zeros(dataset.shape[1], bool)
    for f in _codes(data):
        if _names_individuals(dataset.feature_names[f], dataset.feature_levels[f]):
            found[f] = groups_of(data, f) is not None
    found[[f for f, alike in class_codes(data).items() if alike > 0.5]] = True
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
