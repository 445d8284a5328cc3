"""From the target columns of a file to classes, labels or numbers, and to the task that they suggest."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.data.tasks import Task, task_named
from fsbench.data.tasks.base import Targets
from fsbench.errors import InputError
from fsbench.loading.readers.numbers import BLANK, MISSING, parse_numbers
from fsbench.loading.screening import NAMED_AS_ID
from fsbench.loading.sheet import Sheet

_TRUTH = {"0": 0, "1": 1, "-1": 0, "+1": 1, "false": 0, "true": 1, "no": 0, "yes": 1}


def _spelt(number: float) -> str:
    return np.format_float_positional(number, trim="-")


def categories(sheet: Sheet, name: str) -> tuple[Ints, list[str]]:
    """Any column as codes and their names. Numbers are taken in ascending order."""
    position = sheet.position(name)
    if fault := sheet.faults.get(sheet.names[position]):
        raise InputError(fault)
    values, levels = sheet.column(position), sheet.levels[position]
    if levels is None:
        distinct = np.unique(values[~np.isnan(values)])
        return np.where(np.isnan(values), -1, np.searchsorted(distinct, values)), list(map(_spelt, distinct))
    return np.nan_to_num(values, nan=-1).astype(np.int64), list(levels)


def _target(sheet: Sheet, name: str) -> tuple[Ints, list[str], bool]:
    """As `categories`, and whether the values are numbers. Among words, NA may be a class; among numbers it is not."""
    codes, names = categories(sheet, name)
    if sheet.declared:
        return codes, names, sheet.levels[sheet.position(name)] is None
    known = [value for value in names if value.lower() not in BLANK]
    numbers = parse_numbers(known, "," if any("," in value for value in known) else ".", certain=False)
    words = [value for value in known if value not in numbers and value.lower() not in MISSING - {"none"}]
    rows = np.flatnonzero(np.isin(codes, [names.index(word) for word in words] if len(numbers) > 1 else []))
    if 0 < len(rows) <= max(1, len(codes) // 10) and [word.lower() for word in words] != ["none"]:
        raise InputError(
            f"{sheet.place(int(rows[0]))}: the target '{name}' holds numbers, but for '{names[codes[rows[0]]]}'. "
            "Correct it, or list the column under `nominal`."
        )
    # Where there is a test file, the training file alone decides whether the classes are numbers.
    trained = {names[code] for code in np.unique(codes[: sheet.n_train]) if code >= 0}
    ascending = sorted(numbers, key=numbers.__getitem__)
    if numeric := not trained.isdisjoint(numbers) and trained.isdisjoint(words):
        padded = {number: value for value, number in numbers.items() if re.fullmatch(r"0\d+", value)}  # codes, as 007
        spelling = {value: padded.get(numbers[value]) or _spelt(numbers[value]) for value in ascending}
        spelling |= {word: word for word in words}
    else:  # numbers are in ascending order here too, so that a word in one row cannot reorder the other classes
        spelling = {value: value for value in [*ascending, *names] if value in known or value.lower() == "na"}
    position = {value: code for code, value in enumerate(dict.fromkeys(spelling.values()))}
    new = [position[spelling[value]] if value in spelling else -1 for value in names]
    return np.array([*new, -1], np.int64)[codes], list(position), numeric


def _could_be_classes(seen: list[str], n_rows: int) -> bool:
    """Whether so many different numbers are few enough for classes. `seen` has them in ascending order."""
    ends = [int(value) for value in seen[:1] + seen[-1:] if value.isdecimal()]
    numbered = len(ends) == 2 and ends[0] <= 1 and ends[1] == ends[0] + len(seen) - 1
    return len(seen) <= (max(10, n_rows // 2) if numbered else 5 if any("." in value for value in seen) else 20)


@dataclass(frozen=True)
class TargetColumns:
    """The target columns of a file, in each of the readings that a task may ask for."""

    sheet: Sheet
    names: list[str]
    named: bool
    """Whether the user chose the columns."""
    nominal: bool
    """Whether the user says that the values are classes as they are written, however they look."""

    @cached_property
    def _column(self) -> tuple[Ints, list[str], bool]:
        if len(self.names) > 1:
            raise InputError(f"this task has one target, and {len(self.names)} are named. Name one, or change `task`.")
        name = self.names[0]
        return (*categories(self.sheet, name), False) if self.nominal else _target(self.sheet, name)

    @cached_property
    def _seen(self) -> list[str]:
        """The values that training rows have. Only they decide how the target is read."""
        codes, values, _ = self._column
        trained = codes[: self.sheet.n_train]
        return [values[code] for code in np.unique(trained[trained >= 0])]

    def likely_task(self) -> tuple[Task, list[str]]:
        """Return the task that the targets suggest, with a note if they could mean another."""
        if len(self.names) > 1:
            return task_named("multilabel"), []
        (codes, _, numeric), seen, name = self._column, self._seen, self.names[0]
        n_rows = len(codes[: self.sheet.n_train])
        identifies = bool(NAMED_AS_ID.search(name)) and len(seen) > 10 and not self.named
        if not self.nominal and (identifies or (not numeric and len(seen) > max(10, n_rows // 2))):
            raise InputError(
                f"{self.sheet.path}: the target '{name}' has {len(seen)} different values in {n_rows} rows, so it "
                "looks like an identifier. Name another with `target` or, if these are classes, list it as `nominal`."
            )
        if not numeric or len(seen) <= 2:
            return task_named("single"), []
        if _could_be_classes(seen, n_rows):
            note = f"the {len(seen)} numbers in '{name}' are taken for classes."
            return task_named("single"), [f"{note} If they are a quantity, set `task: regression`."]
        note = f"the whole numbers in '{name}' are taken for a quantity. If they are classes, set `task: single`."
        return task_named("regression"), [] if any("." in value for value in seen) else [note]

    def as_classes(self) -> Targets:
        codes, values, _ = self._column
        if len(np.unique(codes[codes >= 0])) < 2:
            problem = f"the target '{self.names[0]}' has fewer than two classes"
            raise InputError(f"{self.sheet.path}: {problem}. Name another with `target`.")
        return Targets(codes, values, codes >= 0)

    def as_labels(self) -> Targets:
        """Labels are read by their values' meaning, so one declared {1,0} is not inverted."""
        if len(self.names) < 2:
            raise InputError("multi-label data has several target columns. List them under `target`, or change `task`.")
        columns, block = [], self.sheet.only(self.names)
        for name in self.names:
            codes, values, _ = _target(block, name)
            values = [re.sub(r"^0+(?=\d)", "", value) for value in values]
            if odd := [value for value in values if value.lower() not in _TRUTH]:
                place = self.sheet.place(int(np.argmax(codes == values.index(odd[0]))))
                raise InputError(
                    f"{place}: the label '{name}' has the value '{odd[0]}', but labels are 0/1, -1/+1, true/false or "
                    "yes/no. Correct it, or `target` or `labels`."
                )
            columns.append(np.array([*(_TRUTH[value.lower()] for value in values), -1], dtype=np.int8)[codes])
        labels = np.column_stack(columns)
        return Targets(labels.astype(np.uint8), self.names, labels.min(axis=1) >= 0)

    def as_numbers(self, columns: int) -> Targets:
        if len(self.names) != columns:
            raise InputError(
                f"this task has {columns} target column(s), and {len(self.names)} are named. Check `target`."
            )
        values = np.column_stack([self._numbers(name) for name in self.names])
        return Targets(values, [], ~np.isnan(values).any(axis=1))

    def _numbers(self, name: str) -> Floats:
        codes, values, _ = _target(self.sheet, name)
        numbers = parse_numbers(values, ".", certain=False)
        for code in np.unique(codes[codes >= 0]):
            if not np.isfinite(numbers.get(values[code], np.nan)):
                place = self.sheet.place(int(np.argmax(codes == code)))
                raise InputError(
                    f"{place}: the target '{name}' is '{values[code]}', not a number. Correct it, or `task`."
                )
        return np.array([*(numbers.get(value, np.nan) for value in values), np.nan])[codes]
