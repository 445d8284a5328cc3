"""The records as files: writing them, and reading them back."""

import json
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from fsbench.csvfiles import csv_pieces, read_frame
from fsbench.errors import InputError
from fsbench.experiment.results import COLUMNS, FORMAT, Results

OPTIONAL = ("checks", "details", "problems", "predictions")
"""Written only if they have rows."""

_REAL = ("value", "mean", "std", "low", "high", "score", "seconds")
_WHOLE = ("n_selected", "repeat", "fold", "n", "rank", "row", "tasks", "true", "predicted")


def record_files(results: Results) -> dict[str, bytes | Iterable[bytes]]:
    frames = {name: getattr(results, name) for name in COLUMNS}
    files = {f"{name}.csv": csv_pieces(frame) for name, frame in frames.items() if len(frame) or name not in OPTIONAL}
    return files | {"run.json": (json.dumps(results.run, indent=1, ensure_ascii=False) + "\n").encode()}


def read_records(folder: Path, name: str, coded: bool = False) -> pd.DataFrame:
    columns, path = COLUMNS[name].split(), folder / f"{name}.csv"
    if name in OPTIONAL and not path.exists():
        return pd.DataFrame(columns=columns)
    try:
        frame = read_frame(path, () if name == "details" else _REAL + _WHOLE, coded)[columns]
        frame = frame.astype({column: "Int64" if column == "fold" else int for column in _WHOLE if column in columns})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: cannot be read ({error}). Restore it, or run the experiment again.") from None
    if "n_features" in columns:
        codes, sizes = pd.factorize(frame["n_features"])
        frame["n_features"] = pd.Series([int(size) if size.isdecimal() else size for size in sizes]).array.take(codes)
    return frame


def read_folder(folder: Path, coded: tuple[str, ...]) -> Results:
    path = folder / "run.json"
    try:
        run = json.loads(path.read_bytes())
        if (version := run["format"]) == FORMAT:
            for key in ("config", "datasets", "selectors", "classifiers", "metrics", "methods", "versions"):
                run[key].keys()
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: cannot be read ({error}). Name a folder that `fsbench run` wrote.") from None
    if version != FORMAT:
        raise InputError(f"{path}: it has format {version}, and this fsbench reads format {FORMAT}. Upgrade fsbench.")
    return Results(**{name: read_records(folder, name, name in coded) for name in COLUMNS}, run=run)


def load_results(folder: str | Path) -> Results:
    """The records of a results folder."""
    return read_folder(Path(folder), coded=())
