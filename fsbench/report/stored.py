"""The records as files: writing them, and reading them back."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from fsbench.csvfiles import csv_pieces, read_frame
from fsbench.errors import InputError
from fsbench.execution.results import COLUMNS, FORMAT, Results
from fsbench.report.incomplete import incomplete, remedy
from fsbench.report.transaction import MANIFEST, listed, located, version

OPTIONAL = ("checks", "details", "problems", "predictions")
"""Written only if they have rows."""
REQUIRED = ("run.json", *(f"{name}.csv" for name in COLUMNS if name not in OPTIONAL))

_REAL = ("value", "mean", "std", "low", "high", "score", "seconds", "true", "predicted")
_WHOLE = ("n_selected", "repeat", "fold", "n", "rank", "row", "tasks")


def record_files(results: Results) -> dict[str, bytes | Iterable[bytes]]:
    frames = {name: getattr(results, name) for name in COLUMNS}
    files = {f"{name}.csv": csv_pieces(frame) for name, frame in frames.items() if len(frame) or name not in OPTIONAL}
    return files | {"run.json": (json.dumps(results.run, indent=1, ensure_ascii=False) + "\n").encode()}


def read_records(folder: Path, name: str, coded: bool = False) -> pd.DataFrame:
    columns, path = COLUMNS[name].split(), located(folder, f"{name}.csv")
    if name in OPTIONAL and not path.exists():
        return pd.DataFrame(columns=columns)
    try:
        frame = read_frame(path, () if name == "details" else _REAL + _WHOLE, coded)[columns]
        frame = frame.astype({column: "Int64" if column == "fold" else int for column in _WHOLE if column in columns})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: cannot be read ({error}). {remedy(folder)}") from None
    if name == "predictions" and (frame[["true", "predicted"]] % 1 == 0).all(axis=None):  # all but regression
        frame = frame.astype({"true": int, "predicted": int})
    if "n_features" in columns:
        codes, sizes = pd.factorize(frame["n_features"])
        frame["n_features"] = pd.Series([int(size) if size.isdecimal() else size for size in sizes]).array.take(codes)
    return frame


def _read_run(folder: Path) -> dict[str, Any]:
    path = located(folder, "run.json")
    try:
        run = json.loads(path.read_bytes())
        if (found := run["format"]) == FORMAT:
            for key in ("config", "datasets", "selectors", "classifiers", "metrics", "methods", "versions"):
                run[key].keys()
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: cannot be read ({error}). {remedy(folder)}") from None
    if found != FORMAT:
        raise InputError(f"{path}: it has format {found}, and this fsbench reads format {FORMAT}. Upgrade fsbench.")
    return run


def _read_once(folder: Path, coded: tuple[str, ...]) -> Results:
    # run.json comes first, since a folder of a later format may have other records.
    run = _read_run(folder) if os.path.exists(located(folder, "run.json")) else {}
    # Without these two, if the run wrote them, a report would hide its failures and its checks.
    written = listed(located(folder, MANIFEST).parent) if run else set()
    needed = [*REQUIRED, *sorted(written & {"checks.csv", "problems.csv"})]
    missing = [name for name in needed if not os.path.exists(located(folder, name))]
    if missing or not run:
        raise incomplete(folder, missing, empty=missing == needed)
    return Results(**{name: read_records(folder, name, name in coded) for name in COLUMNS}, run=run)


def read_folder(folder: Path, coded: tuple[str, ...]) -> Results:
    """The records of one whole run. If another run takes the folder while they are read, they are read again."""
    while True:
        before = version(folder)
        try:
            results = _read_once(folder, coded)
        except InputError:
            if version(folder) == before:
                raise
        else:
            if version(folder) == before:
                return results


def load_results(folder: str | Path) -> Results:
    """The records of a results folder."""
    return read_folder(Path(folder), coded=())
