"""Reading what a foreign selector gives: scores, an order of columns or a mask. What is ambiguous is refused."""

import re
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from fsbench.arrays import Floats, Ints
from fsbench.data.training import dense
from fsbench.errors import InputError

type Form = Literal["scores", "order", "order1", "mask"]
"""The values of an entry's key `returns`."""

HOW_TO_DECLARE = "beside its `name` (with fsbench select, as in --param returns={})"
_NUMBERED = re.compile(r"(\D*)(\d+)")


class Answer(NamedTuple):
    scores: Floats | None = None
    """One for each column, higher being better."""
    columns: Ints | None = None
    """The only columns that it chose, if it rejected any."""
    ordered: bool = False
    """Whether `columns` has the best first."""


def _is_whole(values: np.ndarray) -> bool:
    return values.dtype.kind in "iu" or (values.dtype.kind == "f" and bool((values == np.round(values)).all()))


def plain(value: Any) -> Any:
    """Anything that a method reports, as JSON values."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("list")
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | set | range):
        return [plain(item) for item in value]
    return value if isinstance(value, str | int | float | None) else str(value)


@dataclass(frozen=True)
class Reader:
    who: str
    """The function or attribute, for messages."""
    width: int
    names: Sequence[Any] = ()
    """What the method itself calls the columns, if it says."""

    def read(self, given: Any, form: Form | None) -> Answer:
        if isinstance(given, tuple) and given and not all(map(np.isscalar, given)):
            given = self._main_part(given, form)
        if form in ("order", "order1"):
            return Answer(columns=self.columns(given, first=int(form == "order1")), ordered=True)
        if form == "mask":
            return Answer(columns=self.mask(given))
        if form == "scores" or (keyed := self._keyed(given)) is None:
            return self.scores(given) if form else self._undeclared(self._array(given), given)
        if keyed.dtype == bool:
            return Answer(columns=self.mask(given))
        if len(keyed) == self.width:
            self._refuse_ambiguous(keyed.to_numpy())
        return self.scores(given)

    def _main_part(self, parts: tuple[Any, ...], form: Form | None) -> Any:
        """The first part of a tuple, such as scores before their p-values, or else the part of the declared form."""
        arrays = [self._array(part) for part in parts]
        if form == "scores" and self._could_be_columns(arrays[0]) and any(a.shape == (self.width,) for a in arrays[1:]):
            raise InputError(f"{self.who} gave a tuple that starts with column numbers. Return the scores alone.")
        kinds = {"mask": "b", "order": "iuU", "order1": "iuU"}.get(form or "", "")
        fitting = (part for part, array in zip(parts, arrays, strict=True) if array.ndim and array.dtype.kind in kinds)
        return parts[0] if _is_whole(arrays[0]) and arrays[0].ndim else next(fitting, parts[0])

    def _array(self, given: Any) -> np.ndarray:
        try:
            values = np.asarray(sorted(given) if isinstance(given, set | frozenset) else dense(given))
            values = np.array(values.tolist()) if values.dtype == object else values
        except TypeError, ValueError:
            return np.array(None)
        return values.ravel() if values.ndim > 1 and max(values.shape) == values.size else values

    def _keyed(self, given: Any) -> pd.Series | None:
        """A dict or Series, indexed by column number. A Series whose index only counts its values is a list."""
        if isinstance(given, pd.DataFrame) and 1 in given.shape:
            given = given.iloc[:, 0] if given.shape[1] == 1 else given.iloc[0]
        if not isinstance(given, Mapping | pd.Series):
            return None
        series = pd.Series(given).infer_objects()
        if series.index.isin(self.names).any():  # the others are columns that it added, such as random probes
            series = series[series.index.isin(self.names)]
        counts = isinstance(given, pd.Series) and series.index.equals(pd.RangeIndex(len(series)))
        if counts and (series.dtype.kind != "f" or len(series) >= self.width):
            return None
        numbers = self._numbers(series.index.tolist())
        if numbers is None:
            raise InputError(
                f"{self.who} gave a {type(given).__name__} with the key '{series.index[0]}'. "
                "Its keys must be the numbers of the columns of X, from 0."
            )
        if self.width in numbers and 0 not in numbers and len(numbers) == self.width:
            numbers = numbers - 1
        elif len(numbers) < self.width and series.index.dtype.kind == "O" and not (len(self.names) or 0 in numbers):
            raise InputError(
                f"{self.who} named some columns, as in '{series.index[0]}', and they may count from 0 or from 1. "
                "Key its scores by the numbers of the columns of X, from 0."
            )
        return series.set_axis(self._checked(numbers, 0))

    def _numbers(self, labels: list[Any]) -> Ints | None:
        """The numbers in labels such as 3, '3' or 'x3'. None if they are not of one such pattern."""
        positions = {name: position for position, name in enumerate(self.names)}
        if all(isinstance(label, str) and label in positions for label in labels):
            return np.array([positions[label] for label in labels], np.int64)
        if _is_whole(values := np.array(labels)):
            return values.astype(np.int64)
        matches = [match for label in labels if (match := _NUMBERED.fullmatch(str(label)))]
        if len(matches) < len(labels) or len({match[1] for match in matches}) > 1:
            return None
        return np.array([int(match[2]) for match in matches])

    def _checked(self, numbers: Ints, first: int) -> Ints:
        if len(outside := numbers[(numbers < first) | (numbers >= self.width + first)]):
            other = {(0, self.width): "from 1, write `returns: order1`", (1, 0): "from 0, write `returns: order`"}
            advice = other.get((first, outside[0]))
            raise InputError(
                f"{self.who} gave the column number {outside[0]}, but the columns of X go from {first} to "
                f"{self.width + first - 1}." + (f" If it counts {advice}." if advice else "")
            )
        if len(np.unique(numbers)) < len(numbers):
            raise InputError(f"{self.who} gave a column twice. It must list each of its columns once.")
        return numbers - first

    def columns(self, given: Any, first: int = 0) -> Ints:
        """A list of columns, by number from `first` or by name."""
        values = self._array(given)
        if isinstance(given, pd.Series) and values.dtype.kind == "f" and not _is_whole(values):
            values = self._array(given.index)  # sorted scores
        numbers = self._numbers(values.tolist()) if values.ndim == 1 and values.dtype != bool else None
        if numbers is None:
            raise InputError(f"{self.who} must give the numbers of columns of X, and it gave {reprlib.repr(given)}.")
        return self._checked(numbers, 0 if values.dtype.kind == "U" and len(self.names) else first)

    def mask(self, given: Any) -> Ints:
        """The columns for which a mask is true."""
        keyed = self._keyed(given)
        values = self._array(given) if keyed is None else keyed.reindex(range(self.width), fill_value=False).to_numpy()
        if values.shape != (self.width,) or not np.isin(values, (0, 1)).all():
            raise InputError(f"{self.who} must give True or False for each of the {self.width} columns of X.")
        return np.flatnonzero(values)

    def subset(self, given: Any) -> Answer:
        """The columns that an estimator says it keeps, as a mask or as a list."""
        values = self._array(given)
        is_mask = values.dtype == bool or (len(values) == self.width > 2 and np.isin(values, (0, 1)).all())
        return Answer(columns=self.mask(given) if is_mask else self.columns(given))

    def scores(self, given: Any) -> Answer:
        keyed = self._keyed(given)
        values = self._array(given) if keyed is None else keyed.reindex(range(self.width)).to_numpy()
        wanted = f"it must give one number for each of the {self.width} columns of X, higher being better."
        if values.dtype.kind not in "biuf":
            what = "None" if given is None else f"a {type(given).__name__} that is not an array of numbers"
            raise InputError(f"{self.who} gave {what}; {wanted}")
        if values.size != self.width or values.ndim > 1:
            raise InputError(f"{self.who} gave an array of shape {values.shape}; {wanted}")
        if np.isnan(scores := values.astype(float).ravel()).all():
            raise InputError(f"{self.who} gave only NaN; {wanted}")
        listed = keyed.index.to_numpy() if keyed is not None and len(keyed) < self.width else None
        return Answer(np.where(np.isnan(scores), -np.inf, scores), listed)

    def _could_be_columns(self, values: np.ndarray) -> bool:
        if values.ndim != 1 or not _is_whole(values) or len(np.unique(values)) < len(values):
            return False
        return any(((values >= first) & (values < self.width + first)).all() for first in (0, 1))

    def _refuse_ambiguous(self, values: np.ndarray) -> None:
        """Whole numbers pass as scores unless they are just what an order of columns, or ranks, would be."""
        if values.dtype.kind == "f" and len(values) == self.width <= 3:  # as in the scores 0.0 and 1.0
            return
        rest = np.sort(values[values != 1]) if values.ndim == 1 and _is_whole(values) else ()
        tied_ranks = len(values) == self.width > len(rest) >= 4 and np.array_equal(rest, np.arange(len(rest)) + 2)
        if self.width > 1 and (self._could_be_columns(values) or tied_ranks):
            raise InputError(
                f"{self.who} gave what may be column numbers, ranks or scores, which is ambiguous. Say what it is "
                f"{HOW_TO_DECLARE.format('order')}: `returns: order` for column numbers from 0, best first, "
                "`returns: order1` for those from 1, or `returns: scores`. If it gives ranks, return their negatives."
            )

    def _undeclared(self, values: np.ndarray, given: Any) -> Answer:
        if values.ndim != 1:
            return self.scores(given)
        if len(values) == 0:
            return Answer(columns=np.arange(0))
        if values.dtype.kind == "U":
            return self._names(values)
        if values.dtype == bool:
            return Answer(columns=self.mask(given))
        self._refuse_ambiguous(values)
        if values.dtype.kind in "iu" and len(values) == self.width > 1 and np.isin(values, (0, 1)).all():
            return Answer(columns=self.mask(given))
        return self.scores(given)

    def _names(self, values: np.ndarray) -> Answer:
        """Names such as 'x3' are an order. Only the first or the last column's name shows where they start."""
        numbers = self._numbers(values.tolist())
        if numbers is not None and 0 not in numbers and self.width not in numbers:
            self._refuse_ambiguous(numbers)
        return Answer(columns=self.columns(values, int(numbers is not None and self.width in numbers)), ordered=True)
