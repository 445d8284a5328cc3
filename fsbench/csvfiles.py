"""The CSV dialect of a results folder: text that a spreadsheet would take for a formula is marked, reversibly."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv

PIECE = 100_000
"""The rows that are written at a time."""

_RISKY = re.compile(r"['\t\r\n]|(?!-\d+(\.\d+)?\Z)\s*[=+\-@]")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def unmarked(text: str) -> str:
    """Text from any CSV file, without the apostrophe that guards a formula."""
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) and not text.endswith("'") else text


def _field(value: Any) -> str:
    if not isinstance(value, str):
        return str(value)
    text = f"'{value}" if _RISKY.match(value) else value
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _lines(frame: pd.DataFrame) -> bytes:
    """Each distinct value is spelt once, which makes this many times quicker than `DataFrame.to_csv`."""
    fields, text = [], pa.large_string()
    for (_, column), end in zip(frame.items(), "," * (frame.shape[1] - 1) + "\n", strict=True):
        codes, values = pd.factorize(column)
        spelt = [*map(repr if column.dtype.kind == "f" else _field, values.tolist()), ""]
        fields.append(pa.array([field + end for field in spelt], text).take(np.where(codes < 0, len(values), codes)))
    nothing = pa.scalar("", text)
    lines = pa.LargeListArray.from_arrays([0, len(frame)], compute.binary_join_element_wise(*fields, nothing))
    return compute.binary_join(lines, nothing)[0].as_buffer().to_pybytes()


def csv_pieces(frame: pd.DataFrame, header: bool = True) -> Iterator[bytes]:
    """The file a piece at a time, so that a large one is never in memory whole."""
    if header:
        yield (",".join(map(_field, frame.columns)) + "\n").encode()
    for start in range(0, len(frame), PIECE):
        yield _lines(frame.iloc[start : start + PIECE])


def csv_bytes(frame: pd.DataFrame, header: bool = True) -> bytes:
    return b"".join(csv_pieces(frame, header))


def read_frame(path: Path, numbers: tuple[str, ...] = (), coded: bool = False) -> pd.DataFrame:
    """Every column but `numbers` is text, as it was written: a feature called NA or 007 keeps its name.

    If `coded`, the text is categorical, in a fraction of the memory.
    """
    names = pd.read_csv(path, nrows=0, encoding="utf-8-sig").columns
    types = {name: pa.float64() if name in numbers else pa.dictionary(pa.int32(), pa.string()) for name in names}
    options = (
        csv.ReadOptions(use_threads=False),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(column_types=types),
    )
    frame = csv.read_csv(path, *options).to_pandas()
    pa.default_memory_pool().release_unused()
    for name in frame.select_dtypes("category"):
        text = frame[name].map(lambda value: value.removeprefix("'"), na_action="ignore")
        frame[name] = text if coded else text.astype(str)
    return frame
