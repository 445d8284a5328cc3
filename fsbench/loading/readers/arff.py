"""Weka's ARFF format, dense and sparse."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from fsbench.arrays import Floats, Matrix
from fsbench.errors import InputError, suggest, unknown
from fsbench.loading.files import lines_of, read_utf8
from fsbench.loading.sheet import Sheet
from fsbench.loading.source import Source

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_WORD = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_FIELD = re.compile(rf"""\s*+((?:{_QUOTED})?+[^,%{{}}]*+)(,|%.*|[{{}}]|$)""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_MISSING = re.compile(r"(?<![^,])\s*\?\s*(?![^,])")
_NAN = "+NaN"  # "?" respelt for NumPy's parser, in a way that no file would spell a nominal value
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_TYPES = ("numeric", "real", "integer", "string", "date")

type Line = tuple[int, str]


def _unquote(token: str) -> str:
    token = token.strip()
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(
        r"\\(?:u([0-9a-fA-F]{4})|(.))",
        lambda match: chr(int(match[1], 16)) if match[1] else _ESCAPES.get(match[2], match[2]),
        token[1:-1],
    )


def _fields(text: str) -> tuple[list[str], str]:
    """The comma-separated values of `text`, still quoted, and what ended them: a brace, a comment or nothing."""
    fields, position = [], 0
    while match := _FIELD.match(text, position):
        fields.append(match[1].rstrip())
        position = match.end()
        if match[2] != ",":
            return fields, match[2]
    return fields, ""


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text) if word[0] != "%"]


class _Codes(dict[str, float]):
    """A value as the file spells it → its code. Text and date columns gain their values as they appear."""

    def __init__(self, values: list[str], declared: bool) -> None:
        self.numbers, self.declared = {value: code for code, value in enumerate(values)}, declared

    def __missing__(self, token: str) -> float:
        value = _unquote(token)
        if token.strip() in ("?", _NAN):
            return math.nan
        if self.declared and value not in self.numbers:
            raise ValueError(f"'{value}' is not among its declared values. {suggest(value, self.numbers)}")
        self[token] = self.numbers.setdefault(value, len(self.numbers))
        return self[token]


@dataclass
class _Header:
    path: Path
    relation: str
    columns: dict[str, _Codes | None]

    def error(self, number: int, message: str) -> InputError:
        return InputError(f"{self.path}:{number}: {message}")

    def check(self, number: int, cells: list[tuple[int, str]]) -> None:
        """Raise for the first of a row's (column, token) cells that its column cannot hold."""
        columns = list(self.columns.items())
        for position, token in cells:
            name, codes = columns[position]
            try:
                _number(token) if codes is None else codes[token]
            except ValueError as error:
                raise self.error(number, f"column '{name}': {error}") from None


def _number(token: str) -> float:
    text = _unquote(token)
    try:
        value = math.nan if text == "?" else float(text)
    except ValueError:
        value = math.inf
    if math.isinf(value) or "_" in text:
        raise ValueError(f"'{text}' is not a finite number. Correct it, or write ? for a missing value.")
    return value


def _read_header(path: Path, lines: list[Line]) -> tuple[_Header, list[Line]]:
    header, kinds = _Header(path, "", {}), dict[tuple[str, ...], _Codes]()
    for position, (number, line) in enumerate(lines):
        keyword = re.split(r"[\s%]", line, maxsplit=1)[0].lower()
        if keyword == "@data":
            if not header.columns or position + 1 == len(lines):
                raise header.error(number, "@data needs @attribute lines above it and rows below it.")
            return header, lines[position + 1 :]
        if keyword == "@relation":
            header.relation = _unquote(line[len(keyword) :])
            continue
        if not (match := _ATTRIBUTE.fullmatch(line)):
            raise header.error(number, f"expected '@attribute NAME TYPE' or '@data', but found '{line[:60]}'.")
        name, kind = _unquote(match[1]), match[2]
        if name in header.columns:
            raise header.error(number, f"two columns are named '{name}'. Rename one.")
        if kind.startswith("{"):
            fields, end = _fields(kind[1:])
            tokens = _words(fields[0]) if len(fields) == 1 else [field for field in fields if field]
            values = tuple(map(_unquote, tokens))
            if end != "}" or not values or len(set(values)) < len(values):
                raise header.error(number, f"column '{name}': list each of its values once, between {{ and }}.")
            header.columns[name] = kinds.setdefault(values, _Codes(list(values), declared=True))
        elif (word := re.split(r"[\s%\[(]", kind, maxsplit=1)[0].lower()) in _TYPES:
            header.columns[name] = _Codes([], declared=False) if word in ("string", "date") else None
        else:
            raise header.error(number, f"{unknown('type', word, _TYPES)} (A name with spaces needs quotes.)")
    raise InputError(f"{path}: no @data line. Is the file ARFF, and whole?")


def _dense_tokens(header: _Header, number: int, line: str) -> list[str]:
    tokens, end = _fields(line)
    if end == "{":
        raise header.error(number, "row weights such as {2} are not supported. Remove them, or quote the brace.")
    width = len(header.columns)
    if len(tokens) == width + 1 and not tokens[-1]:
        tokens.pop()
    if len(tokens) != width and not any(re.findall(rf"{_QUOTED}|%.*|(,)", line)):
        tokens = _words(line)  # Weka also separates values with spaces and tabs
    if len(tokens) != width or end == "}":
        raise header.error(
            number, f"{len(tokens)} values for {width} columns. Quote any value with a comma, % or brace."
        )
    return tokens


def _read_dense(header: _Header, lines: list[Line]) -> Floats:
    commas, rows = len(header.columns) - 1, []
    for number, line in lines:
        if line.count(",") != commas or "%" in line or "{" in line:
            line = ",".join(token.replace(",", r"\u002c") for token in _dense_tokens(header, number, line))
        rows.append(_MISSING.sub(_NAN, line) if "?" in line else line)
    kinds = list(header.columns.values())
    converters: Any = {position: codes.__getitem__ for position, codes in enumerate(kinds) if codes is not None}
    try:
        matrix = np.loadtxt(rows, delimiter=",", comments=None, converters=converters, ndmin=2)
        if not np.isinf(matrix).any():
            return matrix
    except ValueError:
        pass
    return _read_sparse(header, lines).toarray()  # takes quoted numbers too, and says where a fault is


def _read_sparse(header: _Header, lines: list[Line]) -> Matrix:
    """Any rows, value by value. An omitted value is 0, which for a nominal column is its first value."""
    width, words, starts = len(header.columns), list[str](), [0]
    for number, line in lines:
        if not line.startswith("{"):
            row = [word for cell in enumerate(_dense_tokens(header, number, line)) for word in map(str, cell)]
        else:
            simple = line.endswith("}") and not any(mark in line for mark in "'\"%")
            row = ["{", *line[1:-1].replace(",", " ").split(), "}"] if simple else _words(line)
            if row[-1] != "}" or len(row) % 2 or (line.count("}") > 1 and (simple or row.count("}") > 1)):
                raise header.error(number, "write a sparse row as {INDEX VALUE, INDEX VALUE}, with no weight after it.")
            row = row[1:-1]
        words += row
        starts.append(len(words) // 2)
    try:
        positions = np.fromiter(map(int, words[::2]), np.int64, starts[-1])
        matrix = sparse.csr_array((np.zeros(len(positions)), positions, starts), shape=(len(lines), width))
        matrix.check_format(full_check=True)
        matrix.data = _convert(list(header.columns.values()), positions, words[1::2])
        matrix.sort_indices()
        if matrix.has_canonical_format:
            matrix.eliminate_zeros()
            return matrix
    except ValueError, OverflowError:
        pass
    for (number, _), start, end in zip(lines, starts, starts[1:], strict=False):
        cells = {int(words[2 * i]): words[2 * i + 1] for i in range(start, end) if words[2 * i].isdecimal()}
        if len(cells) < end - start or max(cells, default=0) >= width:
            raise header.error(number, f"each index of a sparse row is a different number from 0 to {width - 1}.")
        header.check(number, list(cells.items()))
    raise AssertionError("rows that failed together passed one by one")


def _convert(kinds: list[_Codes | None], positions: np.ndarray, tokens: list[str]) -> Floats:
    """Each token's value in its column. All but plain numbers are converted once for each kind of column."""
    values, words = np.full(len(tokens), np.inf), pa.array(tokens, pa.string())
    numeric = np.array([codes is None for codes in kinds])[positions]
    with suppress(pa.ArrowInvalid):
        values[numeric] = words.filter(numeric).cast(pa.float64()).to_numpy()
    rest = ~np.isfinite(values)
    coded = words.filter(rest).dictionary_encode()
    examples, distinct = {id(codes): position for position, codes in enumerate(kinds)}, coded.dictionary.to_pylist()
    kind_ids = np.array([examples[id(codes)] for codes in kinds])[positions[rest]]
    pair_ids, pairs = pd.factorize(coded.indices.to_numpy().astype(np.int64) * len(kinds) + kind_ids)
    cells = ((kinds[pair % len(kinds)], distinct[pair // len(kinds)]) for pair in pairs.tolist())
    values[rest] = np.array([_number(token) if codes is None else codes[token] for codes, token in cells])[pair_ids]
    return values


def read_arff(path: Path, source: Source) -> Sheet:
    content, notes = read_utf8(path, source.encoding)
    stripped = (line.strip() for line in lines_of(content))
    header, lines = _read_header(path, [(n, line) for n, line in enumerate(stripped, 1) if line and line[0] != "%"])
    any_sparse = any(line[0] == "{" for _, line in lines)
    matrix = _read_sparse(header, lines) if any_sparse else _read_dense(header, lines)
    names, numbers = list(header.columns), [number for number, _ in lines]
    # MEKA marks the labels in the relation's name: the first n columns, or the last n if it is negative.
    n_labels = int(match[1]) if (match := re.search(r":.*?-C\s+(-?\d+)", header.relation)) else 0
    nominal = {name: codes for name, codes in header.columns.items() if codes is not None}
    text = {name for name, codes in nominal.items() if not codes.declared}
    declared = {name: len(codes.numbers) for name, codes in nominal.items() if codes.declared}
    if any_sparse:  # an omitted cell stands for the first value, so that one must keep its number
        declared |= dict.fromkeys(text, 1)
    return Sheet(
        path,
        names,
        [None if codes is None else tuple(codes.numbers) for codes in header.columns.values()],
        matrix,
        place=lambda row: f"{path}:{numbers[row]}",
        text=text,
        notes=notes,
        labels=names[:n_labels] if n_labels >= 0 else names[n_labels:],
        declared_values=declared,
    ).with_sorted_values(text - declared.keys())
