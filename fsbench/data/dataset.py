"""A loaded data set."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from fsbench.arrays import Ints, Matrix
from fsbench.data.recoding import Recoding
from fsbench.data.tasks import Task
from fsbench.data.training import Declared, Training, dense, take_columns

type Levels = tuple[str, ...] | None
"""A nominal feature's values in declared order; None for a numeric feature."""


class Outline(NamedTuple):
    """What must be known of a data set to tell which of its rows train."""

    name: str
    n_rows: int
    n_train: int | None


type FixedSplit = Callable[[Outline], Ints | None]
"""Gives the training rows if the user has fixed a single split, and otherwise None."""


def given_split(data: Outline) -> Ints | None:
    return None if data.n_train is None else np.arange(data.n_train)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    name: str
    matrix: Matrix
    feature_names: list[str]
    feature_levels: list[Levels]
    task: Task
    """It equals its name, such as "single" or "regression"."""
    targets: np.ndarray
    """The targets as the task encodes them: class numbers, a 0/1 matrix of labels, or numbers."""
    class_names: list[str]
    """The classes in declared order, or the labels. It is empty in regression."""
    target_name: str = "class"
    groups: Ints | None = None
    groups_found: str = ""
    """If the groups were found rather than stated, which rows they join, in words."""
    n_train: int | None = None
    """With a given split, the number of training rows. They come first."""
    train_rows: Ints | None = None
    """If the run has one fixed split, its training rows. Only they are screened and resampled."""
    declared: Declared | None = None
    """Which values and classes the file declares, rather than merely holds. None means all of them."""
    parents: Ints | None = None
    """With a label hierarchy, each label's parent; -1 at the top."""
    keep: frozenset[str] = frozenset()
    """Features that the user vouches for, however much they look like identifiers."""
    row_names: dict[str, tuple[Ints, list[str]]] = field(default_factory=dict)
    """Columns that name rows or groups, as codes and values, to go with a table of selected features."""
    sources: dict[str, int] = field(default_factory=dict)
    """For synthetic data: the number of the true feature that each feature is, or copies."""
    notes: tuple[str, ...] = ()
    """What the loader did that the user should hear of."""

    @cached_property
    def X(self) -> Any:
        """The features: a data frame with categorical nominal columns, or a sparse matrix."""
        return (
            self.matrix
            if sparse.issparse(self.matrix)
            else self._frame(self.matrix, self.feature_names, self.feature_levels)
        )

    def table(self, features: list[str]) -> pd.DataFrame:
        """Some features, between the columns that name the rows and the targets."""
        position = {name: index for index, name in enumerate(self.feature_names)}
        columns = np.array([position[name] for name in features], dtype=int)
        chosen = self._frame(
            dense(take_columns(self.matrix, columns)), features, [self.feature_levels[f] for f in columns]
        )
        whole = self.everything.integral[columns] & (np.abs(self.everything.bounds).max(axis=0)[columns] < 2**53)
        numbers = (
            name for name, f, own in zip(features, columns, whole, strict=True) if own and not self.feature_levels[f]
        )
        chosen = chosen.astype(dict.fromkeys(numbers, "Int64"))
        names = pd.DataFrame({name: pd.Categorical.from_codes(*coded) for name, coded in self.row_names.items()})
        targets = self.task.as_table(self.targets, self.class_names, self.target_name)
        return pd.concat([names, chosen, targets], axis=1)

    @staticmethod
    def _frame(matrix: Matrix, names: list[str], kinds: list[Levels]) -> pd.DataFrame:
        frame = pd.DataFrame(matrix, columns=names)
        nominal = {
            name: pd.Categorical.from_codes(np.nan_to_num(column, nan=-1).astype(int), list(levels))
            for name, levels, column in zip(names, kinds, matrix.T, strict=True)
            if levels is not None
        }
        return pd.DataFrame({**dict(frame.items()), **nominal}) if nominal else frame

    @cached_property
    def y(self) -> Any:
        """The targets: a categorical series in the declared class order, a 0/1 matrix of labels, or numbers."""
        return self.task.for_python(self.targets, self.class_names, self.target_name)

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    @cached_property
    def everything(self) -> Training:
        """All rows, from which a split takes its own."""
        levels = np.array([len(values or ()) for values in self.feature_levels], dtype=np.int64)
        rows = np.arange(self.shape[0])
        classes = tuple(self.class_names)
        return Training(
            self.matrix,
            levels,
            self.targets,
            len(classes),
            rows,
            self.groups,
            self.task,
            parents=self.parents,
            classes=classes,
            declared=self.declared,
        )

    def without_test_rows(self) -> Dataset:
        """The data set of `train_rows` alone, with no trace of the categories and classes that only other rows have."""
        if (rows := self.train_rows) is None:
            return self
        recoding = Recoding.fit(train := self.everything.with_rows(rows))
        train = recoding.training(train)
        return replace(
            self,
            matrix=train.matrix,
            feature_levels=recoding.value_names(self.feature_levels),
            targets=train.y,
            class_names=[self.class_names[number] for number in recoding.kept_classes],
            groups=train.groups,
            n_train=None,
            train_rows=None,
            row_names={name: (codes[rows], values) for name, (codes, values) in self.row_names.items()},
        )

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the content, whatever file it came from."""
        header = [self.shape, self.feature_names, self.feature_levels, self.class_names, self.n_train]
        digest = hashlib.sha256(json.dumps(header).encode())
        matrix = self.matrix
        parts = [matrix.data, matrix.indices, matrix.indptr] if sparse.issparse(matrix) else [matrix]
        for part in [*parts, self.targets, *(extra for extra in (self.groups, self.parents) if extra is not None)]:
            digest.update(np.ascontiguousarray(part, dtype="<f8").data)
        return digest.hexdigest()

    def __repr__(self) -> str:
        outputs = f"{len(self.class_names)} {self.task.outputs}" if self.task.outputs else f"for {self.task.adjective}"
        return f"<Dataset {self.name}: {self.shape[0]} rows, {self.shape[1]} features, {outputs}>"
