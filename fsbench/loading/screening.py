"""Features that would make a result meaningless: identifiers, and copies of the target.

With one fixed split, only its training rows are looked at. Otherwise every row trains in some split, and all are.
"""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fsbench.arrays import Bools, Ints
from fsbench.data.dataset import Dataset
from fsbench.data.training import dense, take_columns
from fsbench.errors import InputError
from fsbench.loading import row_groups

IDENTIFIER = "an identifier"
NAMED_AS_ID = re.compile(r"(?i:(^|[_ .-])id|^index|^row(_?(num|number|name)s?)?)$|[a-z]I[Dd]$")


def _identifiers(dataset: Dataset, has_gaps: bool) -> Bools:
    """`has_gaps` says that these are only some rows of the table, so that a row counter skips the others."""
    data, n = dataset.everything, dataset.shape[0]
    found, (low, high) = np.zeros(data.width, bool), data.bounds
    codes = data.integral & ~data.constant
    named = codes.copy()
    for f in np.flatnonzero(codes):  # in a bag of words, "index" and "row" are words
        values = dense(data.matrix[:, [f]]) if NAMED_AS_ID.search(dataset.feature_names[f]) else ()
        named[f] = len(values) and len(np.unique(values)) > 4 and np.count_nonzero(values) > n / 2
    wide_ranging = np.flatnonzero(codes & (high - low >= 0.9 * n - 1)) if n >= 10 else np.empty(0, int)
    if sparse.issparse(data.matrix):
        wide_ranging = wide_ranging[np.bincount(data.matrix.indices, minlength=data.width)[wide_ranging] >= 0.9 * n - 1]
    values = dense(take_columns(data.matrix, wide_ranging))
    steps, unsorted = np.diff(np.sort(values, axis=0), axis=0), np.diff(values, axis=0)
    numbered = (steps == 1).all(axis=0)
    if has_gaps and n >= 50:  # a measurement that fills half of its range would repeat a value
        numbered = (steps >= 1).all(axis=0) & (steps.sum(axis=0) < 2 * n)
    found[wide_ranging] = (
        ((data.levels[wide_ranging] > 0) & ((steps > 0).mean(axis=0) > 0.9) if n > 1 else False)
        | (numbered & (numbered.sum() <= 2))  # many such columns are ranks
        | ((unsorted > 0).all(axis=0) & (n >= 20))
    )
    return found | named | row_groups.subjects(dataset)


def _listed(names: list[str]) -> str:
    return ", ".join(f"'{name}'" for name in names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def suspects(dataset: Dataset) -> dict[str, list[str]]:
    """What some features look like, and their names. The user's `keep` clears a feature."""
    return _suspects(dataset.without_test_rows(), dataset.train_rows is not None)


def _suspects(dataset: Dataset, has_gaps: bool) -> dict[str, list[str]]:
    found = {IDENTIFIER: _identifiers(dataset, has_gaps)}
    found["a copy of the target"] = dataset.task.copies_of_target(dataset.everything)
    names = {kind: [dataset.feature_names[f] for f in np.flatnonzero(flags)] for kind, flags in found.items()}
    return {kind: left for kind, own in names.items() if (left := [name for name in own if name not in dataset.keep])}


def describe(found: dict[str, list[str]]) -> list[str]:
    return [f"{_listed(names)}, which looks like {kind}" for kind, names in found.items()]


def _repeating(dataset: Dataset, identifiers: list[str]) -> dict[str, Ints]:
    """The identifiers that repeat, with their groups."""
    found = {name: row_groups.groups_of(dataset.everything, dataset.feature_names.index(name)) for name in identifiers}
    for name, (codes, _) in dataset.row_names.items():
        if name not in dataset.keep and (NAMED_AS_ID.search(name) or row_groups.NAMED_AS_SUBJECT.fullmatch(name)):
            found[name] = row_groups.as_groups(np.where(codes < 0, np.nan, codes))
    return {name: groups for name, groups in found.items() if groups is not None}


class _Grouping(NamedTuple):
    groups: Ints
    why: str
    """Which rows the groups join, in words."""
    advice: str = ""


def _grouping(dataset: Dataset, rest: Dataset, identifiers: list[str]) -> _Grouping | None:
    """The rows that belong together. `rest` is the data set without its suspects."""
    candidates = _repeating(dataset, identifiers)
    if named := row_groups.best_grouping(rest.everything, candidates):
        advice = " If that is wrong, `keep` or `drop` the column, or name another as `groups`."
        return _Grouping(candidates[named], f"rows with the same '{named}'", advice)
    if (copies := row_groups.copies(rest)) is not None:
        return _Grouping(copies, f"equal rows ({len(copies) - copies.max() - 1} are copies of others)")
    return None


def on_both_sides(why: str) -> str:
    """The note for a split of the user's that cuts through groups which were found."""
    return f"your split has {why} on both sides, which flatters the scores. Use kfold instead."


def screened(dataset: Dataset) -> Dataset:
    """The data set without its suspects, with related rows grouped, and with a note of each."""
    training, rows = dataset.without_test_rows(), dataset.train_rows
    found = _suspects(training, rows is not None)
    rest, identifiers = _without(dataset, found), found.get(IDENTIFIER, [])
    notes = [*dataset.notes, *_notes(training, found)]
    if dataset.groups is not None:
        return replace(rest, notes=tuple(notes))
    grouping = overall = _grouping(dataset, rest, identifiers)
    if rows is not None:
        grouping = _grouping(training, _without(training, found), identifiers)
    if grouping is not None:
        groups = grouping.groups
        if rows is not None:  # each test row is a group of its own
            groups = np.arange(dataset.shape[0]) + len(rows)
            groups[rows] = grouping.groups
        rest = replace(rest, groups=groups, groups_found=grouping.why)
        notes.append(f"{grouping.why} stay together in folds and resamples.{grouping.advice}")
    # The test rows can earn a warning, but change nothing.
    if rows is not None and overall and np.isin(np.delete(overall.groups, rows), overall.groups[rows]).any():
        notes.append(on_both_sides(overall.why))
    return rest if tuple(notes) == rest.notes else replace(rest, notes=tuple(notes))


def _notes(dataset: Dataset, found: dict[str, list[str]]) -> list[str]:
    notes = [f"left out {what}. List it under `keep` to use it." for what in describe(found)]
    doubtful = (dataset.feature_names[f] for f in np.flatnonzero(dataset.task.possible_copies(dataset.everything)))
    if copies := [name for name in doubtful if name not in dataset.keep]:
        notes.append(
            f"{_listed(copies)}: each equals a label. If that is a leak, list it under `drop`; if not, `keep`."
        )
    settled = dataset.keep.union(*found.values())
    return notes + [
        f"each value of '{name}' has one class. If it names patients, make it `groups`; if not, `keep`."
        for f in row_groups.class_codes(dataset.everything)
        if (name := dataset.feature_names[f]) not in settled
    ]


def _without(dataset: Dataset, found: dict[str, list[str]]) -> Dataset:
    if not (out := {name for names in found.values() for name in names}):
        return dataset
    kept = [f for f, name in enumerate(dataset.feature_names) if name not in out]
    if not kept:
        raise InputError(
            f"'{dataset.name}' has no features but {' and '.join(describe(found))}. Check `target` and `keep`."
        )
    return replace(
        dataset,
        matrix=take_columns(dataset.matrix, np.array(kept)),
        feature_names=[dataset.feature_names[f] for f in kept],
        feature_levels=[dataset.feature_levels[f] for f in kept],
        declared=dataset.declared and dataset.declared._replace(values=dataset.declared.values[kept]),
    )
