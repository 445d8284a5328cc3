"""The splits and resamples that a config asks for, on one data set."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from fsbench.arrays import Ints
from fsbench.config.schema import Stability, Validation
from fsbench.csvfiles import read_frame
from fsbench.data.dataset import Dataset, Outline, given_split
from fsbench.data.tasks import task_named
from fsbench.errors import InputError, under, unknown
from fsbench.evaluation import splits
from fsbench.evaluation.splits import Split
from fsbench.loading.screening import on_both_sides

_KEYS = {
    "kfold": {"folds", "repeats"},
    "holdout": {"test_size", "repeats"},
    "given": set(),
    "file": {"path"},
    "all_rows": {"repeats"},
}

RUNS_ON_ALL_ROWS = 20
"""The number of runs that is usual in papers on unsupervised selection."""


def method_of(validation: Validation, dataset: Dataset | Outline, task: str | None) -> str:
    """The method named, or the one that the other keys belong to, or the task's, or else the data set's own split."""
    keys = validation.model_fields_set - {"method"}
    implied = next((method for method, own in _KEYS.items() if keys & own - {"repeats"}), None)
    usual = task_named(task).default_validation if task else None
    method = validation.method or implied or usual or ("kfold" if keys or dataset.n_train is None else "given")
    for key in sorted(keys - _KEYS[method]):
        raise InputError(f"'{key}' does not apply to the method '{method}'. Remove it, or change the method.", key)
    return method


def repeats_of(validation: Validation, method: str) -> int:
    unset = "repeats" not in validation.model_fields_set
    return RUNS_ON_ALL_ROWS if method == "all_rows" and unset else validation.repeats


def fixed_training_rows(validation: Validation, task: str | None, data: Outline) -> Ints | None:
    """The training rows, if the run has one split that the user made: a given one, or the only one in a file."""
    with suppress(InputError):  # `make_splits` reports it, at its place in the config
        if (method := method_of(validation, data, task)) == "given":
            return given_split(data)
        if method == "file" and len(made := _read_splits(validation.path, data.name, data.n_rows)) == 1:
            return np.unique(made[0].train)
    return None


def make_splits(validation: Validation, dataset: Dataset, seed: int, as_weka: bool) -> tuple[list[Split], Dataset]:
    """The splits, and the data set as they use it, with a note if the user's own splits cut through found groups.

    Weka knows no groups. So with `as_weka`, found ones are not used inside a fixed split, or splits that cut them.
    """
    task, method = dataset.task, method_of(validation, dataset, dataset.task)
    if method == "all_rows":
        if task.supervised:
            raise InputError("'all_rows' would test on the rows that were learnt. Use kfold or holdout.", "method")
        return splits.all_rows(dataset.shape[0], repeats_of(validation, method)), dataset
    strata, groups = task.strata(dataset.targets), dataset.groups
    try:
        if method == "kfold":
            return splits.kfold(strata, groups, validation.folds, validation.repeats, seed), dataset
        if method == "holdout":
            with under("test_size"):
                return splits.holdout(strata, groups, validation.test_size, validation.repeats, seed), dataset
    except InputError as error:
        why = f" The groups are {dataset.groups_found}." * bool(dataset.groups_found)
        raise InputError(f"{error}{why}", *error.keys) from None
    if method == "file":
        with under("path"):
            made = _read_splits(validation.path, dataset.name, len(strata))
    elif dataset.n_train is None:
        raise InputError("there is no given split. Add a `test` file, or use kfold or holdout.", "method")
    else:
        made = [Split(np.arange(dataset.n_train), np.arange(dataset.n_train, len(strata)))]
    cut = groups is not None and any(np.isin(groups[split.test], groups[split.train]).any() for split in made)
    if cut and not dataset.groups_found:
        raise InputError("a group has both training and test rows. Use kfold or holdout, or remove `groups`.", "method")
    if cut:
        dataset = replace(dataset, notes=(*dataset.notes, on_both_sides(dataset.groups_found)))
    if as_weka and dataset.groups_found and (cut or dataset.train_rows is not None):
        notes = tuple(note for note in dataset.notes if not note.startswith(dataset.groups_found))
        dataset = replace(dataset, groups=None, groups_found="", notes=notes)
    return made, dataset


def shuffled_targets(dataset: Dataset, seed: int) -> Ints:
    """The targets in random order. Those of a fixed split's test rows stay among the test rows."""
    rng = np.random.default_rng(seed)
    if dataset.train_rows is None:
        return rng.permutation(dataset.targets)
    targets = dataset.targets.copy()
    for side in (dataset.train_rows, np.delete(np.arange(len(targets)), dataset.train_rows)):
        targets[side] = rng.permutation(targets[side])
    return targets


def make_resamples(stability: Stability, dataset: Dataset, seed: int) -> list[Split]:
    """Resamples of all rows or, so that its test rows stay unseen, of the training rows of a fixed split."""
    rows = np.arange(dataset.shape[0]) if dataset.train_rows is None else dataset.train_rows
    strata, groups = (
        dataset.task.strata(dataset.targets[rows]),
        None if dataset.groups is None else dataset.groups[rows],
    )
    with under("fraction"):
        if stability.method == "subsample":
            drawn = splits.subsamples(strata, groups, stability.fraction, stability.resamples, seed)
        elif "fraction" in stability.model_fields_set:
            raise InputError("'fraction' is for subsamples. Add `method: subsample`, or remove it.")
        else:
            drawn = splits.bootstraps(strata, groups, stability.resamples, seed)
    return [replace(split, train=rows[split.train]) for split in drawn]


def _read_splits(path: Path | None, dataset: str, n_rows: int) -> list[Split]:
    if path is None:
        raise InputError("the method 'file' needs the `path` of a splits.csv.")
    try:
        frame = read_frame(path, numbers=("row",))[["dataset", "split", "role", "row"]]
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"{path}: cannot be read as a splits.csv with dataset, split, role and row ({error})."
        ) from None
    if dataset not in set(frame["dataset"]):
        raise InputError(f"{path}: {unknown('data set', dataset, frame['dataset'].unique())}")
    made = []
    own = frame[(frame["dataset"] == dataset) & ~frame["split"].str.startswith("resample")]
    for name, lines in own.groupby("split", sort=False):
        numbers = Split.numbers_in(name)
        train, test = (np.sort(lines["row"][lines["role"] == role].to_numpy()) for role in ("train", "test"))
        valid = lines["row"].isin(range(n_rows)).all() and len(train) + len(test) == len(lines)
        if not (numbers and valid and len(train) and len(test)) or np.isin(test, train).any():
            raise InputError(
                f"{path}:{lines.index[0] + 2}: the split '{name}' needs a name like repeat1-fold2, and different "
                f"'train' and 'test' rows from 0 to {n_rows - 1}."
            )
        made.append(Split(train.astype(np.int64), test.astype(np.int64), *numbers))
    if not made:
        raise InputError(f"{path}: has only resamples. Name a file with training and test rows.")
    return sorted(made, key=lambda split: (split.repeat, split.fold))
