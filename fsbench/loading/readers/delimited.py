"""CSV and its kin."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import csv as arrow

from fsbench.errors import InputError
from fsbench.loading.files import lines_of, read_utf8
from fsbench.loading.readers.columns import as_written, sheet_of_table, unique_names
from fsbench.loading.readers.layout import Row, first_table_row, has_header
from fsbench.loading.readers.numbers import BLANK, decimal_mark
from fsbench.loading.sheet import Sheet, folded
from fsbench.loading.source import Source

type Dialect = tuple[str, str]
"""The delimiter and the quote."""

_REWRITTEN = ";", '"'
_NULLS = sorted({form(word) for word in BLANK for form in (str.lower, str.upper)} | {"NaN"})


def _dialect(text: bytes, source: Source) -> Dialect:
    """A few lines from both ends show it, past any title."""
    from clevercsv import Detector

    start = text[:2_000_000].splitlines()[:60]
    lines = [line[:400].decode(errors="ignore") for line in start if line.strip()]
    sample = "\n".join(lines[:8] + lines[8:][-6:])
    found = Detector().detect(sample, delimiters=[source.delimiter] if source.delimiter else list(",;\t| "))
    delimiter = source.delimiter or (found.delimiter if found else "")
    if not delimiter:
        raise InputError("cannot tell what separates the columns. Set `delimiter`." if lines else "the file is empty.")
    single = found and found.quotechar == "'" and f"{delimiter}'" in sample and '"' not in sample
    return delimiter, "'" if single else '"'


def _records(text: bytes, delimiter: str, quote: str) -> Iterator[tuple[int, Row]]:
    """Each row that is not empty, with the line on which it starts."""
    padded = delimiter == " "
    lines = (line.strip() + "\n" for line in lines_of(text)) if padded else lines_of(text)
    reader, line = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True), 1
    try:
        for row in reader:
            if row:
                yield line, list(map(str.strip, row))
            line = reader.line_num + 1
    except csv.Error as error:
        raise _Fault(line, f"{error}. Is a quote left open?") from None


class _Fault(Exception):
    """A line and what is wrong with it."""


def _rewritten(rows: Iterable[Iterable[Any]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=";", lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode()


def _regular(text: bytes, dialect: Dialect, start: int, width: int) -> bytes:
    """The rows from line `start` on, without the padding and the stray delimiters that Arrow refuses."""
    rows = []
    for line, row in _records(text, *dialect):
        if line >= start:
            if any(row[width:]) or (any(row) and len(row) < width):
                raise _Fault(
                    line, f"{len(row)} values for {width} columns. Mend or remove the row, or set `delimiter`."
                )
            rows.append(row[:width] if any(row) else [""] * width)
    return _rewritten(rows)


def _parse(
    text: bytes, start: int, dialect: Dialect, sample: Row, strings: set[int], decimal: str, missing: list[str]
) -> Any:
    """Types taken from a `sample` row are quickest; if other rows disagree, Arrow infers them."""
    names = list(map(str, range(len(sample))))
    # A block holds whole rows, and every column costs something in every block.
    reading = arrow.ReadOptions(block_size=max(2**20, 2**12 * len(sample)), column_names=names)
    quoted = text.find(dialect[1].encode(), start) >= 0  # looking for line breaks within quotes is slow
    parsing = arrow.ParseOptions(delimiter=dialect[0], quote_char=dialect[1], newlines_in_values=quoted)

    def read(types: dict[str, Any]) -> Any:
        types |= {names[position]: pa.string() for position in strings}
        words = {"null_values": _NULLS + missing, "true_values": [], "false_values": []}
        options = arrow.ConvertOptions(column_types=types, decimal_point=decimal, **words)
        return arrow.read_csv(pa.BufferReader(memoryview(text)[start:]), reading, parsing, options)

    real = pa.float64()
    try:
        return read({name: real for name, cell in zip(names, sample, strict=True) if cell[-1:].isdigit()})
    except pa.ArrowInvalid:
        return read({})


def _head(text: bytes, dialect: Dialect, source: Source) -> tuple[list[tuple[int, Row]], int]:
    """The table's first rows, each with its line, and its width."""
    rows, cells = [], 0
    for line, row in _records(text, *dialect):
        if any(row) and line > source.skip:
            rows.append((line, row))
            if len(rows) >= 400 or ((cells := cells + len(row)) > 5_000 and len(rows) >= 5):
                break
    if len(rows) < 2:
        raise InputError("there are fewer than two rows. Check the file, and `skip`.")
    rows = rows[first_table_row([row for _, row in rows])[0] :]
    return rows, first_table_row([row for _, row in rows])[1]


def _transposed(text: bytes, dialect: Dialect, source: Source) -> bytes:
    ((start, first), *_), width = _head(text, dialect, source)
    header = [""] * (width - len(first)) + first
    rows = list(csv.reader(lines_of(_regular(text, dialect, start + 1, len(header))), delimiter=";"))
    dropped = set(map(folded, source.drop))
    columns = zip_longest(header, *filter(any, rows), fillvalue="")
    return _rewritten(
        column for position, column in enumerate(columns) if not position or folded(column[0]) not in dropped
    )


def _read(path: Path, text: bytes, dialect: Dialect, source: Source) -> Sheet:
    head, width = _head(text, dialect, source)
    cells = [cell for _, row in head for cell in row[:200]]
    decimal = source.decimal or decimal_mark(cells, dialect[0])
    if source.transpose:
        text, dialect = _transposed(text, dialect, source), _REWRITTEN
        source = source.model_copy(update={"header": True, "skip": 0})
        head, width = _head(text, dialect, source)
    line, first = head[0]
    named = {folded(name) for name in [*(source.target or ()), *source.drop, source.groups, source.id] if name}
    rest = [row for _, row in head[1:] if len(row) == width]
    try:
        header = has_header(first, rest, named) if source.header is None else source.header
    except InputError as error:
        raise _Fault(line, str(error)) from None
    if not header:
        names = [f"x{j}" if any(row[j] for row in [first, *rest] if j < len(row)) else "" for j in range(width)]
    elif len(head) < 2:
        raise _Fault(line, "there is a header, but no rows below it.")
    else:
        ends_open = len(first) == width - 1 and not any(row[-1] for row in rest)
        names, line = [*first, ""] if ends_open else [""] * (len(first) == width - 1) + first, head[1][0]
    while not names[-1] and not any(any(row[len(names) - 1 :]) for row in rest):
        names.pop()
    unique = unique_names(names)[0]
    wanted, sample = as_written(unique, source), ([*rest, first][0] + [""] * len(names))[: len(names)]
    options = sample, {j for j, name in enumerate(unique) if name in wanted}, decimal, source.missing
    start = 0 if line == 1 else next(islice(re.finditer(rb"\r\n?|\n", text), line - 2, None)).end()
    try:
        if dialect[0] == " " or f"{dialect[0]} {dialect[1]}".encode() in text[start : start + 100_000]:
            raise pa.ArrowInvalid("padding")
        table = _parse(text, start, dialect, *options)
    except pa.ArrowInvalid:
        table = _parse(_regular(text, dialect, line, len(names)), 0, _REWRITTEN, *options)

    def place(row: int) -> str:
        found = next(islice((record for record in _records(text, *dialect) if record[0] >= line), row, None))
        return f"{path}, sample '{found[1][0]}'" if source.transpose else f"{path}:{found[0]}"

    sheet = sheet_of_table(path, table, names, source, place, decimal)
    if source.transpose:
        sheet.text.add(sheet.names[0])
        sheet.inferred.discard(sheet.names[0])
    if not header and source.header is None:
        sheet.notes.append(
            f"{path.name} has no header, so its columns are x0 to {names[-1]}. If it has, set `header: true`."
        )
    return sheet


def _located(path: Path, text: bytes, source: Source, dialect: Dialect | None = None) -> Sheet:
    try:
        return _read(path, text, dialect or _dialect(text, source), source)
    except _Fault as fault:
        raise InputError(f"{path}:{fault.args[0]}: {fault.args[1]}") from None
    except InputError as error:
        raise InputError(str(error) if str(path) in str(error) else f"{path}: {error}") from None


def read_delimited(path: Path, source: Source) -> Sheet:
    text, notes = read_utf8(path, source.encoding)
    if (null := text.find(b"\0")) >= 0:
        line = text.count(b"\n", 0, null) + 1
        raise InputError(f"{path}:{line}: there is a NUL character. Is the file text? Remove it, or set `encoding`.")
    sheet = _located(path, text.removesuffix(b"\x1a"), source)
    return replace(sheet, notes=notes + sheet.notes)


def sheet_of_rows(path: Path, rows: Iterable[Iterable[Any]], source: Source) -> Sheet:
    return _located(path, _rewritten(rows), source, _REWRITTEN)
