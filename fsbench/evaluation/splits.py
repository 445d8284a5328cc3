"""Which rows train and which test. Rows of one group always stay on one side.

Splits keep `strata` in proportion, which the task provides: a stratum for each row, or a 0/1 matrix of labels.
"""

import re
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit

from fsbench.arrays import Ints
from fsbench.errors import InputError
from fsbench.evaluation.seeds import derive_seed


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers, ascending. A resample has no test rows, and counts in `repeat`."""

    train: Ints
    test: Ints | None
    repeat: int = 1
    fold: int = 1

    @property
    def name(self) -> str:
        return f"resample{self.repeat}" if self.test is None else f"repeat{self.repeat}-fold{self.fold}"

    @staticmethod
    def numbers_in(name: str) -> tuple[int, ...]:
        """The repeat and the fold in a split's name, if it has them."""
        match = re.fullmatch(r"repeat([1-9]\d*)-fold([1-9]\d*)", name)
        return tuple(map(int, match.groups())) if match else ()


def _by_appearance(values: Ints) -> Ints:
    """Renumber, so that the order in which a file declares its classes or groups does not move a split."""
    return pd.factorize(values)[0]


def assign_folds(strata: Ints, groups: Ints | None, folds: int, seed: int | None) -> Ints:
    """A fold number for each row, stratified as far as the groups allow. With no seed, rows are not shuffled."""
    units = np.arange(len(strata)) if groups is None else _by_appearance(groups)
    if folds > (count := units.max() + 1):
        kind = "rows" if groups is None else "groups"
        raise InputError(f"{folds} folds need as many {kind}, and there are {count}. Use fewer folds.", "folds")
    if groups is not None or (strata.ndim == 1 and np.bincount(strata).max() < folds):
        return deal_folds(strata, units, folds, seed or 0)
    if strata.ndim == 1:
        splitter, strata = StratifiedKFold(folds, shuffle=seed is not None, random_state=seed), _by_appearance(strata)
    else:
        from skmultilearn.model_selection import IterativeStratification

        splitter = IterativeStratification(folds, order=1, random_state=seed)
        # Its own shuffle (0.0.8) returns positions in the shuffled order, which undoes the stratification.
        splitter.need_shuffle = False
    rows = np.arange(len(strata)) if strata.ndim == 1 else np.random.default_rng(seed).permutation(len(strata))
    assigned = np.empty(len(strata), np.int64)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the plan mentions small classes
        for fold, (_, test) in enumerate(splitter.split(rows, strata[rows])):
            assigned[rows[test]] = fold
    return assigned if len(np.unique(assigned)) == folds else deal_folds(strata, units, folds, seed or 0)


def deal_folds(strata: Ints, groups: Ints, folds: int, seed: int) -> Ints:
    """A fold for each row. In random order, each group goes where its classes are scarcest so far.

    scikit-learn's StratifiedGroupKFold sorts the groups, so its repeats are often the same.
    """
    groups = _by_appearance(groups)
    members = sparse.csr_array((np.ones(len(strata)), (groups, np.arange(len(strata)))))
    classes = np.eye(strata.max() + 1)[_by_appearance(strata)] if strata.ndim == 1 else strata
    shares = members @ np.column_stack([classes, np.ones(len(strata))])
    shares /= np.maximum(shares.sum(axis=0), 1)
    held, assigned = np.zeros((folds, shares.shape[1])), np.empty(len(shares), np.int64)
    for group in np.random.default_rng(seed).permutation(len(shares)):
        assigned[group] = (held * shares[group]).sum(axis=1).round(15).argmin()
        held[assigned[group]] += shares[group]
    return assigned[groups]


def draw_share(strata: Ints, groups: Ints | None, share: float, seed: int) -> Ints:
    """A share of the rows (rounded up), or of the groups. Stratified if both sides can hold every class."""
    units = np.arange(len(strata)) if groups is None else _by_appearance(groups)
    count = units.max() + 1
    size = int(np.ceil(round(share * count, 9)))
    if not 0 < size < count:
        kind = "rows" if groups is None else "groups"
        raise InputError(f"{share} of {count} {kind} leaves one side empty. Choose a share nearer to 0.5.")
    if groups is None and strata.ndim == 1:
        rows = np.flatnonzero(np.bincount(strata)[strata] > 1)  # a class of one row is never drawn
        if 0 < len(np.unique(strata[rows])) <= min(size, len(rows) - size):
            splitter = StratifiedShuffleSplit(1, test_size=size, random_state=seed)
            return np.sort(rows[next(splitter.split(rows, _by_appearance(strata[rows])))[1]])
    return np.flatnonzero(np.random.default_rng(seed).permutation(count)[units] < size)


def kfold(strata: Ints, groups: Ints | None, folds: int, repeats: int, seed: int) -> list[Split]:
    splits = []
    for repeat in range(1, repeats + 1):
        assigned = assign_folds(strata, groups, folds, derive_seed(seed, "kfold", repeat))
        splits += [
            Split(np.flatnonzero(assigned != fold), np.flatnonzero(assigned == fold), repeat, fold + 1)
            for fold in range(folds)
        ]
    return splits


def holdout(strata: Ints, groups: Ints | None, test_size: float, repeats: int, seed: int) -> list[Split]:
    tests = (
        draw_share(strata, groups, test_size, derive_seed(seed, "holdout", repeat + 1)) for repeat in range(repeats)
    )
    return [Split(np.delete(np.arange(len(strata)), test), test, repeat) for repeat, test in enumerate(tests, 1)]


def all_rows(n_rows: int, repeats: int) -> list[Split]:
    """Runs that fit and test on every row, which is fair only to methods that never see the targets."""
    rows = np.arange(n_rows)
    return [Split(rows, rows, repeat) for repeat in range(1, repeats + 1)]


def subsamples(strata: Ints, groups: Ints | None, fraction: float, count: int, seed: int) -> list[Split]:
    numbers = range(1, count + 1)
    return [Split(draw_share(strata, groups, fraction, derive_seed(seed, "subsample", n)), None, n) for n in numbers]


def bootstraps(strata: Ints, groups: Ints | None, count: int, seed: int) -> list[Split]:
    """Draw as many rows, or whole groups, as there are, with replacement. Copies of a row are adjacent."""
    units = np.arange(len(strata)) if groups is None else _by_appearance(groups)
    size, splits = units.max() + 1, []
    for number in range(1, count + 1):
        drawn = np.random.default_rng(derive_seed(seed, "bootstrap", number)).integers(size, size=size)
        splits.append(Split(np.repeat(np.arange(len(strata)), np.bincount(drawn, minlength=size)[units]), None, number))
    return splits
