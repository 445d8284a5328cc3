"""A file as a reader returns it: named columns, none of them yet the target."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.dataset import Levels
from fsbench.data.training import dense, take_columns
from fsbench.errors import InputError, unknown


def folded(name: str) -> str:
    """Names match whatever their case and padding."""
    return normalize("NFC", " ".join(name.split())).casefold()


def misspelling(values: Iterable[str]) -> tuple[str, str] | None:
    """Two values that look like one. Where all are as short as the genotypes Aa and aa, case tells them apart."""
    seen: dict[str, str] = {}
    pairs = [(seen.setdefault(normalize("NFKC", value).casefold().rstrip("."), value), value) for value in values]
    return next((pair for pair in pairs if pair[0] != pair[1]), None) if max(map(len, seen), default=0) > 2 else None


def spelt_twice(place: str, column: str, pair: tuple[str, str]) -> str:
    advice = "Spell them alike or, if they differ, list the column under `nominal`."
    return f"{place}: column '{column}' has both '{pair[0]}' and '{pair[1]}'. {advice}"


@dataclass(frozen=True)
class Sheet:
    path: Path
    names: list[str]
    levels: list[Levels]
    matrix: Matrix
    place: Callable[[int], str]
    """Where in the file a row is, such as "iris.arff:73"."""
    text: set[str] = field(default_factory=set)
    """Columns of free text, dates or row names. They can name groups or classes, but cannot be features."""
    labels: list[str] = field(default_factory=list)
    """The label columns, where the file itself says which they are."""
    n_train: int | None = None
    """The number of leading training rows, where the file holds a split."""
    includes_test: bool = False
    """Whether the reader has already added the rows of the `test` file."""
    faults: dict[str, str] = field(default_factory=dict)
    """Why a column cannot be used. It is an error only if the column is."""
    notes: list[str] = field(default_factory=list)
    declared: bool = True
    """Whether the file declares its columns' types and values, rather than leaving them to be inferred."""
    declared_values: dict[str, int] = field(default_factory=dict)
    """How many of a nominal column's first values the header of the training file lists, as ARFF does."""
    inferred: set[str] = field(default_factory=set)
    """The columns of words whose values decided whether they are categories or text."""
    open_ended: bool = False
    """Whether features and labels exist only because some row mentions them, as in svmlight."""

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def _folded_positions(self) -> dict[str, int]:
        return {folded(name): position for name, position in reversed(self._positions.items())}

    def find(self, name: str) -> int | None:
        return self._positions[name] if name in self._positions else self._folded_positions.get(folded(name))

    def position(self, name: str) -> int:
        if (found := self.find(name)) is None:
            several = "," in name and all(self.find(part) is not None for part in name.split(","))
            advice = " For several columns, write a list in a config, or repeat the option." * several
            raise InputError(f"{self.path}: {unknown('column', name, self.names)}{advice}")
        return found

    def column(self, position: int) -> Floats:
        return dense(self.matrix[:, [position]]).ravel()

    def only(self, names: list[str]) -> Sheet:
        positions = np.array([self.position(name) for name in names])
        levels = [self.levels[position] for position in positions]
        return replace(self, names=names, levels=levels, matrix=dense(take_columns(self.matrix, positions)))

    def with_rows(self, rows: Ints) -> Sheet:
        n_train = None if self.n_train is None else int((rows < self.n_train).sum())
        return replace(self, matrix=self.matrix[rows], n_train=n_train, place=lambda row: self.place(int(rows[row])))

    def with_missing(self, spellings: list[str], names: list[str] | None = None) -> Sheet:
        """The same, with each of these values missing, as a word or as a number however it is written.

        With `names`, a word is missing only in those columns.
        """
        if not spellings:
            return self
        numbers = pd.to_numeric(pd.Series(spellings), errors="coerce").dropna().to_numpy()
        matrix = self.matrix.copy()
        values = matrix.data if sparse.issparse(matrix) else matrix
        columns = matrix.indices if sparse.issparse(matrix) else np.arange(len(self.names))
        values[np.isin(values, numbers) & np.array([levels is None for levels in self.levels])[columns]] = np.nan
        for position in range(len(self.names)) if names is None else map(self.position, names):
            if codes := [code for code, value in enumerate(self.levels[position] or ()) if value in spellings]:
                values[(columns == position) & np.isin(values, codes)] = np.nan
        return replace(self, matrix=matrix)

    def with_sorted_values(self, names: Iterable[str]) -> Sheet:
        """The same, with these dense columns' values in alphabetical order, whichever row has them first."""
        matrix, levels = self.matrix, list(self.levels)
        for position in map(self.position, names):
            if (values := levels[position] or ()) != (ordered := tuple(sorted(values))):
                matrix = matrix.copy() if matrix is self.matrix else matrix
                codes = {value: code for code, value in enumerate(ordered)}
                matrix[:, position] = recode(matrix[:, position], [codes[value] for value in values])
                levels[position] = ordered
        return replace(self, matrix=matrix, levels=levels)

    def followed_by(self, test: Sheet) -> Sheet:
        """These rows, then those of the file that holds the test rows. Columns and values match by name."""
        odd = [name for one, other in ((self, test), (test, self)) for name in one.names if other.find(name) is None]
        if odd:
            raise InputError(f"only one of {self.path} and {test.path} has the column '{odd[0]}'. Give both the same.")
        order = np.array([test.position(name) for name in self.names])
        matrix, levels = take_columns(test.matrix, order), list(self.levels)
        faults = {self.names[self.position(name)]: fault for name, fault in test.faults.items()} | self.faults
        for index, ours in enumerate(self.levels):
            if (theirs := test.levels[order[index]]) == ours:
                continue
            if ours is None and not self.declared and np.isnan(self.column(index)).all():
                levels[index] = theirs  # a column that is empty in the training file has no type of its own
            elif ours is not None and theirs is not None:
                codes = {value: code for code, value in enumerate(dict.fromkeys(ours + theirs))}
                if (pair := misspelling(codes)) and not (misspelling(ours) or misspelling(theirs)):
                    faults.setdefault(
                        self.names[index], spelt_twice(f"{self.path} with {test.path}", self.names[index], pair)
                    )
                matrix, levels[index] = dense(matrix), tuple(codes)
                matrix[:, index] = recode(matrix[:, index], [codes[value] for value in theirs])
            elif not np.isnan(test.column(order[index])).all():
                kind = f"column '{self.names[index]}' is numeric in only one of {self.path} and {test.path}."
                faults.setdefault(
                    self.names[index], f"{kind} Give it the same type in both, or list it under `nominal`."
                )
        if sparse.issparse(self.matrix):
            joined = sparse.vstack([self.matrix, sparse.csr_array(matrix)], format="csr")
        else:
            joined = np.vstack([self.matrix, dense(matrix)])
        n = self.matrix.shape[0]
        return replace(
            self,
            matrix=joined,
            levels=levels,
            n_train=n,
            place=lambda row: self.place(row) if row < n else test.place(row - n),
            faults=faults,
            notes=list(dict.fromkeys(self.notes + test.notes)),
        ).with_sorted_values(
            name
            for name, values in zip(self.names, self.levels, strict=True)
            if values and name not in self.declared_values and name not in self.text and list(values) == sorted(values)
        )


def recode(codes: Floats, new: list[float] | list[int]) -> Floats:
    """Each code's new value; a missing one stays missing."""
    return np.array([*new, np.nan])[np.nan_to_num(codes, nan=-1).astype(np.int64)]
