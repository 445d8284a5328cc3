"""Numbers and missing values as people write them."""

import math
import re

BLANK = {"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n"}
"""Missing, in any feature. These sets are in lower case."""
MISSING = BLANK | {
    "none",
    "nil",
    "missing",
    "n.a.",
    "-",
    "--",
    "\u2013",
    "\u2014",
    ".",
    "#div/0!",
    "#value!",
    "#num!",
    "#null!",
}
"""Missing among numbers. Among words, they may be categories."""

_DIGITS = r"[-+\u2212(]?[$€£¥]? ?[-+]?(\d[\d.,'\u2019 \u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?"
_NUMERIC = re.compile(rf"[<>']?{_DIGITS}\)?[ \u00a0]?[-%$€£¥]?|[-+]?inf(inity)?", re.IGNORECASE)
_WITH_UNIT = re.compile(rf"{_DIGITS} ?(?:[^\W\d]|[/°]){{1,8}}")
_DOTTED_DATE = re.compile(r"\d{1,2}\.\d{1,2}\.\d{2,4}")


def looks_numeric(text: str, units: bool = False) -> bool:
    """Whether it was meant as a number, even if it is not a plain one."""
    return bool(_NUMERIC.fullmatch(text) or (units and _WITH_UNIT.fullmatch(text))) and not _DOTTED_DATE.fullmatch(text)


def parse_numbers(values: list[str], decimal: str, certain: bool) -> dict[str, float]:
    """The values of one column that are numbers beyond doubt.

    "1,234" could be either of two, so marks between thousands count only if the decimal mark is `certain`
    or the column shows it.
    """
    other = "," if decimal == "." else "."
    grouped = re.compile(rf"[-+]?[1-9]\d{{0,2}}([{other}'\u2019 \u00a0\u202f]\d{{3}})+([{decimal}]\d*)?")
    plain = re.compile(rf"[-+]?(\d+[{decimal}]?\d*|[{decimal}]\d+)([eE][-+]?\d+)?")
    certain = certain or any(decimal in value or value.count(other) > 1 for value in values)
    numbers = {}
    for value in values:
        text = value.replace("\u2212", "-")
        if grouped.fullmatch(text) and (certain or other not in text):
            text = re.sub(rf"[^-+\d{decimal}]", "", text)
        if plain.fullmatch(text) and math.isfinite(number := float(text.replace(",", "."))):
            numbers[value] = number
    return numbers


def decimal_mark(cells: list[str], delimiter: str) -> str:
    """A comma if more cells use one than a point. "1,234" counts only between semicolons, where commas are usual."""
    commas = [
        cell for cell in cells if "," in cell and re.fullmatch(r"[-+\u2212]?[\d. \u00a0]*,\d+([eE][-+]?\d+)?", cell)
    ]
    if not commas or (delimiter != ";" and all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) for cell in commas)):
        return "."
    return "," if len(commas) > sum(bool(re.fullmatch(r"[-+]?\d*\.\d+", cell)) for cell in cells) else "."
