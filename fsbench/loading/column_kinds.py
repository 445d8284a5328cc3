"""Whether a column of strings holds numbers, categories or text, where the file does not say."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np

from fsbench.arrays import Ints
from fsbench.loading.readers.numbers import MISSING, looks_numeric
from fsbench.loading.sheet import Sheet

_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}([ T].*)?|\d{1,2}:\d\d(:\d\d)?")


def kind_of(counts: dict[str, int]) -> Literal["numbers", "categories", "text"]:
    """`counts` has the number of rows with each value that is not missing. Dates and identifiers are text."""
    total = sum(counts.values())
    numeric = [value for value in counts if looks_numeric(value, units=len(counts) > 10)]
    if counts and all(map(_DATE.fullmatch, counts)) and not any(map(looks_numeric, counts)):
        return "text"
    if 2 * sum(counts[value] for value in numeric) >= total or len(numeric) > max(5, 0.8 * len(counts)):
        return "numbers"
    return "text" if len(counts) > max(20, 0.9 * total) else "categories"


def not_a_number(place: str, column: str, value: str) -> str:
    return (
        f"{place}: column '{column}' holds numbers, but '{value}' is not a plain, finite one. Correct it; "
        "or set `decimal`, list the value under `missing`, or list the column under `nominal` or `drop`."
    )


def with_kinds_from(sheet: Sheet, rows: Ints) -> Sheet:
    """The sheet as it is if only `rows` decide which of its columns of words are categories and which are text."""
    text, faults = sheet.text - sheet.inferred, dict(sheet.faults)
    for name in filter(sheet.inferred.__contains__, sheet.names):
        codes, values = sheet.column(sheet.position(name)), sheet.levels[sheet.position(name)] or ()
        known = {code: value for code, value in enumerate(values) if value.lower() not in MISSING}
        sizes = np.bincount(codes[rows][codes[rows] >= 0].astype(np.int64), minlength=len(values))
        counts = {value: int(sizes[code]) for code, value in known.items() if sizes[code]}
        if (kind := kind_of(counts)) == "text":
            text.add(name)
        elif kind == "numbers" and counts:
            words = [code for code, value in known.items() if not looks_numeric(value)]
            row = int(np.isin(codes, words or list(known)).argmax())
            faults.setdefault(name, not_a_number(sheet.place(row), name, values[int(codes[row])]))
    return replace(sheet, text=text, faults=faults)
