"""From the target columns of a file to classes or labels. Missing targets come back as -1."""

import re

import numpy as np

from fsbench.arrays import Ints
from fsbench.data.readers.numbers import BLANK, MISSING, parse_numbers
from fsbench.data.screening import NAMED_AS_ID
from fsbench.data.sheet import Sheet
from fsbench.errors import InputError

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


def classes(sheet: Sheet, name: str, named: bool, as_written: bool) -> tuple[Ints, list[str]]:
    """`named`: the user chose this column. `as_written`: they say that its values are classes, however they look."""
    codes, names, numeric = (*categories(sheet, name), False) if as_written else _target(sheet, name)
    trained = codes[: sheet.n_train]
    seen = [names[code] for code in np.unique(trained[trained >= 0])]
    advice = "fsbench classifies: name a class column with `target` or, if these are classes, list it under `nominal`."
    present, ends = len(seen), [int(value) for value in seen[:1] + seen[-1:] if value.isdecimal()]
    numbered = len(ends) == 2 and ends[0] <= 1 and ends[1] == ends[0] + present - 1
    most = max(10, len(trained) // 2) if numbered or not numeric else 5 if any("." in value for value in seen) else 20
    identifies = bool(NAMED_AS_ID.search(name)) and present > 10 and not named
    if (present > most or identifies) and not as_written:
        raise InputError(
            f"{sheet.path}: the target '{name}' has {present} different values in {len(trained)} rows, so it looks "
            f"{'continuous' if numeric and not identifies else 'like an identifier'}. {advice}"
        )
    if len(np.unique(codes[codes >= 0])) < 2:
        raise InputError(f"{sheet.path}: the target '{name}' has fewer than two classes. Name another with `target`.")
    return codes, names


def label_matrix(sheet: Sheet, names: list[str]) -> Ints:
    """Labels are read by their values' meaning, so one declared {1,0} is not inverted."""
    columns, block = [], sheet.only(names)
    for name in names:
        codes, values, _ = _target(block, name)
        values = [re.sub(r"^0+(?=\d)", "", value) for value in values]
        if odd := [value for value in values if value.lower() not in _TRUTH]:
            raise InputError(
                f"{sheet.place(int(np.argmax(codes == values.index(odd[0]))))}: the label '{name}' has the value "
                f"'{odd[0]}', but labels are 0/1, -1/+1, true/false or yes/no. Correct it, or `target` or `labels`."
            )
        columns.append(np.array([*(_TRUTH[value.lower()] for value in values), -1], dtype=np.int8)[codes])
    return np.column_stack(columns)
