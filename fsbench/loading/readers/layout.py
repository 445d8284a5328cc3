"""Where a text table starts, and whether its first row names the columns."""

from collections import Counter
from itertools import pairwise

from fsbench.errors import InputError
from fsbench.loading.readers.numbers import MISSING, looks_numeric
from fsbench.loading.sheet import folded

type Row = list[str]

_TARGET_NAMES = {"class", "target", "label", "y"}
_SAMPLED_COLUMNS = 100


def first_table_row(rows: list[Row]) -> tuple[int, int]:
    """The position of the first row that is no title or comment, and the table's width."""
    widths = Counter(len(row) for row in rows if sum(map(bool, row)) > 1) or Counter([1])
    width = max(widths, key=lambda width: (widths[width], width))
    filled = sorted(sum(map(bool, row)) for row in rows if len(row) == width)
    typical = filled[len(filled) // 2] if filled else 1
    for position, row in enumerate(rows):
        count = sum(map(bool, row))
        comment = row[0].startswith("#") and len(row) != width
        # A header may be one short: R writes no name for its column of row names.
        if count >= max(min(2, typical), 0.6 * typical) and len(row) >= width - 1 and not comment:
            return position, width
    return 0, width


def has_header(first: Row, rest: list[Row], named: set[str]) -> bool:
    """`named` are the column names that the user mentioned."""
    width = min(len(first), *map(len, rest)) if rest else 0
    if not width or (len(first) < len(rest[0]) and rest[0][-1]) or (named and not named.isdisjoint(map(folded, first))):
        return True
    words, numbers, repeats, strangers = 0, list[str](), 0, 0
    for j in sorted({*range(min(width, _SAMPLED_COLUMNS)), width - 1}):
        cell, below = first[j], [row[j] for row in rest if row[j].lower() not in MISSING]
        if not below or cell.lower() in MISSING:
            continue
        if 2 * sum(map(looks_numeric, below[:20])) > len(below[:20]):
            words += not looks_numeric(cell)
            numbers += [cell] * looks_numeric(cell)
        elif len(set(below)) <= len(below) / 2:  # a column of categories
            repeats += cell in below
            strangers += cell not in below
    if words > len(numbers) or (words and words == len(numbers)) or (not numbers and strangers > repeats):
        return True
    values = [float(cell) for cell in numbers if cell.replace(".", "", 1).isdecimal()]
    steps = {round(b - a, 6) for a, b in pairwise(values)} if len(values) == len(numbers) else set()
    counted = len(values) > 2 and steps == {1} and values[0] <= 1 and all(map(str.isdecimal, numbers))
    if (counted and not repeats) or (
        len(set(first)) == len(first) and folded(first[-1]) in _TARGET_NAMES and not repeats
    ):
        return True
    if not words and (repeats or not strangers):
        return False
    raise InputError("cannot tell whether this row names the columns or holds data. Set `header` to true or false.")
