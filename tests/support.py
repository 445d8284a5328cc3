"""Data and references that several test modules use."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fsbench.data.tasks import task_named

REFERENCE = Path(__file__).parent / "reference"
ROOT = Path(__file__).parent.parent
DATA_DIR = Path(os.environ["FSBENCH_DATA_DIR"]).resolve() if os.environ.get("FSBENCH_DATA_DIR") else None


def reference(name):
    return json.loads((REFERENCE / name).read_text())


def extra_data(name):
    """A file under FSBENCH_DATA_DIR; the test is skipped without it."""
    found = sorted(DATA_DIR.rglob(name)) if DATA_DIR else []
    return found[0] if found else pytest.skip(f"{name} is not under FSBENCH_DATA_DIR")


def task_of(y):
    return task_named("multilabel" if y.ndim == 2 else "regression" if y.dtype.kind == "f" else "single")


def planted(n=200, d=12, classes=2, seed=0):
    """Columns 1, 4 and 7 tell the classes apart; the rest are noise."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) % classes)
    X = rng.normal(size=(n, d))
    X[:, [1, 4, 7]] += 1.5 * y[:, None]
    return X, y


def planted_labels(n=200, d=12, seed=0):
    """Four labels that follow columns 1, 4 and 7; the rest are noise."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    signal = X[:, [1, 4, 7]] @ np.array([[1, 0, 0, 0.6], [0, 1, 0, 0.6], [0, 0, 1, 0.6]])
    return X, (signal + 0.3 * rng.normal(size=(n, 4)) > 0.3).astype(int)


def planted_quantity(n=200, d=12, seed=0):
    """A number that follows columns 1, 4 and 7; the rest are noise. It is far from 0 and not on a scale of 1."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, 500 + 40 * (X[:, [1, 4, 7]] @ [1, -1, 1] + 0.3 * rng.normal(size=n))


def symptoms(n=600, seed=0):
    """Six columns of 0/1 noise, then fever and cough, which both tell of the class y."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, n)
    table = pd.DataFrame(rng.integers(0, 2, (n, 6))).add_prefix("noise")
    return table.assign(fever=rng.binomial(1, 0.15 + 0.7 * y), cough=rng.binomial(1, 0.25 + 0.5 * y), y=y)


def untidy(X, seed=0):
    """The same rows as a frame with missing values and two nominal columns."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(np.where(rng.random(X.shape) < 0.05, np.nan, X)).add_prefix("f")
    frame["f0"] = pd.cut(frame["f0"], [-np.inf, 0, np.inf], labels=["low", "high"])
    frame["f4"] = pd.cut(frame["f4"], [-np.inf, 0, 1, np.inf], labels=["a", "b", "c"])
    return frame


def write_arff(path, X, y, names=None):
    names = names or [f"f{j}" for j in range(X.shape[1])]
    header = [f"@attribute '{name}' numeric" for name in names]
    header.append("@attribute class {" + ",".join(map(str, np.unique(y))) + "}")
    rows = [",".join([*map(repr, row), str(label)]) for row, label in zip(X.tolist(), y, strict=True)]
    path.write_text("\n".join(["@relation test", *header, "@data", *rows, ""]), encoding="utf-8")
    return path


def result_files(folder):
    """A results folder's content, without the files that may differ between two runs."""
    found = (
        path
        for path in Path(folder).rglob("*")
        if path.is_file() and path.stem not in ("timings", "run", "selection-time")
    )
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}
