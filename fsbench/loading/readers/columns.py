"""From typed or text columns (an Arrow table) to a Sheet: which columns are numbers, categories or neither."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from fsbench.arrays import Floats
from fsbench.csvfiles import unmarked
from fsbench.data.dataset import Levels
from fsbench.data.limits import check_dense
from fsbench.errors import InputError
from fsbench.loading.column_kinds import kind_of, not_a_number
from fsbench.loading.readers.numbers import BLANK, MISSING, parse_numbers
from fsbench.loading.sheet import Sheet, folded, misspelling, recode, spelt_twice
from fsbench.loading.source import Source

_INDEX = re.compile(r"|Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1")


def unique_names(cells: list[str]) -> tuple[list[str], list[str]]:
    """Names without padding, numbered where they repeat, and a note of that."""
    seen, names = Counter[str](), []
    for position, cell in enumerate(cells):
        name = unmarked(cell.strip()) or f"column {position + 1}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    repeated = [name for name, count in seen.items() if count > 1]
    notes = [f"{len(repeated)} column name(s) repeat, such as '{name}', and were numbered." for name in repeated[:1]]
    return names, notes


def as_written(names: list[str], source: Source) -> set[str]:
    """The columns that name things, and so are never numbers: 01 is not 1, and None or NA may be a class."""
    spent = {folded(name) for name in [*source.drop, source.groups or ""]}
    named = {folded(name) for name in [*(source.target or ()), *source.nominal, source.groups or "", source.id or ""]}
    unspent = (name for name in reversed(names) if folded(name) not in spent)
    last = [] if source.target or source.labels else list(islice(unspent, 1))
    first = names[:1] if (source.labels or source.transpose) and source.id is None else []
    return {*first, *last, *(name for name in (names if named != {""} else ()) if folded(name) in named)}


class _Typer:
    def __init__(self, source: Source, width: int, decimal: str, place: Callable[[int], str]) -> None:
        self.source, self.decimal, self.place = source, decimal, place
        self.width = width
        self.vouched = {folded(name) for name in [*source.nominal, source.groups or "", source.id or ""]}
        self.text, self.inferred, self.faults = set[str](), set[str](), dict[str, str]()

    def of_text(self, name: str, column: Any, keep: bool) -> tuple[Floats, Levels]:
        """A column of strings. The work is done on its distinct values."""
        declared = pa.types.is_dictionary(column.type)
        encoded = column.combine_chunks() if declared else column.cast(pa.string()).combine_chunks().dictionary_encode()
        codes = encoded.indices.to_numpy(zero_copy_only=False).astype(float)
        values = [unmarked(normalize("NFC", str(value).strip())) for value in encoded.dictionary.to_pylist()]
        for code in (code for code, value in enumerate(values) if "\n" in value):
            if any(values[code].partition("\n")[2].count(mark) >= self.width - 1 > 0 for mark in ",;\t|"):
                place = self.place(int(np.argmax(codes == code)))
                raise InputError(f"{place}: a quote in column '{name}' is left open, and swallows rows. Close it.")
        absent = {"", "?", *self.source.missing}
        if not (keep or declared):
            known = [value for value in values if value not in absent and value.lower() not in MISSING]
            counts, sizes = Counter[str](), np.bincount(codes[codes >= 0].astype(int), minlength=len(values))
            for value, size in zip(values, sizes.tolist(), strict=True):
                counts[value] += size  # values that differed only in their padding are one
            if (kind := kind_of({value: counts[value] for value in known})) == "numbers":
                numbers = parse_numbers(known, self.decimal, self.source.decimal is not None)
                if stray := next((value for value in known if value not in numbers), None):
                    self.refuse(name, int(np.argmax(codes == values.index(stray))), stray)
                return recode(codes, [numbers.get(value, np.nan) for value in values]), None
            self.inferred.add(name)
            if kind == "text":
                self.text.add(name)
            absent |= {value for value in values if value.lower() in BLANK}
        present = dict.fromkeys(value for value in values if value not in absent)
        checked = not declared and name not in self.text and folded(name) not in self.vouched
        if checked and (pair := misspelling(value for value in present if value.lower() not in MISSING)):
            self.faults[name] = spelt_twice(self.locate(int(np.argmax(codes == values.index(pair[1])))), name, pair)
        position = {value: code for code, value in enumerate(present if declared else sorted(present))}
        return recode(codes, [position.get(value, np.nan) for value in values]), tuple(position)

    def locate(self, row: int) -> str:
        """Finding a row's line reads the file again, and only one fault is ever shown."""
        return self.place(row) if len(self.faults) < 20 else f"row {row + 1}"

    def refuse(self, name: str, row: int, value: str) -> None:
        self.faults[name] = not_a_number(self.locate(row), name, value)


def sheet_of_table(
    path: Path, table: Any, cells: list[str], source: Source, place: Callable[[int], str], decimal: str = "."
) -> Sheet:
    """`cells` are the column names as the file has them. Blank rows, and blank columns with no name, are left out."""
    (names, notes), typer = unique_names(cells), _Typer(source, len(cells), decimal, place)
    keep, levels = as_written(names, source), list[Levels]()
    check_dense(table.num_rows, 2 * table.num_columns)
    columns, real = table.columns, pa.float64()
    for position, (name, kind) in enumerate(zip(names, table.schema.types, strict=True)):
        values = None
        if kind == real:
            pass
        elif pa.types.is_floating(kind) or pa.types.is_null(kind) or (pa.types.is_integer(kind) and name not in keep):
            columns[position] = columns[position].cast(real, safe=False)
        elif pa.types.is_nested(kind) or pa.types.is_binary(kind):
            typer.faults[name] = f"{path}: column '{name}' is of type {kind}. Drop it."
            columns[position] = pa.nulls(table.num_rows, real)
        else:
            columns[position], values = typer.of_text(name, columns[position], name in keep)
        levels.append(values)
    matrix, start = np.empty(table.shape), 0
    for batch in pa.table(columns, names).to_batches(max(64, 2**17 // len(names))):
        matrix[start : (start := start + len(batch))] = batch.to_tensor(null_to_nan=True).to_numpy()
    used, rows = list(range(len(cells))), np.arange(len(matrix))
    if not np.isfinite(matrix).all():
        for position in np.flatnonzero(np.isinf(matrix).any(axis=0)).tolist():
            typer.refuse(names[position], int(np.isinf(matrix[:, position]).argmax()), "inf")
        blank = np.isnan(matrix)
        used, rows = [p for p in used if cells[p].strip() or not blank[:, p].all()], rows[~blank.all(axis=1)]
    if not len(rows):
        raise InputError(f"{path}: there are no rows of data. Check the file, and `header`.")
    unnamed = {names[p] for p in used if _INDEX.fullmatch(cells[p].strip()) and (p == used[0] or cells[p].strip())}
    sheet = Sheet(
        path,
        [names[p] for p in used],
        [levels[p] for p in used],
        matrix if len(used) == len(cells) else np.take(matrix, used, axis=1),
        place,
        text=typer.text | unnamed,
        faults=typer.faults,
        notes=notes,
        declared=False,
        inferred=typer.inferred - unnamed,
    )
    return sheet if len(rows) == table.num_rows else sheet.with_rows(rows)
